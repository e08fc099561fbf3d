package differential_test

import (
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/testing/differential"
)

const web = "Deployment/default/web"

func TestDifference(t *testing.T) {
	const message = "0/2 nodes are available: 2 Insufficient nvidia.com/gpu."
	otherMessage := strings.Replace(message, "gpu", "mig", 1)
	recorded := differential.Outcome{
		Workloads: map[string]differential.Pods{web: {
			Running:  2,
			Pending:  1,
			Nodes:    map[string]int{"n1": 2},
			Messages: []string{message + " preemption: not eligible."},
		}},
		Preempted: map[string]int{web: 2},
		Stalled:   []string{web},
		Undrained: []string{},
	}
	for name, test := range map[string]struct {
		change func(*outcome.Workload)
		want   string
	}{
		"the same":        {func(*outcome.Workload) {}, ""},
		"fewer victims":   {func(w *outcome.Workload) { w.Preempted = 1 }, ""},
		"more victims":    {func(w *outcome.Workload) { w.Preempted = 3 }, "preempted: "},
		"no victims":      {func(w *outcome.Workload) { w.Preempted = 0 }, "preempted: "},
		"another name":    {func(w *outcome.Workload) { w.Name = "api" }, web + " is missing"},
		"more running":    {func(w *outcome.Workload) { w.Running = 3 }, web + " running: real 2; simulated 3"},
		"none pending":    {func(w *outcome.Workload) { w.Pending = 0 }, web + " pending: "},
		"other nodes":     {func(w *outcome.Workload) { w.Nodes = map[string]int{"n2": 2} }, web + " nodes: "},
		"another message": {func(w *outcome.Workload) { w.Message = otherMessage }, web + " message: "},
		"not stalled":     {func(w *outcome.Workload) { w.Stalled = false }, "stalled: "},
		"undrained":       {func(w *outcome.Workload) { w.Undrained = true }, "undrained: "},
	} {
		t.Run(name, func(t *testing.T) {
			simulated := outcome.Workload{
				Object:    finding.Object{Kind: "Deployment", Namespace: "default", Name: "web"},
				Running:   2,
				Pending:   1,
				Nodes:     map[string]int{"n1": 2},
				Message:   message,
				Preempted: 2,
				Stalled:   true,
			}
			test.change(&simulated)
			got := recorded.Difference(outcome.Cluster{Workloads: []outcome.Workload{simulated}})
			isUnexpected := test.want == "" && got != ""
			if isUnexpected || !strings.HasPrefix(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
