// Package lenient works out what is certain of an object when some of its fields are open, which is to
// say that values which cannot be read may set them. It gives each the value that does least harm, so that
// an error which remains rests on none of them.
//
// lenient.go lists the fields to ask about and builds the object. harmless.go has the table of values.
package lenient

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// podSpecs says where each built-in workload keeps its pod's spec.
var podSpecs = map[string]source.Field{
	"Pod":                   {"spec"},
	"Deployment":            {"spec", "template", "spec"},
	"StatefulSet":           {"spec", "template", "spec"},
	"DaemonSet":             {"spec", "template", "spec"},
	"ReplicaSet":            {"spec", "template", "spec"},
	"ReplicationController": {"spec", "template", "spec"},
	"Job":                   {"spec", "template", "spec"},
	"CronJob":               {"spec", "jobTemplate", "spec", "template", "spec"},
}

// podSpecOf is nil unless the object is a built-in workload.
func podSpecOf(object *manifest.Object) source.Field {
	if _, isCustom := object.Value.(*manifest.CustomWorkload); isCustom {
		return nil
	}
	return podSpecs[object.Ref.Kind]
}

// fieldsOfPods says, for each set of pods that an object makes, where its settings are written.
func fieldsOfPods(object *manifest.Object) (all []manifest.Fields) {
	if custom, isCustom := object.Value.(*manifest.CustomWorkload); isCustom {
		for _, set := range custom.Sets {
			all = append(all, set.Fields)
		}
	} else if pod := podSpecOf(object); pod != nil {
		all = append(all, manifest.Fields{PodSpec: pod})
	}
	return all
}

// FieldsOf lists the fields of an object that may be open: those that it has, and those that would cure a fault.
func FieldsOf(object *manifest.Object) []source.Field {
	root := object.Node()
	isAbsent := func(field source.Field) bool { return source.Get(root, field...) == nil }
	return slices.Concat(leaves(root, nil), lists.Filter(cures(object), isAbsent))
}

// leaves lists the scalars and the empty collections.
func leaves(node *yaml.Node, at source.Field) (fields []source.Field) {
	if len(node.Content) == 0 {
		return []source.Field{at}
	}
	for key, value := range source.Pairs(node) {
		fields = append(fields, leaves(value, at.Key(key.Value))...)
	}
	for i, item := range source.Elements(node) {
		fields = append(fields, leaves(item, at.Index(i))...)
	}
	return fields
}

// cures lists the fields whose absence can be a fault.
func cures(object *manifest.Object) (fields []source.Field) {
	root := object.Node()
	spec := source.Field{"spec"}
	switch object.Ref.Kind {
	case "Deployment":
		fields = append(fields, spec.Key("replicas"), spec.Key("strategy"))
	case "StatefulSet":
		fields = append(fields, spec.Key("replicas"))
	case "PersistentVolumeClaim":
		fields = append(fields, spec.Key("storageClassName"))
	}
	for i := range source.Elements(source.Get(root, "spec", "volumeClaimTemplates")) {
		fields = append(fields, spec.Key("volumeClaimTemplates").Index(i).Key("spec", "storageClassName"))
	}
	for _, ofPods := range fieldsOfPods(object) {
		fields = append(fields, ofPods.InPod("tolerations"))
	}

	pod := podSpecOf(object)
	if pod == nil {
		return fields
	}
	for _, list := range []source.Field{pod.Key("initContainers"), pod.Key("containers")} {
		for i := range source.Elements(source.Get(root, list...)) {
			fields = append(fields, list.Index(i).Key("image"))
			for _, side := range []string{"requests", "limits"} {
				amounts := list.Index(i).Key("resources", side)
				fields = append(fields, amounts.Key("cpu"), amounts.Key("memory"))
			}
		}
	}
	return fields
}

// Certain is the object as far as it is known with these fields open, or nil.
func Certain(object *manifest.Object, open []source.Field) *manifest.Object {
	edits, found := harmlessEdits(object, open)
	if !found {
		return nil // Such an object does least harm by being absent.
	}
	certain, err := manifest.WithOpenFields(object, withSelector(object, open), edits)
	if err != nil {
		return nil
	}
	return certain
}

// namingKeys hold names and labels. Values change those alike in all objects, so that they still match.
var namingKeys = []string{"apiVersion", "metadata", "selector", "labelSelector", "scaleTargetRef"}

func isSetting(field source.Field) bool {
	return !slices.ContainsFunc(field, func(step string) bool { return slices.Contains(namingKeys, step) })
}

// withSelector adds each label of a workload's selector that is open in its template, since the two must match.
func withSelector(object *manifest.Object, open []source.Field) []source.Field {
	all := slices.Clone(open)
	for _, field := range open {
		selected := source.Field{"spec", "selector", "matchLabels", field.Last()}
		if field.Within(source.Field{"spec", "template", "metadata", "labels"}) &&
			source.Has(object.Node(), selected...) {
			all = append(all, selected)
		}
	}
	return all
}
