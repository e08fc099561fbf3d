package placement

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// health adds the quorum to what the simulation says of one workload.
func (d *describer) health(s *scenario.Simulation, state *scenario.WorkloadState) outcome.Health {
	if state.Existing {
		return existingHealth(s, state)
	}
	health := s.Health(state)
	health.QuorumLost = s.LostMajority(d.quorums[state.Workload])
	return health
}

// workloads lists them by namespace, kind and name.
func (d *describer) workloads(s *scenario.Simulation, states []*scenario.WorkloadState) []outcome.Workload {
	workloads := make([]outcome.Workload, 0, len(states))
	for _, state := range states {
		workloads = append(workloads, d.workload(s, state))
	}
	slices.SortStableFunc(workloads, byRef)
	return workloads
}

func byRef(a, b outcome.Workload) int { return cluster.CompareRefs(a.Object, b.Object) }

// newWorkload fills in what no scenario changes.
func newWorkload(s *scenario.Simulation, ref finding.Object, pod *cluster.Pod) outcome.Workload {
	return outcome.Workload{
		Object:            ref,
		Unit:              s.Cluster.Unit,
		Nodes:             map[string]int{},
		Priority:          pod.Priority,
		PriorityClass:     priorityClassOf(pod),
		MilliCPU:          pod.Requests.CPU,
		MemoryBytes:       pod.Requests.Memory,
		DeviceClasses:     pod.Devices.Classes(),
		ExtendedResources: extendedRequests(pod),
	}
}

func extendedRequests(pod *cluster.Pod) (requests map[string]int64) {
	for _, request := range pod.Requests.Others {
		if request.Value > 0 && kube.IsExtendedResource(request.Name) {
			if requests == nil {
				requests = map[string]int64{}
			}
			requests[string(request.Name)] = request.Value
		}
	}
	return requests
}

func (d *describer) workload(s *scenario.Simulation, state *scenario.WorkloadState) outcome.Workload {
	health := d.health(s, state)
	w := newWorkload(s, state.Ref, state.Pod)
	w.Part = state.Part
	w.Existing = state.Existing
	w.IsPerNode = isPerNode(state)
	w.Gang = describeGang(state.Gang)
	w.SetHealth(health)
	w.Message = s.SchedulerMessage(state)
	w.Refused = s.WhyRefused(state)
	w.Blocked = whyBlocked(s, state, health)
	w.WhyDown = whyDown(state, health)
	if state.Refusal() == nil && !state.Existing {
		w.NotSimulated = state.NotSimulated
	}
	w.Nodes = podsByNode(state)
	if d.origin != nil {
		w.Gains = gains(w.Nodes, d.origin[keyOf(state)])
	}
	for _, loss := range state.Preempted {
		if !slices.Contains(w.PreemptedBy, loss.By.Ref) {
			w.PreemptedBy = append(w.PreemptedBy, loss.By.Ref)
		}
		if loss.Pod.Existing != nil {
			w.PreemptedPods = append(w.PreemptedPods, loss.Pod.Name())
		}
	}
	return w
}

func describeGang(gang *cluster.Gang) outcome.Gang {
	if gang == nil {
		return outcome.Gang{}
	}
	return outcome.Gang{Name: gang.Members[0].Ref.String(), Minimum: gang.Minimum, Pods: gang.Size()}
}

func whyDown(state *scenario.WorkloadState, health outcome.Health) string {
	switch {
	case health.Down() == 0:
		return ""
	case state.Controller == cluster.BarePod:
		return "nothing replaces a bare pod"
	case state.AwaitsLostNode():
		return "a pod on an unreachable node stays Terminating, and is not replaced until that Node is deleted"
	}
	return "the rest are not Ready, or were not created"
}

// whyBlocked is empty unless a drain or a rollout cannot finish.
func whyBlocked(s *scenario.Simulation, state *scenario.WorkloadState, health outcome.Health) string {
	switch {
	case health.Undrained:
		return whyUndrained(s, state.Undrained)
	case !health.Stalled:
		return ""
	case health.Refused:
		return "a new pod is refused, and maxUnavailable keeps the old pods"
	case health.Pending == 0 && state.AwaitsLostNode():
		return "it waits for a pod on an unreachable node, until that Node is deleted"
	}
	return "a pod stays Pending, and maxUnavailable keeps the old pods"
}

func whyUndrained(s *scenario.Simulation, refusal *scenario.EvictionRefusal) string {
	pod := "a pod"
	if refusal.Pod != "" {
		pod = "pod " + refusal.Pod
	}
	words := fmt.Sprintf("%s stays on node %s: %s", pod, refusal.Node.Name, refusal)
	if provider := s.Cluster.Provider; provider.Name != "" && s.HasUpgraded() {
		words += "; " + provider.Title + " " + provider.StuckUpgrade
	}
	return words
}
