package placement

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

func explain(s *scenario.Simulation, pattern string) []outcome.Why {
	var explained []outcome.Why
	for _, run := range s.States {
		if names(pattern, run.Ref) {
			explained = append(explained, explainRun(s, run))
		}
	}
	return explained
}

func names(pattern string, ref finding.Object) bool {
	forms := []string{
		ref.Name,
		ref.Kind + "/" + ref.Name,
		ref.Namespace + "/" + ref.Name,
		ref.Kind + "/" + ref.Namespace + "/" + ref.Name,
	}
	return slices.ContainsFunc(forms, func(form string) bool { return strings.EqualFold(form, pattern) })
}

func explainRun(s *scenario.Simulation, run *scenario.WorkloadState) outcome.Why {
	why := outcome.Why{Workload: run.Ref, Pod: "no pod, as none exists", Nodes: []outcome.Verdict{}}
	if pod := run.OldestPending(); pod != nil {
		why.Pod, why.Nodes = "the oldest Pending pod", s.Scheduler.Verdicts(&pod.Pod)
		return why
	}
	var last *scenario.Pod
	for pod := range run.Pods() {
		if last == nil || pod.Started > last.Started {
			last = pod
		}
	}
	if last != nil {
		why.Pod = "the last pod placed, on " + last.Node.Name + ", if it were placed again now"
		why.Nodes = s.Scheduler.Verdicts(&last.Pod)
	}
	return why
}
