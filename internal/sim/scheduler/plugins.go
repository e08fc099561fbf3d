package scheduler

import (
	"iter"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// plugins are those of the default profile, in the order in which their filters run.
var plugins = []*plugin{
	&schedulingGates,
	&nodeUnschedulable,
	&taintToleration,
	&nodeAffinity,
	&nodePorts,
	&nodeResourcesFit,
	&volumeRestrictions,
	&nodeVolumeLimits,
	&volumeBinding,
	&volumeZone,
	&podTopologySpread,
	&interPodAffinity,
	&dynamicResources,
	&balancedAllocation,
	&imageLocality,
}

// The reasons that the plugins give. Of several, the scheduler reports the first.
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
	NoStorage
	VolumeZone
	SpreadKeyMissing
	Skewed
	NoAffinityPartner
	AntiAffinity
	ExistingPodsAntiAffinity
	NoSuchDevice
	DevicesTaken
	DevicesElsewhere
	ClaimRejected
	Gated
	ClaimMissing
)

// plugin is one of kube-scheduler's. It needs a name and a filter or a score. All that it
// declares beyond those lets the scheduler take shortcuts; without it, it is right and slow.
type plugin struct {
	name    string
	reasons []reasonInfo
	// weight is the default for its score, and 0 if it has none.
	weight int
	// isRarelyScored keeps its score out of the verdicts on the pods that it says nothing about.
	isRarelyScored bool
	// canBeDisabled is set if the model also does without the filter where a profile turns it off.
	canBeDisabled bool
	dependsOn     dependency
	// newHooks is called once for each scheduler, so the hooks may share state.
	newHooks func(*Scheduler) hooks
}

// dependency says what a plugin's answer for one pod and one node depends on.
type dependency int

const (
	// onAnything allows no shortcut. The plugin is asked about every node, and once
	// it has had a say on a Pending pod, all such pods are tried again after every change.
	onAnything dependency = iota
	// onNode is the node itself, and the pod's node selection, tolerations and profile.
	// Such a plugin has nodeFilter or nodeScore, whose answers a View keeps.
	onNode
	// onResources is what the node has left. The fit cache keeps those answers.
	onResources
	// onNodePods is the pods on the node, and the volumes. The plugin is asked about every
	// node, and a pod that it refuses is tried again when a pod leaves or a node comes.
	onNodePods
	// onDomains is the pods in the node's topology domains, as the cycle's counts have
	// them. Nodes of one class get the same answer, so only one of them is asked.
	onDomains
)

// hooks are a plugin's extension points. Each may be nil.
type hooks struct {
	// nodeFilter and nodeScore take the place of filter and score in a plugin that depends onNode.
	// The score is raw, and is scaled to the highest among the feasible nodes.
	nodeFilter    func(v *View, node *cluster.Node, state State) Reason
	nodeScore     func(v *View, node *cluster.Node) int32
	lowerIsBetter bool

	// preEnqueue returns a reason to keep a pod out of the queue, or 0. The reason's event is the pod's whole message.
	preEnqueue func(pod *Pod) Reason

	// preFilter prepares for a pod, and reports whether the filter could refuse any node.
	preFilter func(c *cycle) bool
	// filter returns 0 to accept the node. In a dry run, the node is a copy with other pods.
	filter func(c *cycle, node *Node) Reason
	// countPod corrects what preFilter has counted, when a dry run removes (-1) or adds (1) a pod.
	countPod func(c *cycle, other *Pod, sign int)

	// describe appends the event's words for a refusal, where they depend on the node.
	describe func(c *cycle, node *Node, texts []string) []string
	// rejection returns the event's words if the pod is refused before any node is looked at.
	rejection func(c *cycle) string

	// preScore prepares for a pod, and reports whether any node could score above 0.
	preScore func(c *cycle) bool
	// score writes a score from 0 to maxScore for each candidate. The scores start as 0.
	score func(c *cycle, candidates []candidate, scores []int)

	// enqueue is told of a new pod, reserve of one that is bound, and unreserve of one that is deleted.
	enqueue   func(pod *Pod)
	reserve   func(pod *Pod, node *Node)
	unreserve func(pod *Pod)

	// ignoresVictims reports whether no preemption can change the filter's answer, other
	// than by freeing CPU, memory or a pod's place. Dry runs then need not ask it.
	ignoresVictims func(c *cycle) bool
	// refusesClass reports whether the filter is sure to refuse every node of the node's class.
	refusesClass func(c *cycle, node *Node) bool
	// exceptions gives the nodes, by index, that score unlike the rest of their class.
	exceptions func(c *cycle) iter.Seq[int]
}

func always(*cycle) bool { return true }
