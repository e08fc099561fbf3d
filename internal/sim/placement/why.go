package placement

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// explain answers --why for each workload that the pattern matches.
func explain(s *scenario.Simulation, pattern string) (explained []outcome.Why) {
	for _, state := range s.States {
		if matches(pattern, state.Ref) {
			explained = append(explained, explainWorkload(s, state))
		}
	}
	return explained
}

func matches(pattern string, ref finding.Object) bool {
	forms := []string{
		ref.Name,
		ref.Kind + "/" + ref.Name,
		ref.Namespace + "/" + ref.Name,
		ref.Kind + "/" + ref.Namespace + "/" + ref.Name,
	}
	return slices.ContainsFunc(forms, func(form string) bool { return strings.EqualFold(form, pattern) })
}

func explainWorkload(s *scenario.Simulation, state *scenario.WorkloadState) outcome.Why {
	about := func(pod *scenario.Pod, which string) outcome.Why {
		return outcome.Why{Workload: state.Ref, Pod: which, Nodes: s.Scheduler.Verdicts(&pod.Pod)}
	}
	if pod := state.OldestPending(); pod != nil {
		return about(pod, "the oldest Pending pod")
	}
	if pod := lastStarted(state); pod != nil {
		return about(pod, "the last pod placed, on "+pod.Node.Name+", if it were placed again now")
	}
	return outcome.Why{Workload: state.Ref, Pod: "no pod, as none exists", Nodes: []outcome.NodeVerdict{}}
}

func lastStarted(state *scenario.WorkloadState) (last *scenario.Pod) {
	for pod := range state.Pods() {
		if last == nil || pod.Started > last.Started {
			last = pod
		}
	}
	return last
}
