package rules

import (
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

var immutableField = rule{
	id:         "immutable-field",
	summary:    "The change edits a field that cannot be updated.",
	severities: errorOrWarning,
	explanation: `
		Some fields are fixed once an object exists: a workload's selector, a StatefulSet's claim templates, a Job's template,
		the value of a PriorityClass, the class of a claim. The manifest is valid, and installs well on an empty cluster, but
		the API server refuses the whole update. A chart that puts its version into such a field does this with every release.

		The rule needs '--base'. It is quiet for hooks, and where Flux or Argo CD is told to force the update. For a Job with
		'ttlSecondsAfterFinished', which may be gone by then, it is a warning.`,
	example: example{
		base:      documents(class("high", "value: 1000")),
		documents: documents(class("high", "value: 2000 #-\nvalue: 1000 #+")),
	},
	check: func(p *pass) {
		if p.overBase == nil {
			return
		}
		for _, refused := range p.overBase.Change.Refused {
			object := refused.Object
			d := draft{
				severity: certainty(
					!refused.MayBeGone,
				),
				scenario: string(scenario.Change),
				at:       fieldRef{object, refused.Field, "differs from the base"},
				message: fmt.Sprintf(
					"the API server will refuse this change to %s, which stays as it is: %s cannot be updated",
					object.Ref,
					refused.Field,
				),
				remedy: "undo it, or " + replacing(object.Ref),
			}
			if refused.MayBeGone {
				d.message += ", unless the old Job has finished and been deleted"
			}
			p.report(d)
		}
	},
}

// replacing says how to get an object with other fixed fields.
func replacing(ref finding.Object) string {
	kubectl := "kubectl delete " + strings.ToLower(ref.Kind) + " " + ref.Name
	if ref.Namespace != "" {
		kubectl += " -n " + ref.Namespace
	}
	switch ref.Kind {
	case "StatefulSet":
		return "first run " + kubectl + " --cascade=orphan, which keeps its pods and claims; a claim that exists must be resized by itself"
	case "Deployment", "DaemonSet", "ReplicaSet":
		return "give it a new name, so that the new pods start beside the old ones; deleting it first takes its pods down"
	case "PersistentVolumeClaim":
		return "make a claim of a new name, and copy the data"
	case "Job", "Pod":
		return "give it a new name, or first run " + kubectl
	}
	return "give it a new name, or first run " + kubectl + ", which leaves the pods that use it alone"
}
