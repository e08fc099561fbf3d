package analysis

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// Reason is the kind of a cause.
type Reason int

// Why a pod stays Pending.
const (
	// Mixed is when different things keep the pod off different nodes.
	Mixed Reason = iota
	NoNodeMatches
	// Contradiction is a node selection that no node could match.
	Contradiction
	Tainted
	// Closed is when the nodes that would do are cordoned, unreachable or gone.
	Closed
	VolumeElsewhere
	ClaimInUse
	// AttachLimit is nodes that can attach no more volumes.
	AttachLimit
	KeyMissing
	TooLarge
	NoRoom
	// Oversubscribed nodes have too little for several workloads together.
	Oversubscribed
	PortTaken
	// DaemonPort is a port that a DaemonSet wants on all the same nodes.
	DaemonPort
	// OwnAntiAffinity is a term that keeps the workload's pods apart.
	OwnAntiAffinity
	// CatchesOthers is such a term meeting another workload's pods.
	CatchesOthers
	// Avoids is a term of the pod's against others; Repelled one of theirs.
	Avoids
	Repelled
	// A partner of required affinity runs elsewhere, does not exist, or waits in turn.
	PartnerElsewhere
	NoPartner
	PartnerWaits
	TooFewDomains
	UnusableDomain
	Skewed

	// A Pending pod of a dump Fits a node after all, or is Withheld from the scheduler.
	Fits
	Withheld

	// Unknown is when nothing more can be told.
	Unknown
	OverQuota

	// A surge needs the old pod's node, a domain more, or the old pod's claim.
	SurgesOnNode
	SurgesBeyond
	SurgesOnClaim

	// A budget never allows an eviction, lacks a scale, or meets another.
	BudgetAllowsNone
	BudgetUnscalable
	BudgetsOverlap
	// BudgetSpent is one that would allow more, if its pods came back.
	BudgetSpent

	// A preemptor has its priority from its own class, or from the global default.
	Priority
	DefaultPriority

	// A constraint keeps nothing apart, since it selects no pod or no node has its key.
	SelectsNothing
	IdleKey
	// OneDomain is all replicas landing together, and Unconstrained that they could.
	OneDomain
	Unconstrained
	// Majority is most of a quorum in one domain.
	Majority
)

// Cause is a reason and the facts behind it. Which are set depends on the reason.
type Cause struct {
	Reason Reason
	// Certain is set when it holds for any order of arrival and any tie-break.
	Certain bool
	// Workload is the one that it bears on. For a stalled drain, that may be
	// another under the same budget.
	Workload *cluster.Workload
	// Others are the workloads in the way, the partners, or those under a budget.
	Others []*cluster.Workload
	// Bound is set when it allows fewer pods than are wanted.
	Bound            *Bound
	Oversubscription *Oversubscription
	// Node is one that shows the cause.
	Node  *cluster.Node
	Taint corev1.Taint
	// Resource is the one lacking, and Free the most that a node has of it.
	Resource corev1.ResourceName
	Free     int64
	// Daemons is how much of Resource the DaemonSets take on Node.
	Daemons int64
	Port    *cluster.HostPort
	Mount   *cluster.Mount
	Volume  *cluster.PersistentVolume
	Key     string
	// Term belongs to TermOwner.
	Term      *cluster.Term
	TermOwner *cluster.Workload
	// Spread is the constraint at fault, and Clashing one that it clashes with.
	Spread, Clashing *cluster.Spread
	Domains          int
	// Domain is the one that holds the others back, and Unselected tells that
	// the pod does not select it, as opposed to not tolerating it.
	Domain     string
	Unselected bool
	// Capped is set when a pool could take the pod, but may grow no further.
	Capped bool
	Quota  *cluster.QuotaLimit
	// Clause has the numbers of a quota or of a spent budget.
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
	case Closed:
		return "cordoned or lost nodes"
	case VolumeElsewhere, ClaimInUse:
		return "claim " + c.Mount.Ref.Name
	case AttachLimit:
		return "attached volumes"
	case KeyMissing:
		return "no node has the label " + c.Key
	case TooLarge:
		return string(c.Resource) + " of a single node"
	case NoRoom:
		return cmp.Or(string(c.Resource), "nodes")
	case PortTaken:
		return "host port " + c.Port.String()
	case OwnAntiAffinity, CatchesOthers, Avoids, Repelled:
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
