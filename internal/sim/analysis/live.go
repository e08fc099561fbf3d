package analysis

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// liveFaults finds the faults of the pods in a dump. It needs no bounds: it is certain that
// a pod has no node if it is Pending in the dump and finds none in the simulation either.
func (a *Analysis) liveFaults() []Fault {
	if a.sim == nil {
		return nil
	}
	var pending []Fault
	for _, state := range a.sim.States {
		if f, found := a.pendingInDump(state); found {
			pending = append(pending, f)
		}
	}
	budgets := a.budgetFaults()
	quorums := a.quorumFaults(faultsOnApply(pending))
	others := slices.Concat(
		budgets,
		a.drainFaults(budgets),
		quorums,
		a.concentrationFaults(quorums),
		a.outageFaults(budgets),
		a.preemptionFaults(),
	)
	a.addRemedies(pending)
	return append(pending, others...)
}

// pendingInDump explains why some of a workload's pods have no node.
func (a *Analysis) pendingInDump(state *scenario.WorkloadState) (f Fault, found bool) {
	waiting := lists.Filter(state.ExistingPods, (*cluster.ExistingPod).IsUnscheduled)
	if len(waiting) == 0 {
		return Fault{}, false
	}
	// This cause stays if none of them reached the simulated scheduler.
	clause := cmp.Or(waiting[0].WhyNotSimulated(), "its target node is not in the dump")
	f = newFault(Pending, state.Workload, scenario.Applied, Cause{Reason: NotSimulated, Clause: clause})
	f.Size = len(waiting)
	f.Pending = len(waiting)
	f.Running = len(state.ExistingPods) - len(waiting)
	f.Desired = max(f.Desired, len(state.ExistingPods))
	f.SchedulerMessage = waiting[0].SchedulerMessage()

	if pod := state.OldestPending(); pod != nil && pod.Existing != nil {
		f.Causes[0] = Diagnose(a.sim, pod)
		f.Cause().Certain = f.Cause().Reason != Gated
		f.SchedulerMessage = cmp.Or(pod.Existing.SchedulerMessage(), a.sim.Scheduler.Message(&pod.Pod))
		f.updateSeverity()
	} else if node := nodeFoundForWaitingPod(state); node != nil {
		f.Causes[0] = Cause{Reason: FitsInSimulation, Workload: state.Workload, Node: node}
		// The pod may just be new if the scheduler has not refused it yet, or if an autoscaler would add its node.
		if f.SchedulerMessage == "" || node.Added {
			f.Severity = finding.Note
		}
	}
	return f, true
}

// nodeFoundForWaitingPod returns where the simulation placed a pod that is Pending in the dump, or nil.
func nodeFoundForWaitingPod(state *scenario.WorkloadState) *cluster.Node {
	for pod := range state.Pods() {
		if pod.Existing != nil && pod.Existing.IsUnscheduled() && pod.Node != nil {
			return pod.Node.Node
		}
	}
	return nil
}

// concentrationFaults finds the replicas that run all in one place, or half on one node,
// although other nodes are open to them. A lost quorum takes the place of that.
func (a *Analysis) concentrationFaults(quorums []Fault) (faults []Fault) {
	for _, state := range a.sim.States {
		hasReplicas := state.Controller.Scales() && state.Running() > 1
		asksForOnePlace := slices.ContainsFunc(state.Pod.Terms, isRequiredAffinity)
		losesQuorum := slices.ContainsFunc(quorums, func(f Fault) bool { return f.Workload == state.Workload })
		if !hasReplicas || asksForOnePlace || losesQuorum {
			continue
		}
		if f, found := a.concentrationFault(state); found {
			faults = append(faults, f)
		}
	}
	return faults
}

func (a *Analysis) concentrationFault(state *scenario.WorkloadState) (f Fault, found bool) {
	w := state.Workload
	hosts := a.Hosts(w)
	running := state.Running()
	if zone := sharedZone(hosts); len(hosts) > 1 && zone != "" && len(a.cluster.Zones()) > 1 {
		f = inZoneFault(w, zone)
		f.Size = running
		f.Desired = running
		return f, a.fitsWhenEmpty(w, func(node *scheduler.Node) bool { return isOutsideZone(node.Node, zone) })
	}

	placement := state.Placement()
	podsOn := func(node *cluster.Node) int { return placement[a.sim.Scheduler.Node(node.Name)] }
	fullest := slices.MaxFunc(hosts, func(a, b *cluster.Node) int { return podsOn(a) - podsOn(b) })
	f = onNodeFault(w, fullest)
	f.Size = podsOn(fullest)
	f.Desired = running
	if len(hosts) > 1 {
		if hasHalf := f.Size > 1 && 2*f.Size >= running; !hasHalf {
			return Fault{}, false
		}
		f.Severity = finding.Note
	}
	return f, a.fitsWhenEmpty(w, func(node *scheduler.Node) bool { return placement[node] == 0 })
}

// fitsWhenEmpty reports whether some eligible node both suits the caller and is large enough for one of w's pods.
func (a *Analysis) fitsWhenEmpty(w *cluster.Workload, suits func(*scheduler.Node) bool) bool {
	return slices.ContainsFunc(a.viewOf(w).Eligibility().Nodes, func(node *scheduler.Node) bool {
		count, _ := node.Allocatable.Holds(&w.Pod.Requests)
		return count > 0 && suits(node)
	})
}
