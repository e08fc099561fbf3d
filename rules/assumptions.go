package rules

import (
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/assumption"
	"github.com/schedlint/schedlint/internal/source"
)

// addAssumptions does for the checks of manifests what the analysis does for its faults: an error
// stays one only if its check also raises it in each alternative model. No other rule runs again.
func addAssumptions(findings []finding.Finding, models *assumption.Models, options Options) {
	raising := map[string]bool{}
	for _, f := range findings {
		raising[f.Rule] = raising[f.Rule] || f.Severity == finding.Error
	}
	errors := map[*assumption.Alternative]map[finding.Identity]bool{}
	for i := range findings {
		f := &findings[i]
		assume(f, models.AssumptionOf(claimOf(f), func(other *assumption.Alternative) bool {
			if errors[other] == nil {
				errors[other] = errorsIn(other.Model(), raising, options)
			}
			identity := f.Identity()
			identity.Object = other.Counterpart(identity.Object)
			return errors[other][identity]
		}))
	}
}

func errorsIn(model assumption.Model, rules map[string]bool, options Options) map[finding.Identity]bool {
	errors := map[finding.Identity]bool{}
	for _, p := range newPasses(model, analysis.ErrorsOf(model), options) {
		if !rules[p.rule.id] {
			continue
		}
		for _, f := range p.checkManifests() {
			if f.Severity == finding.Error {
				errors[f.Identity()] = true
			}
		}
	}
	return errors
}

func claimOf(f *finding.Finding) assumption.Claim {
	claim := assumption.Claim{
		Subject:     f.Object,
		Field:       source.ParseField(f.Field),
		IsCertain:   f.Severity == finding.Error,
		IsAboutPods: f.Scheduler != "" || f.Scenario == admissionScenario,
	}
	for _, related := range f.Related {
		claim.Others = append(claim.Others, related.Object)
	}
	return claim
}

// assume notes on a finding what it rests on, if anything.
func assume(f *finding.Finding, rests assumption.Assumption) {
	if rests.IsOfVersion {
		// One line of a shared file may draw the same finding for many objects.
		f.SharedCause = "objects have a field from this line that is a fault in Kubernetes " + kube.Default.String()
	}
	if rests.Text != "" {
		finding.Assume(f, rests.Text)
	}
}
