package manifest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest/recipe"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// This file finds the pods of a resource that no definition covers.

var unknownKindGap = finding.Gap{
	Cause:  "their kinds are not known",
	Remedy: "say under workloads in the config where the kind keeps its pods",
}

// describingGroups, and their subdomains, hold resources that only describe the pods of others.
var describingGroups = []string{
	"k8s.io",
	"fluxcd.io",
	"kyverno.io",
	"gatekeeper.sh",
	"crossplane.io",
	"karpenter.sh",
	"cert-manager.io",
	"cattle.io",
	"open-cluster-management.io",
	KueueGroup,
}

// describingKinds end the names of such kinds in any group.
var describingKinds = []string{
	"Class", "Definition", "Mutation", "Policy", "PodDefault", "PodPreset", "RuntimeConfig", "ServingRuntime",
	"SidecarSet", "StorageContainer", "TriggerTemplate",
}

// onlyDescribes reports whether the pod specs in a resource are a policy's, a mutation's, a schema's or a runtime's.
func onlyDescribes(ref finding.Object, root *yaml.Node) bool {
	isWithin := func(domain string) bool { return ref.Group == domain || strings.HasSuffix(ref.Group, "."+domain) }
	endsKind := func(word string) bool { return strings.HasSuffix(ref.Kind, word) }
	isOfArgoCD := ref.Group == "argoproj.io" && strings.HasPrefix(ref.Kind, "App")
	if ref.Group == "" || isOfArgoCD || slices.ContainsFunc(describingKinds, endsKind) {
		return true
	}
	return slices.ContainsFunc(describingGroups, isWithin) && !isPodSpec(source.Get(root, "spec", "template", "spec"))
}

func isTemplateOfObjects(root *yaml.Node) bool {
	return slices.ContainsFunc(source.Elements(source.Get(root, "objects")), isBuiltInObject)
}

// mostUncovered bounds the places that are kept of one resource.
const mostUncovered = 100

// addUncoveredPods notes the places that the workload's sets leave out, and adds a set on demand for each pod spec.
func (d *decoder) addUncoveredPods(workload *CustomWorkload) {
	if isTemplateOfObjects(d.root) || !d.isConfigured() && onlyDescribes(d.object.Ref, d.root) {
		return
	}
	described := workload.Sets
	resource := recipe.Written(d.root, source.Field{})
	d.object.uncovered = nil
	for _, at := range findPods(d.root, nil) {
		covers := func(set PodSet) bool { return set.Fields.reads(at) }
		hasContainers := isPodSpec(source.Get(d.root, at...))
		if slices.ContainsFunc(described, covers) || !hasContainers && len(described) > 0 {
			continue
		}
		if at.Last() == "spec" && len(at) > 1 && hasContainers {
			at = at.Parent()
		}
		d.object.uncovered = append(d.object.uncovered, at)
		if hasContainers && len(d.object.uncovered) <= mostUncovered {
			d.addSet(workload, recipe.NewMapping(at).With("template", resource.Get(at...)))
			set := &workload.Sets[len(workload.Sets)-1]
			set.Part = at.String()
			set.OnDemand = true
			set.Partial = true
			workload.IsGuessed = true
		}
	}
}

// reads reports whether a set takes its pod's spec, or a part of it, from a field or from within it.
func (f *Fields) reads(field source.Field) bool {
	isFromThere := func(move Move) bool { return !move.Implied && move.To.Within(field) }
	return f.PodSpec.Within(field) || slices.ContainsFunc(f.Moved, isFromThere)
}

// podlessKeys hold nothing that makes pods. The pods in a chart's values are found by rendering the chart.
var podlessKeys = []string{"metadata", "status", "values", "valuesObject"}

