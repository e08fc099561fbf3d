package capacity

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// These limit the pods that are simulated, to keep a large unit on a large cluster within a minute.
const (
	headroomPodsInAll = 400_000
	minHeadroomPods   = 200
	maxHeadroomPods   = 20_000
)

// headrooms scales each workload by itself, on the applied cluster and without
// preempting anything, until a pod does not run.
func headrooms(c *cluster.Cluster) []outcome.Headroom {
	sim := scenario.Apply(c, scheduler.Options{})
	share := headroomPodsInAll / max(len(c.Workloads), 1)
	maxPods := min(max(share, minHeadroomPods), maxHeadroomPods)
	answers := []outcome.Headroom{}
	for _, state := range sim.States {
		hasNoReplicas := state.Controller == cluster.DaemonSet || state.Controller == cluster.BarePod
		if hasNoReplicas || state.NotSimulated != "" {
			continue
		}
		answer := outcome.Headroom{Object: state.Ref, Part: state.Part, Unit: c.Unit, Replicas: state.Replicas}
		if state.PodInfo() != nil {
			answer.Nodes = len(sim.Scheduler.View(state.PodInfo()).Eligibility().Nodes)
		}
		if refusal := state.Refusal(); refusal != nil {
			answer.Limit = "admission"
			answer.Message = refusal.Reason
		} else if mayUseUnknownNodes(sim, state) {
			answer.MaxReplicas = state.Running()
			answer.Limit = "a pool of unknown size"
		} else {
			sim.WhatIf(func() { findLimit(sim, state, maxPods, &answer) })
		}
		answers = append(answers, answer)
	}
	slices.SortStableFunc(answers, func(a, b outcome.Headroom) int { return cluster.CompareRefs(a.Object, b.Object) })
	return answers
}

func mayUseUnknownNodes(sim *scenario.Simulation, state *scenario.WorkloadState) bool {
	return slices.ContainsFunc(sim.Cluster.Pools, func(pool *cluster.Pool) bool {
		return pool.SizeIsUnknown && sim.Scheduler.View(state.PodInfo()).AllowsTemplate(pool.TemplateNodes[0])
	})
}

// findLimit simulates up to maxPods more pods. Beyond that it adds up the room that is left, if it can.
func findLimit(sim *scenario.Simulation, state *scenario.WorkloadState, maxPods int, answer *outcome.Headroom) {
	left, isExact := roomLeft(sim, state)
	isTooManyToSimulate := isExact && left.pods > maxPods && !sim.LacksPods(state)
	if isTooManyToSimulate {
		answer.MaxReplicas = state.Running() + left.pods
		answer.Limit = string(left.scarcest)
		return
	}
	scaleWhileAllRun(sim, state, state.Running()+maxPods)
	answer.MaxReplicas = state.Running()
	if pod := state.OldestPending(); pod != nil {
		answer.Limit = analysis.Diagnose(sim, pod).Constraint()
		answer.Message = sim.SchedulerMessage(state)
		return
	}
	if charge, reason := sim.OverQuota(state); charge != nil {
		answer.Limit = "quota on " + string(charge.Limit.Name)
		answer.Message = reason
		return
	}
	left, isExact = roomLeft(sim, state)
	if isExact {
		answer.MaxReplicas += left.pods
		answer.Limit = string(left.scarcest)
		return
	}
	answer.AtLeast = true
	answer.Limit = "none found"
}

// scaleWhileAllRun grows in doubling steps, which leaves few pods Pending at the end.
func scaleWhileAllRun(sim *scenario.Simulation, state *scenario.WorkloadState, limit int) {
	sim.ForbidPreemption()
	for step := 1; sim.Health(state).Missing() == 0 && state.Running() < limit; step *= 2 {
		sim.Scale(state, min(state.Running()+step, limit))
	}
}

// room is how many more pods the nodes hold, and the resource that runs out on most of them.
type room struct {
	pods     int
	scarcest corev1.ResourceName
}

// roomLeft adds up what the nodes still hold, if that sum is exact.
func roomLeft(sim *scenario.Simulation, state *scenario.WorkloadState) (left room, isExact bool) {
	sample := anyPod(state)
	if sample == nil || len(sample.Mounts) > 0 {
		return room{}, false
	}
	canAddNodes := len(sim.Scheduler.View(state.PodInfo()).Eligibility().Templates) > 0
	if canAddNodes || isLimitedByMoreThanResources(state.Pod) {
		return room{}, false
	}
	shortages := resources.Shortages{Scarcest: corev1.ResourcePods}
	for _, o := range sim.Scheduler.Diagnose(&sample.Pod).Nodes {
		otherReasons := o.Reasons &^ scheduler.NoRoom
		if otherReasons != 0 {
			continue
		}
		free := o.Node.Allocatable.Clone()
		free.Add(&o.Node.Used, -1)
		count, resource := free.Holds(&state.Pod.Requests)
		left.pods += int(count)
		shortages.Note(resource)
	}
	left.scarcest = shortages.Scarcest
	return left, true
}

func anyPod(state *scenario.WorkloadState) *scenario.Pod {
	for pod := range state.Pods() {
		return pod
	}
	return nil
}

func isLimitedByMoreThanResources(pod *cluster.Pod) bool {
	hasPortOrQuota := len(pod.Ports) > 0 || len(pod.Charges)+len(pod.ClaimCharges) > 0
	hasHardSpread := slices.ContainsFunc(pod.Spreads, (*podspec.Spread).Hard)
	hasRequiredAffinity := slices.ContainsFunc(pod.Terms, func(t *podspec.Term) bool { return t.Required })
	dependsOnOtherPods := hasHardSpread || hasRequiredAffinity
	return pod.Profile != nil || hasPortOrQuota || dependsOnOtherPods || !pod.Devices.IsEmpty()
}
