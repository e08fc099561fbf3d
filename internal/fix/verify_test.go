package fix

import (
	"slices"
	"testing"

	"github.com/schedlint/schedlint/internal/finding"
)

func TestSideEffects(t *testing.T) {
	inScenario := func(severity finding.Severity) func(string) []finding.Finding {
		return func(scenario string) []finding.Finding {
			web := finding.Object{Name: "web"}
			return []finding.Finding{{Rule: "r", Severity: severity, Scenario: scenario, Message: "said", Object: web}}
		}
	}
	errorAt := inScenario(finding.Error)
	warningAt := inScenario(finding.Warning)
	noteAt := inScenario(finding.Note)
	tests := []struct {
		name          string
		before, after []finding.Finding
		warnings      []string
		harmful       bool
	}{
		{"new error", nil, errorAt("drain=n1"), nil, true},
		{"new warning at admission", nil, warningAt("admission"), nil, true},
		{"new warning at apply", nil, warningAt("apply"), nil, true},
		{"new warning at rollout", nil, warningAt("rollout"), nil, true},
		{"new warning in an outage", nil, warningAt("fail-zone=a"), []string{"said"}, false},
		{"new note", nil, noteAt("apply"), nil, false},
		{"old error", errorAt("apply"), errorAt("apply"), nil, false},
		{"old warning on another node", warningAt("drain=n1"), warningAt("drain=n2"), nil, false},
		{"error became a warning", errorAt("apply"), warningAt("apply"), nil, false},
		{"warning became an error", warningAt("apply"), errorAt("apply"), nil, true},
		{"note became a warning", noteAt("apply"), warningAt("apply"), nil, true},
		{"second error of a kind", errorAt("apply"), slices.Repeat(errorAt("apply"), 2), nil, true},
	}
	for _, test := range tests {
		warnings, harmful := sideEffects(test.before, test.after)
		if harmful != test.harmful || !slices.Equal(warnings, test.warnings) {
			t.Errorf("%s: warnings %v, harmful %v", test.name, warnings, harmful)
		}
	}
}
