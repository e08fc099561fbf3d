package rules

import (
	"github.com/schedlint/schedlint/internal/manifest"
)

var fieldTooNew = rule{
	id:         "field-too-new",
	summary:    "The selected Kubernetes version does not support a field or value yet.",
	severities: errorOrWarning,
	explanation: `
		A version that does not know a field refuses the object, which is an error. A version that knows the field but
		has its feature gate off silently drops it, which is a warning; the simulation then drops it too.

		The version comes from '--kube-version', the config or the inventory, in that order. If none of them sets it,
		1.34 is assumed, and anything that another version would accept is a warning. 'featureGates' turns features on
		or off.`,
	example: example{
		kubeVersion: "1.33",
		documents: documents{app{
			pod:       "resources: {requests: {cpu: 500m}} #-",
			container: "resources: {requests: {cpu: 500m}} #+",
		}},
	},
	check: func(p *pass) { p.reportValidation(manifest.TooNew) },
}
