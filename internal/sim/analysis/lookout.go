package analysis

import (
	"math"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// lookout tells when the rest of an event can bring no news of the unit. On a dump,
// nearly all that an event does is to move the dump's own pods. Those reach the unit only
// by preempting it, and only the first such preemption is told: see preemptionFaults.
type lookout struct {
	*player
	runs []*scenario.Run
	// lowestResident is the lowest priority among the inventory's pods.
	lowestResident int32
	// grows is set if autoscalers can add nodes.
	grows bool
	// upstream tells, by index, the nodes whose loss can reach the unit. It is nil
	// if the unit lacks pods, since anything may help those.
	upstream []bool
	// outlooks are by node index, for those that have been looked at.
	outlooks map[int]*outlook
}

// outlook is a node as it stands once the unit is applied.
type outlook struct {
	pods      []*scenario.Pod
	hostsUnit bool
	// doubt is the lastInDoubt of the pods.
	doubt func() *scheduler.Pod
}

// mostWatched bounds the replicas of a unit that is watched. A larger one is on most nodes, and takes long to look over.
const mostWatched = 500

// newLookout returns nil if the events must be played out.
func newLookout(p *player) *lookout {
	c := p.sim.Cluster
	l := &lookout{player: p, lowestResident: math.MaxInt32, grows: len(c.Shapes()) > 0, outlooks: map[int]*outlook{}}
	l.runs = slices.DeleteFunc(slices.Clone(p.sim.Runs), func(run *scenario.Run) bool { return !run.Simulated() })
	replicas := 0
	for _, run := range l.runs {
		replicas += max(run.Replicas, 1)
	}
	if len(c.Residents) == 0 || replicas > mostWatched {
		return nil
	}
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
	if l.allAtRest() {
		var hosts []*scheduler.Node
		for _, run := range l.runs {
			for pod := range run.Pods() {
				hosts = append(hosts, pod.Node)
			}
		}
		l.upstream = p.sim.Scheduler.Upstream(hosts)
	}
	return l
}

// order puts the zones first if any outage will do to count a preemption: they are the likeliest
// to show one, and spare the nodes' events the search. The names of added nodes can depend on the order.
func (l *lookout) order(events []scenario.Event) []scenario.Event {
	if l == nil || !l.counts || l.grows {
		return events
	}
	ofZone := func(event scenario.Event) bool { return event.Kind.Scope() == "zone" }
	slices.SortStableFunc(events, func(a, b scenario.Event) int { return first(ofZone(a), ofZone(b)) })
	return events
}

func (l *lookout) allAtRest() bool {
	return !slices.ContainsFunc(l.runs, func(run *scenario.Run) bool { return !l.sim.AtRest(run) })
}

// watch returns what decides if enough of an event has been played, or nil if it
// must be played out. With needless, none of it has to be.
func (l *lookout) watch(event scenario.Event) (enough func(left []*scenario.Pod) bool, needless bool) {
	d := event.Kind.Definition()
	// Added nodes are news in themselves, or once a DaemonSet needs room on them.
	if l == nil || d.Scope == "" || event.Kind == scenario.UpgradePool ||
		l.grows &&
			(d.Growth != "" || slices.ContainsFunc(l.runs, func(run *scenario.Run) bool { return run.Controller == cluster.DaemonSet })) {
		return nil, false
	}
	isTold := func(left []*scenario.Pod) bool { return l.isTold(event.Kind, left) }
	if d.Scope != "node" {
		return isTold, false
	}
	node := l.sim.Scheduler.Node(event.Target)
	if l.upstream != nil && !l.upstream[node.Index] {
		return nil, true
	}
	o := l.outlookOf(node)
	if !o.hostsUnit && isTold(o.pods) {
		return nil, true
	}
	var doubt *scheduler.Pod
	if !o.hostsUnit && l.upstream != nil {
		doubt = o.doubt()
		if doubt == nil {
			return nil, true
		}
	}
	return func(left []*scenario.Pod) bool {
		if isTold(left) {
			return true
		}
		if slices.ContainsFunc(left, func(pod *scenario.Pod) bool { return &pod.Pod == doubt }) || !l.allAtRest() {
			return false
		}
		doubt = l.lastInDoubt(left)
		return doubt == nil
	}, false
}

func (l *lookout) outlookOf(node *scheduler.Node) *outlook {
	if l.outlooks[node.Index] == nil {
		pods := l.sim.PodsOn(node)
		l.outlooks[node.Index] = &outlook{
			pods,
			slices.ContainsFunc(pods, func(pod *scenario.Pod) bool { return !pod.Run.Resident }),
			sync.OnceValue(func() *scheduler.Pod { return l.lastInDoubt(pods) }),
		}
	}
	return l.outlooks[node.Index]
}

// isTold reports whether the pods that are left can no longer change what is said of the unit.
func (l *lookout) isTold(kind scenario.Kind, left []*scenario.Pod) bool {
	// exposed is the lowest of those that would be news if preempted, and restless the highest that is yet to be placed.
	var exposed, restless *cluster.Pod
	for _, run := range l.runs {
		before := l.before[run]
		lost := len(run.Losses) > before.losses
		preempted := slices.ContainsFunc(run.Victims[before.victims:], isOfResident)
		repeats := func() bool {
			return l.repeats(run, Preempted, kind, lost) &&
				(run.Pod.Priority <= l.lowestResident || l.repeats(run, Preempts, kind, preempted))
		}
		switch observed := !l.short[run]; {
		case l.sim.AtRest(run):
			if observed && !repeats() && !run.Pod.Unranked && (exposed == nil || run.Pod.Priority < exposed.Priority) {
				exposed = run.Pod
			}
		case observed && (!lost || !kind.Outage() || !repeats()): // A preemption stands for the pods that an outage leaves Pending.
			return false
		case run.Pod.Preempts && (restless == nil || run.Pod.Priority > restless.Priority):
			restless = run.Pod
		}
	}
	return exposed == nil || (restless == nil || !restless.Outranks(exposed)) && !l.mayBePreempted(exposed, left)
}

// repeats reports whether a story needs nothing more of the event, given whether it has happened in it.
func (l *lookout) repeats(run *scenario.Run, effect Effect, kind scenario.Kind, happened bool) bool {
	story := storyOf(run.Workload, effect, kind)
	if l.sought != nil {
		return happened || !l.sought[story]
	}
	return l.counts && happened || l.told[story] || l.told[storyOf(run.Workload, effect, scenario.Applied)]
}

// mayBePreempted looks no further than the pods that are to be placed, since their victims rank lower still.
func (l *lookout) mayBePreempted(exposed *cluster.Pod, left []*scenario.Pod) bool {
	if slices.ContainsFunc(left, func(pod *scenario.Pod) bool { return pod.Pin == nil && pod.Outranks(exposed) }) {
		return true
	}
	for pod := range l.sim.Scheduler.Waiting() {
		if pod.Outranks(exposed) {
			return true
		}
	}
	return false
}
