package analysis

import (
	"cmp"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// surePods is how many pods of its template a workload needs at once in any
// run. A Job gets through its pods as long as one fits.
func surePods(w *cluster.Workload) int {
	switch {
	case w.ReplicasUnknown:
		return 0
	case w.RunsToCompletion():
		return min(w.Replicas, 1)
	}
	return max(w.Replicas-w.Kept, 0)
}

// pendingFaults gathers, for each workload, all that keeps its pods from running
// when it is applied or scaled: what its manifest shows, what the simulation
// shows, and what a bound proves.
func (a *Analysis) pendingFaults() []Fault {
	var faults, scaled []Fault
	seen := map[*cluster.Workload]*harm{}
	for _, h := range a.harmsWith(Pending) {
		switch h.Event.Kind {
		case scenario.Applied:
			seen[h.Workload] = h
		case scenario.HPAMax:
			if f, own := a.prove(h); own {
				scaled = append(scaled, f)
			}
		}
	}
	accepted := a.cluster.Accepted()
	waiting := map[*cluster.Workload]bool{}
	portHolders := slices.DeleteFunc(
		slices.Clone(accepted),
		func(w *cluster.Workload) bool { return len(w.Pod.Ports) == 0 || !w.Simulated() },
	)
	for _, w := range accepted {
		f := Fault{
			Effect:   Pending,
			Workload: w,
			Event:    scenario.Event{Kind: scenario.Applied},
			Desired:  max(a.desired(w), w.Replicas),
		}
		own := false
		if h := seen[w]; h != nil {
			f, own = a.prove(h)
		}
		cause := a.unsatisfiable(w)
		if cause == nil {
			cause = a.daemonPort(&f, portHolders)
		}
		switch {
		case cause != nil && cause.Reason == PartnerWaits && waiting[w]:
			// The first of a cycle stands for the rest.
			own = own && f.Cause().Certain
		case cause != nil:
			f.lead(*cause)
			own = true
			for _, partner := range cause.Others {
				waiting[partner] = waiting[partner] || cause.Reason == PartnerWaits
			}
		case a.sim != nil && w.Controller == cluster.DaemonSet && w.Simulated():
			faults = append(faults, a.withoutPods(w)...)
		}
		if own {
			faults = append(faults, f)
		}
	}
	if a.sim != nil {
		a.proveLosers(atApply(faults))
	}
	return append(faults, scaled...)
}

// lead adds a cause that the manifests show. It replaces the simulation's
// account of the same thing, and comes before all that are no more certain.
func (f *Fault) lead(cause Cause) {
	cause.Workload, cause.Certain = f.Workload, cause.Certain && surePods(f.Workload) > 0
	repeats := map[Reason]Reason{
		Contradiction: NoNodeMatches,
		NoPartner:     PartnerElsewhere,
		PartnerWaits:  PartnerElsewhere,
		DaemonPort:    PortTaken,
	}
	others := slices.DeleteFunc(
		slices.Clone(f.Causes),
		func(c Cause) bool { return c.Reason == repeats[cause.Reason] && (cause.Certain || !c.Certain) },
	)
	f.Causes = slices.Insert(others, 0, cause)
	f.rank()
	if f.Cause().Reason == cause.Reason {
		f.Size = cmp.Or(f.Pending, f.Desired)
		f.AtLeast = false
	}
	if f.Cause().Reason == DaemonPort {
		f.Rivals = cause.Others
	}
}

// prove looks for a bound behind Pending pods. Those that are Pending only
// because they were preempted are not a fault of their own.
func (a *Analysis) prove(h *harm) (f Fault, own bool) {
	f, w := h.Fault, h.Workload
	f.Causes = slices.Clone(f.Causes)
	f.Budget = nil
	most := h.Desired
	wanted := h.Desired
	sure := surePods(w)
	switch name := w.Pod.Spec.NodeName; {
	case w.Controller == cluster.DaemonSet:
		if misfits := misfitsOf(h.run); len(misfits) > 0 && h.Event.Kind == scenario.Applied {
			most, sure, f.Causes[0] = wanted-len(misfits), wanted-w.Kept, Diagnose(a.sim, misfits[0])
		}
	case name != "":
		if a.sim.Scheduler.Node(name) == nil {
			most = 0
		}
	case !w.ReplicasUnknown:
		if bound := a.tightest(
			h.run,
			false,
		); bound.Bound.Most < wanted &&
			(bound.Reason != NoRoom || len(w.Unchecked) == 0) {
			most, f.Causes = bound.Bound.Most, overrule(*f.Cause(), bound)
		}
	}
	// An autoscaler may never reach its maximum, and a quota may refuse the pods
	// that would be too many.
	if h.Event.Kind == scenario.Applied && most < sure && (most == 0 || !a.quotas.contested(w)) {
		f.Cause().Certain = true
		if !w.RunsToCompletion() && sure-most < f.Size {
			f.Size, f.AtLeast = sure-most, true
		}
	}
	f.rank()
	return f, most < wanted || len(h.losses) == 0
}

// misfitsOf lists the pods of a DaemonSet that their node could not take even if
// it were empty, the oldest first.
func misfitsOf(run *scenario.WorkloadState) []*scenario.Pod {
	return slices.DeleteFunc(
		slices.SortedFunc(run.Pods(), func(a, b *scenario.Pod) int { return a.ID - b.ID }),
		func(pod *scenario.Pod) bool {
			count, lacking := pod.Pin.Allocatable.Holds(&pod.Requests)
			return pod.Node != nil || pod.Pin.Added || len(run.Unchecked) > 0 ||
				(count > 0 || lacking == corev1.ResourcePods) && hasKeys(run.Pod, pod.Pin.Node)
		},
	)
}

// withoutPods finds a DaemonSet that no node is eligible for, present or to come.
// One for a pool that this cluster lacks is to be expected.
func (a *Analysis) withoutPods(w *cluster.Workload) []Fault {
	s, run := a.sim.Scheduler, a.sim.StateOf(w)
	if a.sim.Desired(run) > 0 || len(s.View(run.PodInfo()).Eligibility().Templates) > 0 {
		return nil
	}
	f := fault(NoPods, w, scenario.Applied, Cause{Reason: NoNodeMatches})
	i := slices.IndexFunc(
		s.Nodes()[:len(a.cluster.Nodes)],
		func(node *scheduler.Node) bool { return s.View(run.PodInfo()).Selects(node) },
	)
	if i < 0 {
		f.Severity = finding.Note
	} else if taint := w.Pod.Untolerated(a.cluster.Nodes[i].Spec.Taints); taint != nil {
		f = fault(
			NoPods,
			w,
			scenario.Applied,
			Cause{Reason: Tainted, Certain: true, Taint: *taint, Node: a.cluster.Nodes[i]},
		)
	} else {
		return nil
	}
	return []Fault{f}
}

// daemonPort finds a DaemonSet that wants one of a workload's host ports on all
// its nodes. With an inventory, it only confirms what the simulation has shown.
func (a *Analysis) daemonPort(f *Fault, holders []*cluster.Workload) *Cause {
	w := f.Workload
	// DaemonSets arrive first, so the holder is always the earlier one.
	for _, daemon := range holders[:max(slices.Index(holders, w), 0)] {
		own, _ := w.Pod.Clash(daemon.Pod)
		covers := coversNodesOf(daemon.Pod, w.Pod) ||
			w.Controller == cluster.DaemonSet && coversNodesOf(w.Pod, daemon.Pod)
		if own == nil || daemon.Controller != cluster.DaemonSet || !covers {
			continue
		}
		// Other tolerations may lead to nodes that the two do not share.
		certain := reflect.DeepEqual(w.Template.Spec.Tolerations, daemon.Template.Spec.Tolerations) &&
			w.Pod.Priority <= daemon.Pod.Priority &&
			w.Pod.Spec.NodeName == "" &&
			!a.floats(daemon)
		if a.sim == nil ||
			certain && f.Pending > 0 && f.Cause().Reason == PortTaken && !f.Cause().Certain && !a.sim.LacksPods(a.sim.StateOf(daemon)) &&
				a.ground.unpreemptible(daemon) {
			return &Cause{Reason: DaemonPort, Certain: certain, Port: own, Others: []*cluster.Workload{daemon}}
		}
	}
	return nil
}

// coversNodesOf reports whether a selects every node that b does.
func coversNodesOf(a, b *cluster.Pod) bool {
	required := cluster.RequiredNodeAffinity(a.Spec)
	return a.Spec.NodeName == "" &&
		labels.SelectorFromValidatedSet(a.Spec.NodeSelector).Matches(labels.Set(b.Spec.NodeSelector)) &&
		(required == nil || reflect.DeepEqual(required, cluster.RequiredNodeAffinity(b.Spec)))
}
