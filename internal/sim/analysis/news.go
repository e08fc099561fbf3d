package analysis

import (
	"maps"
	"math"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// lookout tells when the rest of an event can bring no news of the unit. Most of
// what an event does on a dump is to move the dump's own pods, and for a small
// unit that would be nearly all of the work.
type lookout struct {
	*player
	runs []*scenario.Run
	// lowestResident is the lowest priority among the inventory's pods.
	lowestResident int32
	// grows is set if autoscalers can add nodes.
	grows bool
	// upstream tells, by index, the nodes whose loss can reach the unit.
	upstream []bool
	// doubts holds, for each node that has been looked at, the lastInDoubt of its pods.
	doubts map[*scheduler.Node]*scheduler.Pod
}

// newLookout returns nil if the events must be played out. Pods of the unit that
// wait can be helped by anything.
func newLookout(p *player) *lookout {
	c := p.sim.Cluster
	if len(p.short) > 0 || len(c.Residents) == 0 {
		return nil
	}
	l := &lookout{player: p, lowestResident: math.MaxInt32, grows: len(c.Shapes()) > 0, doubts: map[*scheduler.Node]*scheduler.Pod{}}
	l.runs = slices.DeleteFunc(slices.Clone(p.sim.Runs), func(run *scenario.Run) bool { return !run.Simulated() })
	note := func(residents []*cluster.Resident) {
		for _, resident := range residents {
			l.lowestResident = min(l.lowestResident, resident.Pod.Priority)
		}
	}
	for _, owner := range c.Residents {
		note(owner.Residents)
	}
	for _, shape := range c.Shapes() {
		note(shape.Daemons)
	}
	var hosts []*scheduler.Node
	for _, run := range l.runs {
		hosts = slices.AppendSeq(hosts, maps.Keys(run.Placement()))
	}
	for pod := range p.sim.Scheduler.Waiting() {
		// Any node's loss may let it move.
		if pod != nil {
			hosts = p.sim.Scheduler.Nodes()
		}
	}
	l.upstream = p.sim.Scheduler.Upstream(hosts)
	return l
}

// watch returns what decides if enough of an event has been played, or nil if it
// must be played out. With needless, none of it has to be.
func (l *lookout) watch(event scenario.Event) (enough func(left []*scenario.Pod) bool, needless bool) {
	d := event.Kind.Definition()
	// Added nodes are news in themselves, or once a DaemonSet needs room on them.
	if l == nil || d.Scope == "" || event.Kind == scenario.UpgradePool ||
		l.grows && (d.Growth != "" || slices.ContainsFunc(l.runs, func(run *scenario.Run) bool { return run.Controller == cluster.DaemonSet })) {
		return nil, false
	}
	told := func(left []*scenario.Pod) bool {
		return !slices.ContainsFunc(l.runs, func(run *scenario.Run) bool { return l.isOpen(run, event.Kind, left) })
	}
	if d.Scope != "node" {
		return told, false
	}
	node := l.sim.Scheduler.Node(event.Target)
	if !l.upstream[node.Index] {
		return nil, true
	}
	pods := l.sim.PodsOn(node)
	hosts := slices.ContainsFunc(pods, func(pod *scenario.Pod) bool { return !pod.Run.Resident })
	if !hosts && told(pods) {
		return nil, true
	}
	doubt, known := l.doubts[node]
	if !known {
		doubt = l.lastInDoubt(pods)
		l.doubts[node] = doubt
	}
	return func(left []*scenario.Pod) bool {
		if told(left) {
			return true
		}
		if slices.ContainsFunc(left, func(pod *scenario.Pod) bool { return &pod.Pod == doubt }) ||
			slices.ContainsFunc(l.runs, func(run *scenario.Run) bool { return !l.sim.AtRest(run) }) {
			return false
		}
		doubt = l.lastInDoubt(left)
		return doubt == nil
	}, !hosts && doubt == nil
}

// isOpen reports whether the pods that are left may yet change what is said of a run.
func (l *lookout) isOpen(run *scenario.Run, kind scenario.Kind, left []*scenario.Pod) bool {
	before := l.before[run]
	lost, preempted := len(run.Losses) > before.losses, len(run.Victims) > before.victims
	repeats := l.repeats(run, Preempted, kind, lost) && (run.Pod.Priority <= l.lowestResident || l.repeats(run, Preempts, kind, preempted))
	if !l.sim.AtRest(run) {
		// A preemption stands for the pods that an outage leaves Pending.
		return !repeats || !lost || !kind.Outage()
	}
	return !repeats && l.mayBePreempted(run, left)
}

// repeats reports whether a story needs nothing more of the event, given whether it has happened in it.
func (l *lookout) repeats(run *scenario.Run, effect Effect, kind scenario.Kind, happened bool) bool {
	first, told := l.told[storyOf(run.Workload, effect, kind)]
	_, atApply := l.told[storyOf(run.Workload, effect, scenario.Applied)]
	return atApply || told && (first != kind || happened)
}

// mayBePreempted looks no further than the pods that are to be placed, since their victims rank lower still.
func (l *lookout) mayBePreempted(run *scenario.Run, left []*scenario.Pod) bool {
	if slices.ContainsFunc(left, func(pod *scenario.Pod) bool { return pod.Pin == nil && pod.Outranks(run.Pod) }) {
		return true
	}
	for pod := range l.sim.Scheduler.Waiting() {
		if pod.Outranks(run.Pod) {
			return true
		}
	}
	return slices.ContainsFunc(l.runs, func(other *scenario.Run) bool { return other.Pod.Outranks(run.Pod) && !l.sim.AtRest(other) })
}

// lastInDoubt returns a pod that may come to preempt, among those that wait and those that are left
// on a node. It is nil if each is sure to find room, or else has nobody to take it from.
func (l *lookout) lastInDoubt(left []*scenario.Pod) *scheduler.Pod {
	var ahead cluster.Resources
	// A drain comes back to a pod whose budget has healed meanwhile.
	var healing []*cluster.Budget
	for pod := range l.sim.Scheduler.Waiting() {
		if !l.hasNoVictim(pod) {
			return pod
		}
		ahead.Add(&pod.Requests, 1)
		healing = append(healing, pod.Budgets...)
	}
	var unsure []*scenario.Pod
	for _, pod := range left {
		if pod.Pin != nil {
			continue
		}
		harmless := l.hasNoVictim(&pod.Pod)
		if ahead.Add(&pod.Requests, 1); harmless || !pod.Ready() {
			healing = append(healing, pod.Budgets...)
		}
		if !harmless {
			unsure = append(unsure, pod)
		}
	}
	all := ahead.Clone()
	for _, pod := range slices.Backward(left) {
		if pod.Pin != nil {
			continue
		}
		others := &ahead
		if ahead.Add(&pod.Requests, -1); slices.ContainsFunc(pod.Budgets, func(b *cluster.Budget) bool { return slices.Contains(healing, b) }) {
			others = &all
		}
		if slices.Contains(unsure, pod) && !l.sim.Scheduler.IsSureToFit(&pod.Pod, others) {
			return &pod.Pod
		}
	}
	return nil
}

// hasNoVictim reports whether a pod outranks only the unit's, and would not fit in their place.
func (l *lookout) hasNoVictim(pod *scheduler.Pod) bool {
	if l.grows || pod.Preempts && pod.Priority > l.lowestResident {
		return false
	}
	for _, run := range l.runs {
		for own := range run.Pods() {
			if pod.Outranks(own.Pod.Pod) && l.sim.Scheduler.CouldPreemptOn(pod, own.Node) {
				return false
			}
		}
	}
	return true
}
