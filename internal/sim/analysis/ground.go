package analysis

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// ground is what the proofs stand on: the pods that are in the same place in
// every run. It takes the inventory as it is declared, and DaemonSets as coming
// first, as they do on a new node.
type ground struct {
	// Pods below threat may be preempted anywhere, and those below daemonThreat
	// where a DaemonSet has to make room.
	threat, daemonThreat int64
	// room is what each node of the inventory has beside its fixed pods.
	room []cluster.Resources
	// fixed holds the inventory's pods among those, if they count against a quota.
	fixed map[*cluster.ExistingPod]bool
	// floating is set when chance has a say in which nodes run a DaemonSet's pods.
	floating bool
}

func (a *Analysis) newGround() *ground {
	g := &ground{threat: math.MinInt32, daemonThreat: math.MinInt32, fixed: map[*cluster.ExistingPod]bool{}}
	for _, w := range a.cluster.Workloads {
		if w.Refusal() != nil || w.MostReplicas() == 0 {
			continue
		}
		g.daemonThreat = max(g.daemonThreat, threatOf(w.Pod))
		if w.Controller != cluster.DaemonSet {
			g.threat = max(g.threat, threatOf(w.Pod))
		} else if a.floats(w) {
			g.floating = true
		}
	}
	if g.floating {
		g.threat = g.daemonThreat
	}
	if a.sim != nil {
		g.measure(a.sim)
	}
	return g
}

func threatOf(pod *cluster.Pod) int64 {
	switch {
	case pod.Spec.NodeName != "":
	case pod.PriorityUnknown:
		return math.MaxInt64
	case pod.Preempts:
		return int64(pod.Priority)
	}
	return math.MinInt32
}

// floats reports whether more than its node decides if a DaemonSet's pod runs.
func (a *Analysis) floats(w *cluster.Workload) bool {
	if !w.Simulated() || w.Kept > 0 || a.quotas.contested(w) {
		return true
	}
	reachesOtherNodes := func(t *cluster.Term) bool { return t.Required && (!t.Anti || t.Key() != corev1.LabelHostname) }
	hasTopology := slices.ContainsFunc(w.Pod.Spreads, (*cluster.Spread).Hard) ||
		slices.ContainsFunc(w.Pod.Terms, reachesOtherNodes)
	hasVolumes := len(a.cluster.Storage.Mounts(w, w.Pod, 0)) > 0
	return hasTopology || hasVolumes || a.hasUndeclaredFilter(w)
}

// hasUndeclaredFilter keeps the proofs from counting on a pod that a filter unknown to them may refuse.
func (a *Analysis) hasUndeclaredFilter(w *cluster.Workload) bool {
	if a.sim == nil {
		return false
	}
	for pod := range a.sim.StateOf(w).Pods() {
		if a.sim.Scheduler.HasUndeclaredFilter(&pod.Pod) {
			return true
		}
	}
	return false
}
func (g *ground) measure(sim *scenario.Simulation) {
	// Where a DaemonSet's pod had to wait or to preempt, another order has other losers.
	contested := make([]bool, len(sim.Scheduler.Nodes()))
	for _, run := range sim.States {
		if run.Controller != cluster.DaemonSet {
			continue
		}
		for pod := range run.Pods() {
			contested[pod.Pin.Index] = contested[pod.Pin.Index] || pod.Waited
		}
		for _, victim := range run.Victims {
			contested[victim.Node.Index] = true
		}
	}
	for i, node := range sim.Scheduler.Nodes()[:len(sim.Cluster.Nodes)] {
		room := node.Allocatable.Clone()
		threat := g.threat
		if contested[i] {
			threat = g.daemonThreat
		}
		for _, bound := range node.Pods {
			pod := sim.PodOf(bound)
			stays := pod.Owner.Controller == cluster.DaemonSet && !pod.Owner.Existing && !g.floating && !contested[i]
			if pod.Existing != nil {
				stays = pod.Existing.Lasting
			}
			if stays && withstands(pod.Pod.Pod, threat) {
				room.Add(&pod.Requests, -1)
				if pod.Existing != nil && len(pod.Charges) > 0 {
					g.fixed[pod.Existing] = true
				}
			}
		}
		g.room = append(g.room, room)
	}
}

func withstands(pod *cluster.Pod, threat int64) bool {
	return !pod.PriorityUnknown && int64(pod.Priority) >= threat
}

// unpreemptible reports whether no workload of the unit can take a pod's place.
func (g *ground) unpreemptible(w *cluster.Workload) bool { return withstands(w.Pod, g.threat) }
