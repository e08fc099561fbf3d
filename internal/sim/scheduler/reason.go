package scheduler

// Reason is why a filter refuses a node. Reasons are bits, in the order of the
// filters, so that a Reason can also be a set of them.
type Reason uint32

// The reasons. The zero Reason accepts the node.
const (
	NotNamed Reason = 1 << iota
	Unschedulable
	Tainted
	NotEnforced
	NotSelected
	PortsTaken
	TooSmall
	Full
	ClaimInUse
	TooManyVolumes
	VolumeElsewhere
	NoVolume
	VolumeZone
	SpreadKeyMissing
	Skewed
	NoAffinityPartner
	AntiAffinity
	Repelled
)

// Sets of reasons.
const (
	// Static reasons do not depend on any other pod.
	Static = NotNamed | Unschedulable | Tainted | NotEnforced | NotSelected
	// NoRoom is a lack of resources.
	NoRoom = TooSmall | Full
	// Volumes are the reasons that come from where a volume is.
	Volumes = VolumeElsewhere | NoVolume | VolumeZone
	// incurable reasons are those that preemption does not try to remove.
	incurable = Static | TooSmall | Volumes | SpreadKeyMissing | NoAffinityPartner
)

// first is the earliest of a set of reasons.
func (r Reason) first() Reason { return r & -r }

// wording gives each reason's plugin, and the words that operators know from
// a Pending pod's events.
func (r Reason) wording() (plugin, text string) {
	switch r.first() {
	case NotNamed:
		return "NodeAffinity", "node(s) didn't satisfy plugin(s) [NodeAffinity]"
	case Unschedulable:
		return "NodeUnschedulable", "node(s) were unschedulable"
	case Tainted:
		return "TaintToleration", "node(s) had untolerated taint(s)"
	case NotEnforced:
		return "NodeAffinity", "node(s) didn't match scheduler-enforced node affinity"
	case NotSelected:
		return "NodeAffinity", "node(s) didn't match Pod's node affinity/selector"
	case PortsTaken:
		return "NodePorts", "node(s) didn't have free ports for the requested pod ports"
	case TooSmall, Full:
		return "NodeResourcesFit", ""
	case ClaimInUse:
		return "VolumeRestrictions", "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"
	case TooManyVolumes:
		return "NodeVolumeLimits", "node(s) exceed max volume count"
	case VolumeElsewhere:
		return "VolumeBinding", "node(s) didn't match PersistentVolume's node affinity"
	case NoVolume:
		return "VolumeBinding", "node(s) didn't find available persistent volumes to bind"
	case VolumeZone:
		return "VolumeZone", "node(s) had no available volume zone"
	case SpreadKeyMissing:
		return "PodTopologySpread", "node(s) didn't match pod topology spread constraints (missing required label)"
	case Skewed:
		return "PodTopologySpread", "node(s) didn't match pod topology spread constraints"
	case NoAffinityPartner:
		return "InterPodAffinity", "node(s) didn't match pod affinity rules"
	case AntiAffinity:
		return "InterPodAffinity", "node(s) didn't match pod anti-affinity rules"
	case Repelled:
		return "InterPodAffinity", "node(s) didn't satisfy existing pods anti-affinity rules"
	}
	return "", ""
}
