package lenient

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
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

func harmlessEdits(workload *manifest.Object, open []source.Field) (edits []finding.Edit) {
	add := func(rows []harmless, start, field source.Field) {
		for _, row := range rows {
			edit, applies := row.editFor(start, field)
			isRepeated := func(other finding.Edit) bool { return slices.Equal(other.Field, edit.Field) }
			if applies && !slices.ContainsFunc(edits, isRepeated) && changes(workload, edit) {
				edits = append(edits, edit)
			}
		}
	}
	for _, field := range open {
		if isSetting(field) {
			add(harmlessInPod, podSpecOf(workload), field)
			add(harmlessInWorkload, source.Field{"spec"}, field)
		}
	}
	return edits
}

func (h harmless) editFor(start, open source.Field) (edit finding.Edit, applies bool) {
	pattern := start.Key(source.Dotted(h.field)...)
	field := open[:min(len(open), len(pattern))]
	if !slices.EqualFunc(pattern, field, func(wanted, step string) bool { return wanted == "*" || wanted == step }) {
		return finding.Edit{}, false
	}
	if h.value == "" {
		return finding.Edit{Operation: finding.Remove, Field: field}, true
	}
	return finding.Edit{Operation: finding.Set, Field: field, Value: h.value}, true
}

func changes(object *manifest.Object, edit finding.Edit) bool {
	return edit.Operation == finding.Set || source.Has(object.Node(), edit.Field...)
}
