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
		field instead, and the constraint that it was meant to set silently never applies.

		Helm 3 is such a tool, and Helm 4 is not, so in a chart it is a warning. The field is dropped in the simulation too.

		A field that is close to no known one may come from a Kubernetes newer than schedlint knows, so it is only a warning.`,
	example: example{documents: documents{app{pod: `
nodeSelecter: {disk: ssd} #-
nodeSelector: {disk: ssd} #+`}}},
	check: func(p *pass) { p.reportValidation(manifest.UnknownField) },
}
