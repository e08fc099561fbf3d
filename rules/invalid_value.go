package rules

import (
	"github.com/schedlint/schedlint/internal/manifest"
)

var invalidValue = rule{
	id:         "invalid-value",
	summary:    "A value has the wrong type, or fails the API server's validation.",
	severities: errorOrWarning,
	explanation: `
		The API server checks types, quantities, selectors, affinities, spread constraints, tolerations, ports and
		update strategies before it stores an object, and refuses the whole object for one bad value.

		A spread constraint has no default for 'whenUnsatisfiable', so the field is required. A few checks apply only
		to pods, so the workload is accepted but then creates nothing. A value that is accepted but has no effect is a
		warning.`,
	example: example{documents: documents{app{container: `
resources: {requests: {memory: 512MB}} #-
resources: {requests: {memory: 512Mi}} #+`}}},
	check: func(p *pass) { p.reportValidation(manifest.InvalidValue) },
}
