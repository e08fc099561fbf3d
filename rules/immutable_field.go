package rules

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
)

var immutableField = rule{
	id:         "immutable-field",
	summary:    "The change edits a field that cannot be updated.",
	severities: errorOrWarning,
	explanation: `
		Some fields are immutable once an object exists: a workload's selector, a StatefulSet's volume claim
		templates, a Job's template and completions, most of a Pod or a claim, a volume's source and node affinity,
		and the value of a PriorityClass. Others change in one direction only: a Pod may gain a toleration but not
		lose one, and a claim may grow only once it is bound, and if its StorageClass allows expansion. The manifest
		is valid and installs on an empty cluster, but the API server refuses the whole update. A chart that puts its
		version into such a field fails on every release.

		The rule needs '--base', and follows the Kubernetes version. It takes the update to be a patch, as
		'kubectl apply' sends it, and compares the objects with their defaults, so writing one out is no change. It
		does not report hooks, objects that a hook deletes before the upgrade, or objects that Flux or Argo CD is
		configured to recreate or to leave alone.

		Two refusals come from how an object is applied. Under server-side apply, a Deployment cannot switch to
		'Recreate'; for a chart that is a warning, since only Helm 4 applies it so. And a Job or a claim that Argo CD replaces without force loses a field that the API server filled
		in, so that every sync of it fails; this warning needs no base.

		It is a warning where something that cannot be seen would let the update through, and the message says what:
		a Job with 'ttlSecondsAfterFinished', for one, may have been deleted by then. A placeholder matters only if
		some value of it would undo every difference. The update is then listed under "Not checked", as is a claim
		that grows in a class which is not known.`,
	example: example{
		base:      documents{priorityClass("high", "value: 1000")},
		documents: documents{priorityClass("high", "value: 2000 #-\nvalue: 1000 #+")},
	},
	check: checkImmutableFields,
}

func checkImmutableFields(p *pass) {
	for _, object := range p.Objects {
		if lost := validate.LostOnReplace(object); lost != "" {
			p.report(replacedDraft(object, lost))
		}
	}
	if p.overBase == nil {
		return
	}
	for _, update := range p.overBase.Change.Undecided {
		p.holdBack(update.Object, update.Reason)
	}
	for _, refused := range p.overBase.Change.Refused {
		object := refused.Object
		message := fmt.Sprintf("the API server will refuse this change to %s: %s %s",
			object.Ref, refused.Field, refused.Problem)
		if refused.Unless != "" {
			message += ", unless " + refused.Unless
		}
		p.report(draft{
			severity: errorIf(refused.Unless == ""),
			scenario: string(scenario.Change),
			at:       inObject(object, refused.Field, "differs from the base"),
			message:  message,
			remedy:   cmp.Or(refused.Remedy, "revert the change, or "+howToReplace(object.Ref)),
		})
	}
}

func replacedDraft(object *manifest.Object, lost string) draft {
	const syncOptions = "argocd.argoproj.io/sync-options"
	d := draft{
		severity: finding.Warning,
		at:       inObject(object, source.Field{"metadata", "annotations", syncOptions}, ""),
		message: fmt.Sprintf("once %s exists, the API server refuses each sync of it: "+
			"Argo CD replaces it without force, which removes the immutable %s", object.Ref, lost),
		remedy: "set " + syncOptions + ": Replace=true,Force=true on it, or make it a hook",
	}
	if object.Ref.Kind != "Job" {
		d.remedy = "set " + syncOptions + ": Replace=false on it"
	}
	return d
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
	case "PersistentVolume":
		return "create a volume with a new name; a claim that is bound stays with the old one"
	case "Job", "Pod":
		return "give it a new name, or first run " + command
	}
	return "give it a new name, or first run " + command + ", which does not affect the pods that use it"
}
