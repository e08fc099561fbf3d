package fix

import (
	"slices"
	"testing"

	"github.com/schedlint/schedlint/internal/finding"
)

func TestSideEffects(t *testing.T) {
	one := func(severity finding.Severity, scenario string) []finding.Finding {
		return []finding.Finding{
			{Rule: "r", Severity: severity, Scenario: scenario, Message: "said", Object: finding.Object{Name: "web"}},
		}
	}
	tests := []struct {
		name          string
		before, after []finding.Finding
		warnings      []string
		harmful       bool
	}{
		{"new error", nil, one(finding.Error, "drain=n1"), nil, true},
		{"new warning at admission", nil, one(finding.Warning, "admission"), nil, true},
		{"new warning at apply", nil, one(finding.Warning, "apply"), nil, true},
		{"new warning at rollout", nil, one(finding.Warning, "rollout"), nil, true},
		{"new warning in an outage", nil, one(finding.Warning, "fail-zone=a"), []string{"said"}, false},
		{"new note", nil, one(finding.Note, "apply"), nil, false},
		{"old error", one(finding.Error, "apply"), one(finding.Error, "apply"), nil, false},
		{"old warning on another node", one(finding.Warning, "drain=n1"), one(finding.Warning, "drain=n2"), nil, false},
		{"error became a warning", one(finding.Error, "apply"), one(finding.Warning, "apply"), nil, false},
		{"warning became an error", one(finding.Warning, "apply"), one(finding.Error, "apply"), nil, true},
		{"note became a warning", one(finding.Note, "apply"), one(finding.Warning, "apply"), nil, true},
		{
			"second error of a kind",
			one(finding.Error, "apply"),
			slices.Repeat(one(finding.Error, "apply"), 2),
			nil,
			true,
		},
	}
	for _, test := range tests {
		if warnings, harmful := sideEffects(
			test.before,
			test.after,
		); harmful != test.harmful ||
			!slices.Equal(warnings, test.warnings) {
			t.Errorf("%s: warnings %v, harmful %v", test.name, warnings, harmful)
		}
	}
}
