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
		Some fields are immutable once an object exists: a workload's selector, a StatefulSet's volume claim
		templates, a Job's template, the value of a PriorityClass, and the StorageClass of a claim. The manifest is
		valid and installs on an empty cluster, but the API server refuses the whole update. A chart that puts its
		version into such a field fails on every release.

		The rule needs '--base'. It does not report hooks, or objects that Flux or Argo CD is configured to recreate.
		For a Job with 'ttlSecondsAfterFinished', which may have been deleted by then, it is a warning.`,
	example: example{
		base:      documents{priorityClass("high", "value: 1000")},
		documents: documents{priorityClass("high", "value: 2000 #-\nvalue: 1000 #+")},
	},
	check: checkImmutableFields,
}

func checkImmutableFields(p *pass) {
	if p.overBase == nil {
		return
	}
	for _, refused := range p.overBase.Change.Refused {
		object := refused.Object
		message := fmt.Sprintf("the API server will refuse this change to %s: %s is immutable and cannot be updated",
			object.Ref, refused.Field)
		if refused.MayBeGone {
			message += ", unless the old Job has finished and been deleted"
		}
		p.report(draft{
			severity: errorIf(!refused.MayBeGone),
			scenario: string(scenario.Change),
			at:       inObject(object, refused.Field, "differs from the base"),
			message:  message,
			remedy:   "revert the change, or " + howToReplace(object.Ref),
		})
	}
}

// howToReplace gives the least harmful way to get an object whose immutable fields differ.
func howToReplace(ref finding.Object) string {
	command := "kubectl delete " + strings.ToLower(ref.Kind) + " " + ref.Name
	if ref.Namespace != "" {
		command += " -n " + ref.Namespace
	}
	switch ref.Kind {
	case "StatefulSet":
		return "first run " + command + " --cascade=orphan, which keeps its pods and claims; " +
			"existing claims must be resized separately"
	case "Deployment", "DaemonSet", "ReplicaSet":
		return "give it a new name, so that the new pods start alongside the old ones; " +
			"deleting it first takes its pods down"
	case "PersistentVolumeClaim":
		return "create a claim with a new name, and copy the data"
	case "Job", "Pod":
		return "give it a new name, or first run " + command
	}
	return "give it a new name, or first run " + command + ", which does not affect the pods that use it"
}
