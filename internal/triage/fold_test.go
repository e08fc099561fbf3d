package triage

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

func TestFoldJoinsOnlyWhatIsTheSame(t *testing.T) {
	found := func(unit, scenario string, line int) finding.Finding {
		return finding.Finding{
			Rule: "r", Unit: unit, Scenario: scenario, Object: finding.Object{Name: "web"},
			Location: source.Location{Path: "base.yaml", Line: line},
		}
	}
	folded := found("dev", "drain=n1", 3)
	folded.Units = []string{"dev", "prod"}
	folded.Targets = []string{"n1", "n2"}
	want := []finding.Finding{folded, found("prod", "rollout", 3), found("qa", "drain=n1", 10)}

	given := []finding.Finding{
		found("qa", "drain=n1", 10),
		found("prod", "drain=n2", 3),
		found("prod", "rollout", 3),
		found("dev", "drain=n1", 3),
	}
	for range 2 {
		if diff := cmp.Diff(want, FoldUnits(slices.Clone(given))); diff != "" {
			t.Error(diff)
		}
		slices.Reverse(given)
	}
}
