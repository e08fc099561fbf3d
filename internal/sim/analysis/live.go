package analysis

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// liveFaults are those of the pods that a dump has. It needs no bounds: a pod that
// is Pending there, and finds no node here, is a certainty.
func (a *Analysis) liveFaults() []Fault {
	if a.sim == nil {
		return nil
	}
	var pending []Fault
	for _, run := range a.sim.States {
		if f, waits := a.waiting(run); waits {
			pending = append(pending, f)
		}
	}
	budgets := a.budgetFaults()
	quorums := a.quorumFaults(atApply(pending))
	others := slices.Concat(
		budgets,
		a.drainFaults(budgets),
		quorums,
		a.crowdingFaults(quorums),
		a.outageFaults(budgets),
		a.preemptionFaults(),
	)
	a.findRemedies(pending)
	return append(pending, others...)
}

func (a *Analysis) waiting(run *scenario.WorkloadState) (f Fault, waits bool) {
	residents := slices.DeleteFunc(
		slices.Clone(run.ExistingPods),
		func(r *cluster.ExistingPod) bool { return !r.Waits() },
	)
	if len(residents) == 0 {
		return f, false
	}
	f = fault(
		Pending,
		run.Workload,
		scenario.Applied,
		Cause{
			Reason: Withheld,
			Clause: cmp.Or(residents[0].Withheld(), "the node that it is meant for is not in the dump"),
		},
	)
	f.Size, f.Pending, f.Running, f.Scheduler = len(
		residents,
	), len(
		residents,
	), len(
		run.ExistingPods,
	)-len(
		residents,
	), residents[0].SchedulerSaid()
	f.Desired = max(f.Desired, len(run.ExistingPods))
	if pod := run.OldestPending(); pod != nil && pod.Existing != nil {
		f.Causes[0] = Diagnose(a.sim, pod)
		f.Cause().Certain, f.Scheduler = true, cmp.Or(pod.Existing.SchedulerSaid(), a.sim.Scheduler.Message(&pod.Pod))
		f.rank()
		return f, true
	}
	for pod := range run.Pods() {
		if pod.Existing != nil && pod.Existing.Waits() && pod.Node != nil {
			f.Causes[0] = Cause{Reason: Fits, Workload: run.Workload, Node: pod.Node.Node}
			// One that the scheduler has not yet refused, or that a node is on its way for, may just be new.
			if f.Scheduler == "" || pod.Node.Added {
				f.Severity = finding.Note
			}
			break
		}
	}
	return f, true
}

// crowdingFaults finds the replicas that run all in one place, or most on one node,
// although other nodes are open to them.
func (a *Analysis) crowdingFaults(quorums []Fault) (faults []Fault) {
	for _, run := range a.sim.States {
		together := slices.ContainsFunc(run.Pod.Terms, func(t *cluster.Term) bool { return t.Required && !t.Anti })
		if !run.Controller.Scales() || run.Running() < 2 || together ||
			slices.ContainsFunc(quorums, func(f Fault) bool { return f.Workload == run.Workload }) {
			continue
		}
		placement := run.Placement()
		hosts := a.Hosts(run.Workload)
		pods := func(n *cluster.Node) int { return placement[a.sim.Scheduler.Node(n.Name)] }
		home := slices.MaxFunc(hosts, func(a, b *cluster.Node) int { return pods(a) - pods(b) })
		f := fault(Unspread, run.Workload, scenario.FailNode, Cause{Reason: OneDomain, Key: corev1.LabelHostname})
		f.Event.Target, f.Size, f.Desired = home.Name, pods(home), run.Running()
		elsewhere := func(n *scheduler.Node) bool { return placement[n] == 0 }
		switch {
		case len(hosts) == 1:
		case home.Zone() != "" && !slices.ContainsFunc(hosts, func(n *cluster.Node) bool { return n.Zone() != home.Zone() }) && len(a.cluster.Zones()) > 1:
			f.Event, f.Size, f.Cause().Key = scenario.Event{
				Kind:   scenario.FailZone,
				Target: home.Zone(),
			}, f.Desired, corev1.LabelTopologyZone
			elsewhere = func(n *scheduler.Node) bool { return n.Zone() != home.Zone() && n.Zone() != "" }
		case f.Size > 1 && 2*f.Size >= f.Desired:
			f.Severity = finding.Note
		default:
			continue
		}
		if slices.ContainsFunc(a.sim.Scheduler.View(run.PodInfo()).Eligibility().Nodes, func(n *scheduler.Node) bool {
			count, _ := n.Allocatable.Holds(&run.Pod.Requests)
			return count > 0 && elsewhere(n)
		}) {
			faults = append(faults, f)
		}
	}
	return faults
}
