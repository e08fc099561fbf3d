package rules

import (
	"github.com/schedlint/schedlint/internal/manifest"
)

var fieldTooNew = rule{
	id:         "field-too-new",
	summary:    "The selected Kubernetes release does not have a field or value yet.",
	severities: errorOrWarning,
	explanation: `
		A release that does not know a field refuses the object, which is an error. One that knows it but has its feature
		switched off drops it without a word, which is a warning; the simulation then drops it too.

		The release is that of '--kube-version', else the config's, else the inventory's. If none states one, 1.34 is
		assumed, and what another release would accept is a warning. 'featureGates' switches features on or off.`,
	example: example{
		kubeVersion: "1.33",
		documents: documents{app{
			pod:       "resources: {requests: {cpu: 500m}} #-",
			container: "resources: {requests: {cpu: 500m}} #+",
		}},
	},
	check: func(p *pass) { p.reportValidation(manifest.TooNew) },
}
