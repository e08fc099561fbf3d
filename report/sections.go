package report

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/text"
)

// workloadSection is a heading, and what it says of each workload that it lists. The text and the page both go by these.
type workloadSection struct {
	heading  string
	tone     finding.Severity
	lists    func(outcome.Workload) bool
	describe func(outcome.Workload) (what, why string)
}

var workloadSections = []workloadSection{
	{
		heading: "Pending",
		tone:    Error,
		lists:   has(outcome.Pending),
		describe: func(w outcome.Workload) (string, string) {
			return fmt.Sprintf("%d Pending, %s", w.Pending, running(w)), w.Message
		},
	},
	{
		heading: "Down",
		tone:    Error,
		lists:   has(outcome.Down),
		describe: func(w outcome.Workload) (string, string) {
			return running(w), w.WhyDown
		},
	},
	{
		heading: "Quorum lost",
		tone:    Error,
		lists:   has(outcome.QuorumLost),
		describe: func(outcome.Workload) (string, string) {
			return "it lost its majority", ""
		},
	},
	{
		heading:  "Refused by the API server",
		tone:     Error,
		lists:    has(outcome.Refused),
		describe: func(w outcome.Workload) (string, string) { return running(w), w.Refused },
	},
	{
		heading:  "Preempted",
		tone:     Warning,
		lists:    has(outcome.Preempted),
		describe: func(w outcome.Workload) (string, string) { return preempted(w), text.Some(w.PreemptedPods, namesShown) },
	},
	{
		heading:  "Stalled",
		tone:     Error,
		lists:    has(outcome.Stalled),
		describe: func(w outcome.Workload) (string, string) { return "the rollout never finishes", w.Blocked },
	},
	{
		heading:  "Undrained",
		tone:     Error,
		lists:    has(outcome.Undrained),
		describe: func(w outcome.Workload) (string, string) { return "an eviction is never allowed", w.Blocked },
	},
	{
		heading:  "Not simulated",
		tone:     Note,
		lists:    func(w outcome.Workload) bool { return w.NotSimulated != "" },
		describe: func(w outcome.Workload) (string, string) { return w.NotSimulated, "" },
	},
}

func has(condition outcome.Condition) func(outcome.Workload) bool {
	return func(w outcome.Workload) bool { return slices.Contains(w.Health().Conditions(), condition) }
}

func running(w outcome.Workload) string { return fmt.Sprintf("%d of %d running", w.Running, w.Desired) }

func preempted(w outcome.Workload) string {
	words := text.Count(w.Preempted, "pod") + " preempted"
	if len(w.PreemptedBy) > 0 {
		words += " by " + text.Some(each(w.PreemptedBy, finding.Object.String), 3)
	}
	return words + "; " + running(w)
}