// findPods lists the pod specs at any depth, and the mappings that size or place some pods and have none below them.
// The array of the field is reused.
func findPods(node *yaml.Node, at source.Field) (found []source.Field) {
	if len(at) > 0 && isPodSpec(node) {
		return []source.Field{slices.Clone(at)}
	}
	for key, value := range source.Pairs(node) {
		if len(value.Content) > 0 && !slices.Contains(podlessKeys, key.Value) {
			found = append(found, findPods(value, append(at, key.Value))...)
		}
	}
	for i, item := range source.Elements(node) {
		if len(item.Content) > 0 {
			found = append(found, findPods(item, append(at, strconv.Itoa(i)))...)
		}
	}
	if len(found) == 0 && len(at) > 0 && at[0] == "spec" && hasPodSettings(node, at) {
		return []source.Field{slices.Clone(at)}
	}
	return found
}

func isPodSpec(node *yaml.Node) bool {
	first := source.Get(node, "containers", "0")
	return source.Has(first, "name") || source.Has(first, "image") || source.Has(first, "resources")
}

// hasPodSettings reports whether a mapping has resources, tolerations, or a count beside a setting of pods.
func hasPodSettings(node *yaml.Node, at source.Field) bool {
	const deepest = 4
	if node.Kind != yaml.MappingNode || len(at) > deepest {
		return false
	}
	isSet := func(key string) bool { return source.Has(node, key) }
	if countKey(node) != "" {
		podKeys := []string{"image", "version", "affinity", "nodeSelector", "podTemplate", "resources", "resource"}
		if slices.ContainsFunc(podKeys, isSet) {
			return true
		}
	}
	resources := source.Get(node, "resources")
	hasRequests := source.Has(resources, "requests", "cpu") || source.Has(resources, "requests", "memory")
	return hasRequests || source.Has(resources, "limits", "memory") || source.Has(node, "tolerations", "0")
}

// countKey gives the key of a mapping that seems to count pods, or "".
func countKey(node *yaml.Node) string {
	for _, key := range []string{"replicas", "instances", "replicaCount", "size", "count"} {
		if _, isWhole := source.Int(source.Get(node, key)); isWhole {
			return key
		}
	}
	return ""
}

// whyNotChecked says why a custom resource that evidently makes pods is not checked in full.
// It returns "" for any other object.
func whyNotChecked(object *Object, node *yaml.Node) (reason string, _ finding.Gap) {
	isConfigured := len(mappingsFor(object.Ref, object.readFrom.options.Workloads)) > 0
	switch {
	case len(object.Faults) > 0:
		return "", finding.Gap{}
	case isConfigured && object.Value == nil:
		return "it has no pod template where the config's workloads say", unknownKindGap
	case isTemplateOfObjects(node):
		return "it is a template of other objects; process it and pipe in the result", templateGap
	case len(object.uncovered) == 0:
		return "", finding.Gap{}
	case isConfigured:
		const partly = "%s has pods that the config's workloads leave out; adding %s"
		return fmt.Sprintf(partly, object.Ref, suggestMappings(object, node)), unknownKindGap
	}
	const unknownKind = "%s looks as if it makes pods, but its kind is not known; %s"
	return fmt.Sprintf(unknownKind, object.Ref, suggestMappings(object, node)), unknownKindGap
}

// suggestMappings writes entries for the config's workloads, and names the places for which it has written none.
func suggestMappings(object *Object, node *yaml.Node) string {
	const mostEntries = 3
	var entries, leftOut []string
	for i, template := range object.uncovered {
		if i < mostEntries {
			entries = append(entries, suggestMapping(object.Ref, node, template))
		} else {
			leftOut = append(leftOut, template.String())
		}
	}
	suggestion := "workloads: [" + strings.Join(entries, ", ") + "] would check it"
	if len(leftOut) > 0 {
		suggestion += ", but for the pods at " + text.List(leftOut)
	}
	return suggestion
}

// suggestMapping takes the count that is nearest above the template.
func suggestMapping(ref finding.Object, node *yaml.Node, template source.Field) string {
	// Brackets would need quotes in the entry.
	dotted := func(field source.Field) string { return strings.Join(field, ".") }
	mapping := fmt.Sprintf("{group: %s, kind: %s, template: %s", ref.Group, ref.Kind, dotted(template))
	for holder := template; len(holder) > 0; holder = holder.Parent() {
		if key := countKey(source.Get(node, holder...)); key != "" {
			return mapping + ", replicas: " + dotted(holder.Key(key)) + "}"
		}
	}
	return mapping + "}"
}
