package lenient

import (
	"slices"

	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// harmless is the value that a field gets if it is open, or something below it is.
type harmless struct {
	// field starts at the pod's spec or the workload's. A * stands for any step.
	field string
	// value is YAML. If it is empty, the field is removed.
	value string
}

var harmlessInPod = []harmless{
	{field: "containers.*.resources.requests.*", value: "0"},
	{field: "containers.*.resources.limits.*"},
	{field: "containers.*.ports.*.hostPort"},
	{field: "initContainers.*.resources.requests.*", value: "0"},
	{field: "initContainers.*.resources.limits.*"},
	{field: "initContainers.*.ports.*.hostPort"},
	{field: "resources"},
	{field: "tolerations", value: "[{operator: Exists}]"},
	{field: "nodeSelector.*"},
	{field: "affinity.*.requiredDuringSchedulingIgnoredDuringExecution"},
	{field: "topologySpreadConstraints"},
	{field: "hostNetwork"},
	{field: "nodeName"},
	{field: "priority"},
	{field: "priorityClassName"},
	{field: "runtimeClassName"},
	{field: "schedulerName"},
	{field: "volumes.*.persistentVolumeClaim.claimName", value: "not-known"},
	{field: "volumes.*.ephemeral.volumeClaimTemplate.spec.storageClassName", value: "not-known"},
}

var harmlessInWorkload = []harmless{
	{field: "replicas"},
	{field: "parallelism"},
	{field: "jobTemplate.spec.parallelism"},
	{field: "strategy", value: "{type: Recreate}"},
	{field: "volumeClaimTemplates.*.spec.storageClassName", value: "not-known"},
	{field: "volumeClaimTemplates.*.spec.accessModes", value: "[ReadWriteMany]"},
}

var harmlessInQuota = []harmless{{field: "hard.*"}}

// harmlessEdits gives each open field its harmless value. It fails if that of a field which matters is not known.
func harmlessEdits(object *manifest.Object, open []source.Field) (edits []finding.Edit, found bool) {
	for _, field := range lists.Filter(open, isSetting) {
		ofField := editsFor(object, field)
		if len(ofField) == 0 && mayDoHarm(object, field) {
			return nil, false
		}
		for _, edit := range ofField {
			isRepeated := func(other finding.Edit) bool { return slices.Equal(other.Field, edit.Field) }
			if !slices.ContainsFunc(edits, isRepeated) && changes(object, edit) {
				edits = append(edits, edit)
			}
		}
	}
	return edits, true
}

// mayDoHarm is for a field that no table has. The tables are complete for the built-in workloads.
func mayDoHarm(object *manifest.Object, field source.Field) bool {
	switch object.Value.(type) {
	case *manifest.CustomWorkload, *schedulingv1.PriorityClass:
		return object.AffectsScheduling(object.Node(), field)
	}
	return !object.MakesPods()
}

func editsFor(object *manifest.Object, open source.Field) (edits []finding.Edit) {
	add := func(rows []harmless, below source.Field) {
		for _, row := range rows {
			if edit, applies := row.editFor(open, below); applies {
				edits = append(edits, edit)
			}
		}
	}
	for _, fields := range fieldsOfPods(object) {
		if inPod, isInPod := fields.FromPodSpec(open); isInPod {
			add(harmlessInPod, inPod)
		}
		if slices.Equal(open, fields.Replicas) {
			edits = append(edits, finding.Edit{Operation: finding.Remove, Field: open})
		}
	}

	switch {
	case open[0] != "spec":
	case object.Ref.Kind == "ResourceQuota":
		add(harmlessInQuota, open[1:])
	case podSpecOf(object) != nil:
		add(harmlessInWorkload, open[1:])
	}
	return edits
}

// editFor is given an open field, and that same field from where the row's starts.
func (h harmless) editFor(open, below source.Field) (edit finding.Edit, applies bool) {
	pattern := source.Dotted(h.field)
	shared := below[:min(len(below), len(pattern))]
	excess := len(below) - len(shared)
	matches := func(wanted, step string) bool { return wanted == "*" || wanted == step }
	if excess >= len(open) || !slices.EqualFunc(pattern, shared, matches) {
		return finding.Edit{}, false
	}

	field := open[:len(open)-excess]
	if h.value == "" {
		return finding.Edit{Operation: finding.Remove, Field: field}, true
	}
	return finding.Edit{Operation: finding.Set, Field: field, Value: h.value}, true
}

func changes(object *manifest.Object, edit finding.Edit) bool {
	return edit.Operation == finding.Set || source.Has(object.Node(), edit.Field...)
}
