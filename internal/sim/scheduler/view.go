package scheduler

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// view is how the nodes look to pods with the same node selection and
// tolerations. Nothing in it depends on other pods, so it is worked out once.
// Its slices are by node index.
type view struct {
	pod       *cluster.Pod
	selection nodeSelection

	// enforced is the same for the node affinity that the profile adds.
	selected, enforced []bool
	added              nodeSelection
	// tolerated and open hold the states in which the node's taints are
	// tolerated, and in which it passes every static filter.
	tolerated, open []State
	// toleratesClosed is set when a node stays open once it is cordoned or unreachable.
	toleratesClosed bool
	shunned         []int32
	preferred       []int32

	// families group the nodes that only their pods tell apart.
	families [][]span
	familyOf map[familyKey]int
	// members counts the nodes of all the families.
	members int
	domains map[participation]*domains

	eligibility *Eligibility
}

// span is a stretch of slots.
type span struct{ start, end int }

type familyKey struct {
	likeness           int
	shunned, preferred int32
}

func (s *Scheduler) viewOf(p *PodInfo) *view {
	if p.cachedView == nil {
		key := p.Selection()
		if s.views[key] == nil {
			s.views[key] = &view{
				pod:       p.Pod,
				selection: newNodeSelection(p.Spec),
				added:     addedSelection(p.Profile),
				familyOf:  map[familyKey]int{},
				domains:   map[participation]*domains{},
			}
		}
		p.cachedView = s.views[key]
	}
	return s.extended(p.cachedView)
}

// extended has the view cover the nodes that were added since it was last used.
func (s *Scheduler) extended(v *view) *view {
	if len(v.open) < len(s.nodes) {
		known := len(v.open)
		for _, node := range s.nodes[known:] {
			v.add(node)
		}
		for _, node := range s.bySlot[known:] {
			v.joinFamily(node)
		}
	}
	return v
}

func (v *view) add(node *Node) {
	selected := v.selects(node.Node)
	enforced := v.added.selects(node.Node)
	v.enforced = append(v.enforced, enforced)
	var tolerated, open State
	for _, state := range []State{Ready, Cordoned, Unreachable} {
		if v.pod.Untolerated(taintsIn(node.Node, state)) == nil {
			tolerated |= state
			if selected && (enforced || v.pod.Daemon) && unschedulableReason(v.pod, node.Node, state) == 0 {
				open |= state
			}
		}
	}
	v.selected = append(v.selected, selected)
	v.tolerated = append(v.tolerated, tolerated)
	v.open = append(v.open, open)
	v.shunned, v.preferred = append(
		v.shunned,
		shunnedTaints(v.pod, node.Node),
	), append(
		v.preferred,
		v.selection.preference(node.Node)+v.added.preference(node.Node),
	)
	v.toleratesClosed = v.toleratesClosed || open&^Ready != 0
}

func (v *view) selects(node *cluster.Node) bool {
	return v.selection.selects(node) && (!v.pod.Daemon || !node.Fargate())
}

func (v *view) joinFamily(node *Node) {
	if v.open[node.Index] == 0 {
		return
	}
	v.members++
	key := familyKey{node.likeness, v.shunned[node.Index], v.preferred[node.Index]}
	family, known := v.familyOf[key]
	if !known {
		family = len(v.families)
		v.familyOf[key], v.families = family, append(v.families, nil)
	}
	// In a span the first slot wins a tie, which holds only for nodes that join in order.
	if spans := v.families[family]; len(spans) > 0 && spans[len(spans)-1].end == node.slot &&
		node.scheduler.bySlot[node.slot-1].shape == node.shape {
		spans[len(spans)-1].end++
	} else {
		v.families[family] = append(spans, span{node.slot, node.slot + 1})
	}
}

// staticReasons returns every reason against a node that no other pod causes.
func (c *cycle) staticReasons(node *Node) Reason {
	state, pin := node.State(), c.pod.Pin
	if c.view.open[node.Index]&state != 0 && (pin == nil || pin == node && c.view.enforced[node.Index]) {
		return 0
	}
	reasons := unschedulableReason(c.pod.Pod, node.Node, state)
	if pin != nil && pin != node || pin == nil && !c.view.selection.names(node.Node) {
		reasons |= NotNamed
	}
	if c.view.tolerated[node.Index]&state == 0 {
		reasons |= Tainted
	}
	if !c.view.enforced[node.Index] {
		reasons |= NotEnforced
	}
	if !c.view.selected[node.Index] {
		reasons |= NotSelected
	}
	return reasons
}

// Welcomes reports whether the node matches the pods' selection and has no
// taint that they do not tolerate.
func (s *Scheduler) Welcomes(p *PodInfo, node *Node) bool {
	return s.viewOf(p).open[node.Index]&node.State() != 0
}

// WouldWelcome is Welcomes for a node that is Ready, or once it is.
func (s *Scheduler) WouldWelcome(p *PodInfo, node *Node) bool {
	return s.viewOf(p).open[node.Index]&Ready != 0
}

// Selects reports whether the node matches the pods' node selector and
// required node affinity.
func (s *Scheduler) Selects(p *PodInfo, node *Node) bool { return s.viewOf(p).selected[node.Index] }

// Eligibility is where pods may go, whatever other pods there are.
type Eligibility struct {
	Nodes []*Node
	// Shapes are the nodes that an autoscaler could add for them.
	Shapes []*cluster.Node
	epoch  int
}

// Eligibility is shared by all pods with the same node selection and tolerations,
// until a node changes its state. It must not be changed.
func (s *Scheduler) Eligibility(p *PodInfo) *Eligibility {
	v := s.viewOf(p)
	if v.eligibility == nil || v.eligibility.epoch != s.epoch {
		v.eligibility = &Eligibility{
			epoch: s.epoch,
			Nodes: slices.DeleteFunc(
				slices.Clone(s.nodes),
				func(node *Node) bool { return v.open[node.Index]&node.State() == 0 },
			),
			Shapes: slices.DeleteFunc(
				s.cluster.Shapes(),
				func(shape *cluster.Node) bool { return !s.WelcomesShape(p, shape) },
			),
		}
	}
	return v.eligibility
}
