package capacity

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// The pods that are simulated for all of a unit's workloads together, and the
// fewest for one. They keep a large unit on a large cluster within a minute.
const (
	headroomEffort = 400_000
	leastEffort    = 200
	mostEffort     = 20_000
)

// headrooms scales each workload by itself, on the applied cluster and without
// preempting anything, until a pod does not run.
func headrooms(c *cluster.Cluster) []outcome.Headroom {
	sim := scenario.Apply(c, scheduler.Options{})
	effort := min(max(headroomEffort/max(len(c.Workloads), 1), leastEffort), mostEffort)
	answers := []outcome.Headroom{}
	for _, run := range sim.States {
		if run.Controller == cluster.DaemonSet || run.Controller == cluster.BarePod || run.NotSimulated != "" {
			continue
		}
		answer := outcome.Headroom{Object: run.Ref, Part: run.Part, Unit: c.Unit, Replicas: run.Replicas}
		if refusal := run.Refusal(); refusal != nil {
			answer.Limit = "admission"
			answer.Message = refusal.Reason
		} else {
			sim.WhatIf(func() { scaleOut(sim, run, effort, &answer) })
		}
		answers = append(answers, answer)
	}
	slices.SortStableFunc(answers, func(a, b outcome.Headroom) int { return cluster.CompareRefs(a.Object, b.Object) })
	return answers
}

func scaleOut(sim *scenario.Simulation, run *scenario.WorkloadState, effort int, answer *outcome.Headroom) {
	if more, resource, exact := roomLeft(sim, run); exact && more > effort && !sim.LacksPods(run) {
		answer.MaxReplicas = run.Running() + more
		answer.Limit = string(resource)
		return
	}
	// Growing in steps leaves few pods Pending at the end.
	for step, limit := 1, run.Running()+effort; run.Running() == sim.Desired(run) && run.Running() < limit; step *= 2 {
		sim.ForbidPreemption()
		sim.Scale(run, min(run.Running()+step, limit))
	}
	answer.MaxReplicas = run.Running()
	if pod := run.OldestPending(); pod != nil {
		answer.Limit, answer.Message = analysis.Diagnose(sim, pod).Constraint(), sim.Message(run)
		return
	}
	if charge, reason := sim.OverQuota(run); charge != nil {
		answer.Limit = "quota on " + string(charge.Limit.Name)
		answer.Message = reason
		return
	}
	if more, resource, exact := roomLeft(sim, run); exact {
		answer.MaxReplicas = answer.MaxReplicas + more
		answer.Limit = string(resource)
		return
	}
	answer.AtLeast = true
	answer.Limit = "none found"
}

// roomLeft adds up what the nodes still hold. That is exact only for pods
// whose number nothing but resources limits.
func roomLeft(sim *scenario.Simulation, run *scenario.WorkloadState) (int, corev1.ResourceName, bool) {
	pod := run.Pod
	var sample *scenario.Pod
	for sample = range run.Pods() {
		break
	}
	if sample == nil || pod.Profile != nil ||
		len(sample.Mounts)+len(pod.Ports)+len(pod.Charges)+len(sim.Cluster.TemplateNodes()) > 0 ||
		slices.ContainsFunc(pod.Spreads, (*cluster.Spread).Hard) ||
		slices.ContainsFunc(pod.Terms, func(t *cluster.Term) bool { return t.Required }) {
		return 0, "", false
	}
	total := 0
	shortages := cluster.Shortages{Scarcest: corev1.ResourcePods}
	for _, o := range sim.Scheduler.Diagnose(&sample.Pod).Nodes {
		if o.Reasons&^scheduler.NoRoom == 0 {
			free := o.Node.Allocatable.Clone()
			free.Add(&o.Node.Used, -1)
			count, name := free.Holds(&pod.Requests)
			total += int(count)
			shortages.Note(name)
		}
	}
	return total, shortages.Scarcest, true
}
