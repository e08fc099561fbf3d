package analysis

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/devices"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
)

// Reason is the kind of a cause.
type Reason int

// The reasons. Those up to Unknown are why a pod stays Pending.
const (
	// SeveralReasons is when different things keep the pod off different nodes.
	SeveralReasons Reason = iota
	// NoNodeMatches is a node selection, or a nodeName, that no node of the cluster matches.
	NoNodeMatches
	// ContradictorySelection is a node selection that no node could ever match.
	ContradictorySelection
	// Tainted is when every selected node has a taint that the pod does not tolerate.
	Tainted
	// NodesUnavailable is when the nodes that would do are cordoned, unreachable or gone.
	NodesUnavailable
	// VolumeElsewhere is a volume that no eligible node can mount.
	VolumeElsewhere
	// ClaimInUse is a ReadWriteOncePod PersistentVolumeClaim that another pod has.
	ClaimInUse
	// AttachLimit is when the nodes can attach no more volumes.
	AttachLimit
	// TopologyKeyMissing is a topology key of a hard constraint that no eligible node has.
	TopologyKeyMissing
	// TooLarge is a pod that fits no node, even beside only the DaemonSets.
	TooLarge
	// NoRoom is when the nodes are full.
	NoRoom
	// Oversubscribed is when the nodes have too little for several workloads together.
	Oversubscribed
	// PortTaken is a host port that other pods hold.
	PortTaken
	// PortTakenByDaemonSet is a host port that a DaemonSet wants on all the same nodes.
	PortTakenByDaemonSet
	// OwnAntiAffinity is a term that keeps the workload's own pods apart.
	OwnAntiAffinity
	// AntiAffinityTooBroad is such a term that also selects another workload's pods.
	AntiAffinityTooBroad
	// AvoidsOthers is the pod's anti-affinity against another workload.
	AvoidsOthers
	// AvoidedByOthers is another workload's anti-affinity against the pod.
	AvoidedByOthers
	// PartnerElsewhere is when the pods that required affinity asks for run near no usable node.
	PartnerElsewhere
	// NoPartner is when there are no such pods.
	NoPartner
	// PartnerWaits is when those pods wait for this one in turn.
	PartnerWaits
	// TooFewDomains is a spread constraint whose minDomains is not reached.
	TooFewDomains
	// UnusableDomain is a spread constraint that counts a domain which the pod cannot use.
	UnusableDomain
	// Skewed is a spread constraint whose maxSkew is reached for any other reason.
	Skewed
	// NoSuchDevice is when no eligible node has the devices that the pod's claims ask for, even unused.
	NoSuchDevice
	// DevicesTaken is when other pods have them.
	DevicesTaken
	// DevicesElsewhere is a shared ResourceClaim whose devices are on a node that cannot take the pod.
	DevicesElsewhere
	// AllocationFails is when the allocator ends in an error, as it does for a selector that fails on a device.
	AllocationFails
	// ClaimUndefined is a ResourceClaim, a template or a DeviceClass that does not exist.
	ClaimUndefined
	// ClaimOverQuota is a ResourceQuota that refuses the claim which is made for a pod.
	ClaimOverQuota
	// NeverBound is a PersistentVolumeClaim that gets no volume.
	NeverBound
	// Gated is a pod with scheduling gates.
	Gated
	// FitsInSimulation is a Pending pod of a dump that the simulation finds a node for.
	FitsInSimulation
	// NotSimulated is a Pending pod of a dump that is not the default scheduler's to place.
	NotSimulated

	// Unknown is when nothing more can be told.
	Unknown
	// OverQuota is a ResourceQuota that admits no more pods.
	OverQuota

	// SurgeNeedsSameNode is a rollout whose new pod needs the node that the old pod keeps it off.
	SurgeNeedsSameNode
	// SurgeNeedsExtraDomain is a rollout whose new pod needs one domain more than the replicas.
	SurgeNeedsExtraDomain
	// SurgeNeedsVolume is a rollout whose new pod needs the old pod's PersistentVolumeClaim.
	SurgeNeedsVolume

	// BudgetAllowsNone is a budget that allows no eviction even when all its pods are healthy.
	BudgetAllowsNone
	// BudgetUnscalable is a budget that needs a replica count, which its pods' owners lack.
	BudgetUnscalable
	// BudgetsOverlap is when several budgets select one pod.
	BudgetsOverlap
	// BudgetSpent is a budget that would allow more evictions if its pods came back.
	BudgetSpent

	// Priority is a preemption by a pod of a higher priority.
	Priority
	// DefaultPriority is one whose priority comes from the unit's globalDefault PriorityClass.
	DefaultPriority

	// SelectsNothing is a constraint that keeps nothing apart, since it selects no pod.
	SelectsNothing
	// UnknownTopologyKey is a constraint that keeps nothing apart, since no node has its topology key.
	UnknownTopologyKey
	// OneDomain is when the replicas have landed on one node or in one zone.
	OneDomain
	// Unconstrained is when nothing keeps them from doing so.
	Unconstrained
	// QuorumInOneDomain is a quorum that loses its majority with one node or zone.
	QuorumInOneDomain
)

