package scheduler

import (
	"encoding/binary"
	"math/bits"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// View is how the nodes look to pods with the same node selection, tolerations and profile.
// Nothing in it depends on other pods, so the plugins that depend onNode are asked only once.
type View struct {
	scheduler *Scheduler
	pod       *cluster.Pod
	// selection is the pod's own, and enforced the node affinity that its profile adds.
	selection, enforced nodeSelection

	// reasons holds, by node index, all that speaks against the node in each state.
	reasons []reasonsByState
	// allowed holds, by node index, the states in which the node is allowed.
	allowed []State
	// toleratesNotReady is set if some node is still allowed once it is cordoned or unreachable.
	toleratesNotReady bool
	// byPlugin is parallel to the table of plugins.
	byPlugin []pluginView
	// fitWeight and balanceWeight are those of the two scores that the fit cache holds.
	fitWeight, balanceWeight int

	// classes group the nodes that are allowed in some state, and classified counts those.
	classes    []nodeClass
	classOf    map[string]int
	classified int

	spreadNodes map[spreadPolicy]*spreadNodes
	eligibility *Eligibility
}

// presentStates are those of a node that is in the cluster, in the order of their bits.
var presentStates = [...]State{Ready, Cordoned, Unreachable}

type reasonsByState [len(presentStates)]Reason

// pluginView is what a view keeps of one plugin.
type pluginView struct {
	weight int
	// scores are those of nodeScore, by node index. anyScore is set unless all are 0.
	scores   []int32
	anyScore bool
}

// nodeClass is nodes that only their pods tell apart.
type nodeClass []slotRange

type slotRange struct{ start, end int }

// View returns how the nodes look to the pods. It holds until a node is added.
func (s *Scheduler) View(p *PodInfo) *View {
	if p.cachedView == nil {
		key := p.NodeSelectionKey()
		if s.views[key] == nil {
			s.views[key] = s.newView(p.Pod)
		}
		p.cachedView = s.views[key]
	}
	p.cachedView.catchUp()
	return p.cachedView
}

func (s *Scheduler) newView(pod *cluster.Pod) *View {
	v := &View{
		scheduler:   s,
		pod:         pod,
		selection:   newNodeSelection(pod.Spec),
		enforced:    enforcedSelection(pod.Profile),
		byPlugin:    make([]pluginView, len(s.plugins.all)),
		classOf:     map[string]int{},
		spreadNodes: map[spreadPolicy]*spreadNodes{},
	}
	for _, p := range s.plugins.scorers {
		v.byPlugin[p.index].weight = p.weightIn(pod.Profile)
	}
	v.fitWeight = nodeResourcesFit.weightIn(pod.Profile)
	v.balanceWeight = balancedAllocation.weightIn(pod.Profile)
	return v
}

// catchUp takes in the nodes that were added since the view was last used.
func (v *View) catchUp() {
	if known := len(v.allowed); known < len(v.scheduler.nodes) {
		v.addNodesFrom(known)
	}
}

func (v *View) addNodesFrom(first int) {
	for _, node := range v.scheduler.nodes[first:] {
		v.filter(node.Node)
		v.score(node.Node)
	}
	for _, node := range v.scheduler.bySlot[first:] {
		v.classify(node)
	}
}

func (v *View) filter(node *cluster.Node) {
	var reasons reasonsByState
	var allowed State
	for i, state := range presentStates {
		reasons[i] = v.askPlugins(node, state)
		// A DaemonSet's controller knows nothing of the profile, and makes a pod that then stays Pending.
		if reasons[i] == 0 || v.pod.Daemon && reasons[i] == NotEnforced {
			allowed |= state
		}
	}
	v.reasons = append(v.reasons, reasons)
	v.allowed = append(v.allowed, allowed)
	v.toleratesNotReady = v.toleratesNotReady || allowed&^Ready != 0
}

func (v *View) askPlugins(node *cluster.Node, state State) (reasons Reason) {
	for _, p := range v.scheduler.plugins.all {
		if p.nodeFilter != nil {
			reasons |= p.nodeFilter(v, node, state)
		}
	}
	return reasons
}

func (v *View) score(node *cluster.Node) {
	for _, p := range v.scheduler.plugins.scorers {
		if p.nodeScore != nil {
			kept := &v.byPlugin[p.index]
			score := p.nodeScore(v, node)
			kept.scores = append(kept.scores, score)
			kept.anyScore = kept.anyScore || score != 0
		}
	}
}

func (v *View) classify(node *Node) {
	if v.allowed[node.Index] == 0 {
		return
	}
	v.classified++
	key := binary.AppendVarint(nil, int64(node.topologyClass))
	for _, kept := range v.byPlugin {
		if kept.scores != nil {
			key = binary.AppendVarint(key, int64(kept.scores[node.Index]))
		}
	}
	index, known := v.classOf[string(key)]
	if !known {
		index = len(v.classes)
		v.classOf[string(key)] = index
		v.classes = append(v.classes, nil)
	}

	// In a range the first slot wins a tie, which is right only for nodes that join in order.
	class := v.classes[index]
	adjoins := len(class) > 0 && class[len(class)-1].end == node.slot
	if adjoins && v.scheduler.bySlot[node.slot-1].template == node.template {
		class[len(class)-1].end++
	} else {
		v.classes[index] = append(class, slotRange{node.slot, node.slot + 1})
	}
}

func (v *View) reasonsAgainst(node int, state State) Reason {
	if state == Absent {
		return v.reasons[node][0] | Unschedulable
	}
	return v.reasons[node][bits.TrailingZeros8(uint8(state))]
}

// Allows reports whether the pods select the node and tolerate its taints.
func (v *View) Allows(node *Node) bool { return v.allowed[node.Index]&node.state != 0 }

// AllowsWhenReady is Allows for a node that is Ready, or once it is.
func (v *View) AllowsWhenReady(node *Node) bool { return v.allowed[node.Index]&Ready != 0 }

// Selects reports whether the node matches the pods' node selector and required node affinity.
func (v *View) Selects(node *Node) bool { return v.reasons[node.Index][0]&NotSelected == 0 }

// AllowsTemplate is Allows for a node that an autoscaler could add.
func (v *View) AllowsTemplate(template *cluster.Node) bool {
	return v.SelectsTemplate(template) && v.pod.Untolerated(template.Spec.Taints) == nil
}

// SelectsTemplate is Selects for a node that an autoscaler could add. It also heeds the profile.
func (v *View) SelectsTemplate(template *cluster.Node) bool {
	return v.selects(template) && v.enforced.selects(template)
}

// Eligibility is where pods may go, whatever other pods there are.
type Eligibility struct {
	Nodes []*Node
	// Templates are the nodes that an autoscaler could add for them.
	Templates []*cluster.Node

	epoch int
}

// Eligibility is shared by all pods of the view until a node changes its state. It must not be changed.
func (v *View) Eligibility() *Eligibility {
	s := v.scheduler
	if v.eligibility == nil || v.eligibility.epoch != s.epoch {
		v.eligibility = &Eligibility{
			Nodes:     lists.Filter(s.nodes, v.Allows),
			Templates: lists.Filter(s.cluster.TemplateNodes(), v.AllowsTemplate),
			epoch:     s.epoch,
		}
	}
	return v.eligibility
}
