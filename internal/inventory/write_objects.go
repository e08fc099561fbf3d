package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// keptFields lists the kinds that the short form has no keys for, and their fields that bear on
// scheduling. A path goes through lists. One that ends in ! keeps the field, but none of its content.
var keptFields = map[string][]string{
	"Namespace":           {"metadata.labels"},
	"Service":             {"spec.selector"},
	"PodDisruptionBudget": {"spec", "metadata.ownerReferences.kind", "metadata.ownerReferences.name"},
	"ReplicaSet": {
		"metadata.ownerReferences.kind",
		"metadata.ownerReferences.name",
		"metadata.ownerReferences.controller",
	},
	"ResourceQuota":      {"spec"},
	"LimitRange":         {"spec"},
	"RuntimeClass":       {"handler", "overhead", "scheduling"},
	"CSINode":            {"spec.drivers.name", "spec.drivers.allocatable"},
	"CSIDriver":          {"spec.storageCapacity"},
	"CSIStorageCapacity": {"storageClassName", "nodeTopology", "capacity", "maximumVolumeSize"},
	// What configures a driver is left out, since it may hold anything.
	"DeviceClass":           {"spec.selectors", "spec.extendedResourceName"},
	"ResourceSlice":         {"spec"},
	"ResourceClaimTemplate": {"spec.spec.devices.requests", "spec.spec.devices.constraints"},
	"ResourceClaim": {
		"metadata.ownerReferences.kind",
		"metadata.ownerReferences.name",
		"spec.devices.requests",
		"spec.devices.constraints",
		"status.allocation.devices.results",
		"status.allocation.nodeSelector",
		"status.reservedFor.resource",
		"status.reservedFor.name",
	},
	"StorageClass": {
		"provisioner", "volumeBindingMode", "allowVolumeExpansion", "allowedTopologies",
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
		"metadata.ownerReferences.kind",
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

// objects writes a List for each kind, with one object to a line.
func (w *writer) objects(objects []*manifest.Object) {
	slices.SortStableFunc(objects, func(a, b *manifest.Object) int { return strings.Compare(a.Ref.Kind, b.Ref.Kind) })
	openList := ""
	for _, object := range objects {
		list := fmt.Sprintf("---\napiVersion: %s\nkind: %sList\nitems:", scalar(object.APIVersion()), object.Ref.Kind)
		if list != openList {
			w.line("%s", list)
			openList = list
		}
		kept := pick(object.Node(), fieldsToKeep(object))
		w.line("- %s", cmp.Or(inline(kept), "{}"))
	}
}

func fieldsToKeep(object *manifest.Object) []source.Field {
	fields := []source.Field{{"metadata", "name"}, {"metadata", "namespace"}}
	// Only the annotations that bear on scheduling have been decoded.
	for key := range object.Value.GetAnnotations() {
		fields = append(fields, source.Field{"metadata", "annotations", key})
	}
	if volume, is := object.Value.(*corev1.PersistentVolume); is && volume.Status.Phase != corev1.VolumeBound {
		fields = append(fields, source.Dotted("status.phase"))
	}
	for _, path := range keptFields[object.Ref.Kind] {
		fields = append(fields, source.Dotted(path))
	}
	return fields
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
		if kept := pickEntry(key.Value, value, fields); source.Has(kept) {
			picked.Content = append(picked.Content, key, kept)
		}
	}
	if len(picked.Content) == 0 {
		return nil
	}
	return picked
}

// pickEntry is pick for the value of one key. It ignores case, as the CSI
// drivers do when they read the parameters of a StorageClass.
func pickEntry(key string, value *yaml.Node, fields []source.Field) *yaml.Node {
	var below []source.Field
	for _, field := range fields {
		if field[0] == key+"!" {
			return &yaml.Node{Kind: yaml.MappingNode}
		}
		if !strings.EqualFold(field[0], key) {
			continue
		}
		if len(field) == 1 {
			return value
		}
		below = append(below, field[1:])
	}
	if below == nil {
		return nil
	}
	return pick(value, below)
}