// fitsNoNode are the reasons that no other pod's leaving can remove.
var fitsNoNode = []Reason{
	NoNodeMatches,
	ContradictorySelection,
	Tainted,
	NodesUnavailable,
	VolumeElsewhere,
	TopologyKeyMissing,
	TooLarge,
	NoPartner,
	PartnerWaits,
	NoSuchDevice,
	AllocationFails,
	ClaimUndefined,
	NeverBound,
	Gated,
}

// FitsNoNode reports whether it is one of those.
func (r Reason) FitsNoNode() bool { return slices.Contains(fitsNoNode, r) }

// Cause is a reason and the facts behind it. Which facts are set depends on the reason.
type Cause struct {
	Reason Reason
	// Certain is set if it holds for any order of arrival and any tie-break.
	Certain bool
	// Workload is the one that it bears on. For a stalled drain, that may be
	// another under the same budget.
	Workload *cluster.Workload
	// Others are the workloads in the way, the partners, or those of a budget or a quorum.
	Others []*cluster.Workload
	// Bound is set if it allows fewer pods than are wanted.
	Bound            *Bound
	Oversubscription *Oversubscription

	// Node is one that shows the cause.
	Node  *cluster.Node
	Taint corev1.Taint
	// Resource is the one that is lacking, and Free the most that a node has left of it.
	Resource corev1.ResourceName
	Free     int64
	// DaemonSetRequests is how much of Resource the DaemonSets take on Node.
	DaemonSetRequests int64
	// PoolAtMaximum is set if a pool could take the pod, but may grow no further.
	PoolAtMaximum bool
	Port          *podspec.HostPort
	Mount         *storage.Mount
	Volume        *storage.PersistentVolume

	// Claim is the one that lacks devices, and Request that of its requests which does. Request may be nil.
	Claim   *devices.Claim
	Request devices.Request
	Failure *devices.Failure
	// IsDeleted is set if it is the change that takes Undefined away.
	Undefined *devices.Undefined
	IsDeleted bool

	// Key is a label of nodes, mostly a topology key.
	Key string
	// Term belongs to TermOwner.
	Term      *podspec.Term
	TermOwner *cluster.Workload
	// OthersAreFull is set for replicas in one domain, if other pods have taken the room in the others.
	OthersAreFull bool
	// Spread is the constraint at fault, and Clashing one that it clashes with.
	Spread, Clashing *podspec.Spread
	// Domains is how many Spread counts, and Domain is the emptiest, which holds the others back.
	Domains int
	Domain  string
	// DomainNotSelected is set if the pod does not select Domain, as opposed to not tolerating its taint.
	DomainNotSelected bool

	Quota *quotas.Limit
	// Clause has the numbers of a quota or of a spent budget, or says why a pod is withheld.
	Clause       string
	Budgets      []*cluster.Budget
	BudgetCounts cluster.BudgetCounts
	// Unready is set if the pod that a drain cannot evict is not Ready.
	Unready bool
}

// Constraint names, in a few words, what holds a diagnosed pod back.
func (c Cause) Constraint() string {
	switch c.Reason {
	case NoNodeMatches:
		return "node selection"
	case Tainted:
		return "taint " + c.Taint.ToString()
	case NodesUnavailable:
		return "cordoned or lost nodes"
	case VolumeElsewhere, ClaimInUse, NeverBound:
		return "claim " + c.Mount.Ref.Name
	case NoSuchDevice, DevicesTaken, AllocationFails:
		return "devices"
	case DevicesElsewhere:
		return "the node of claim " + c.Claim.Shared.Name
	case ClaimUndefined:
		return "no " + c.Undefined.Ref.String()
	case ClaimOverQuota:
		return "quota on " + string(c.Quota.Name)
	case Gated:
		return "scheduling gates"
	case AttachLimit:
		return "attached volumes"
	case TopologyKeyMissing:
		return "no node has the label " + c.Key
	case TooLarge:
		return string(c.Resource) + " of a single node"
	case NoRoom:
		return cmp.Or(string(c.Resource), "nodes")
	case PortTaken:
		return "host port " + c.Port.String()
	case OwnAntiAffinity, AntiAffinityTooBroad, AvoidsOthers, AvoidedByOthers:
		return "anti-affinity on " + c.Term.Key()
	case PartnerElsewhere:
		return "affinity on " + c.Term.Key()
	case TooFewDomains:
		return "minDomains on " + c.Spread.Key()
	case UnusableDomain:
		return "spread on " + c.Spread.Key() + ", which counts the unusable " + c.Domain
	case Skewed:
		return "spread on " + c.Spread.Key()
	}
	return "several constraints together"
}
