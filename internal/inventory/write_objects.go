package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// keptFields are the kinds that the short form has no words for, and what of them bears on
// scheduling. A path goes through lists, and one that ends in ! keeps only that the field is set.
var keptFields = map[string][]string{
	"Namespace":           {"metadata.labels"},
	"Service":             {"spec.selector"},
	"PodDisruptionBudget": {"spec", "metadata.ownerReferences.kind", "metadata.ownerReferences.name"},
	"ReplicaSet": {
		"metadata.ownerReferences.kind",
		"metadata.ownerReferences.name",
		"metadata.ownerReferences.controller",
	},
	"ResourceQuota": {"spec"},
	"LimitRange":    {"spec"},
	"RuntimeClass":  {"handler", "overhead", "scheduling"},
	"CSINode":       {"spec.drivers.name", "spec.drivers.allocatable"},
	"StorageClass": {
		"provisioner", "volumeBindingMode", "allowedTopologies",
		"parameters.type", "parameters.replication-type", "parameters.skuName", "parameters.storageAccountType",
	},
	"PersistentVolume": {
		"metadata.labels",
		"spec.capacity",
		"spec.accessModes",
		"spec.storageClassName",
		"spec.volumeMode",
		"spec.nodeAffinity",
		"spec.claimRef.namespace",
		"spec.claimRef.name",
		"spec.csi.driver",
		"spec.local!",
		"spec.hostPath!",
	},
	"PersistentVolumeClaim": {
		"spec.accessModes",
		"spec.resources",
		"spec.storageClassName",
		"spec.volumeMode",
		"spec.volumeName",
		"spec.selector",
	},
	"NodePool": {
		"spec.template.metadata.labels",
		"spec.template.spec.taints",
		"spec.template.spec.requirements",
		"spec.template.spec.nodeClassRef.group",
		"spec.limits",
		"spec.replicas",
		"spec.weight",
		"spec.disruption",
	},
}

// objects writes a list of each kind, with one object to a line.
func (w *writer) objects(objects []*manifest.Object) {
	listOf := func(object *manifest.Object) string {
		return fmt.Sprintf("---\napiVersion: %s\nkind: %sList\nitems:", scalar(object.APIVersion()), object.Ref.Kind)
	}
	slices.SortStableFunc(objects, func(a, b *manifest.Object) int { return strings.Compare(a.Ref.Kind, b.Ref.Kind) })
	for i, object := range objects {
		if i == 0 || listOf(object) != listOf(objects[i-1]) {
			w.line("%s", listOf(object))
		}
		w.line("- %s", cmp.Or(inline(pick(object.Node(), fieldsToKeep(object))), "{}"))
	}
}

func fieldsToKeep(object *manifest.Object) []source.Field {
	fields := []source.Field{{"metadata", "name"}, {"metadata", "namespace"}}
	// Only those that bear on scheduling have been read.
	for key := range object.Value.GetAnnotations() {
		fields = append(fields, source.Field{"metadata", "annotations", key})
	}
	for _, path := range keptFields[object.Ref.Kind] {
		fields = append(fields, source.Dotted(path))
	}
	return fields
}

func (w *writer) scheduler(config *manifest.Object) {
	if config == nil {
		return
	}
	w.line("---\napiVersion: %s\nkind: %s", scalar(config.APIVersion()), config.Ref.Kind)
	for i, profile := range source.Elements(source.Get(config.Node(), "profiles")) {
		if i == 0 {
			w.line("profiles:")
		}
		w.line("  - %s", inline(profile))
	}
	// An extender's address and certificates stay out, but that there is one matters.
	if len(source.Elements(source.Get(config.Node(), "extenders"))) > 0 {
		w.line("extenders: [{}]")
	}
}

// pick copies what lies at some fields below a node. It gives nil if that is nothing.
func pick(node *yaml.Node, fields []source.Field) *yaml.Node {
	picked := &yaml.Node{Kind: node.Kind}
	for _, item := range source.Elements(node) {
		if kept := pick(item, fields); kept != nil {
			picked.Content = append(picked.Content, kept)
		}
	}
	for key, value := range source.Pairs(node) {
		if kept := pickEntry(key.Value, value, fields); source.TypeOf(kept) != source.Null {
			picked.Content = append(picked.Content, key, kept)
		}
	}
	if len(picked.Content) == 0 {
		return nil
	}
	return picked
}

// pickEntry ignores case, as the drivers do that read a storage class's parameters.
func pickEntry(key string, value *yaml.Node, fields []source.Field) *yaml.Node {
	var below []source.Field
	for _, field := range fields {
		switch {
		case field[0] == key+"!":
			return &yaml.Node{Kind: yaml.MappingNode}
		case !strings.EqualFold(field[0], key):
		case len(field) == 1:
			return value
		default:
			below = append(below, field[1:])
		}
	}
	if below == nil {
		return nil
	}
	return pick(value, below)
}
