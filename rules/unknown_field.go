package rules

import (
	"github.com/schedlint/schedlint/internal/manifest"
)

var unknownField = rule{
	id:          "unknown-field",
	summary:     "A field of a workload, budget, autoscaler or PriorityClass is misspelt or misplaced.",
	severities:  errorOrWarning,
	sharedCause: "fields that come from this line are not known to the API server",
	explanation: `
		kubectl refuses an object with a field that its kind does not have. Tools that validate less strictly drop the
		field instead, so the setting silently has no effect.

		Helm 3 drops the field and Helm 4 does not, so in a chart this is a warning. The simulation drops the field
		too.

		A field that resembles no known one may come from a Kubernetes version newer than schedlint knows, so it is
		only a warning.`,
	example: example{documents: documents{app{pod: `
nodeSelecter: {disk: ssd} #-
nodeSelector: {disk: ssd} #+`}}},
	check: func(p *pass) { p.reportValidation(manifest.UnknownField) },
}
