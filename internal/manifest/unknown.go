package manifest

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// unknownField records a key that the struct in hand does not have.
func (d *decoder) unknownField(key string, value *yaml.Node, parent reflect.Type) {
	if !d.strict || len(d.object.Faults) >= maxFaults {
		return
	}
	if d.hasPlaceholder(key) {
		d.blank(true)
		return
	}
	// A comma or a colon in an unquoted value makes a key of a part of it.
	if source.IsSecretField(d.path) && (source.TypeOf(value) == source.Null || strings.ContainsAny(key, "= ")) {
		d.object.Faults = append(d.object.Faults, Fault{
			Kind:      UnknownField,
			Field:     slices.Clone(d.path),
			Tolerated: source.TypeOf(value) == source.Null || d.options.Charted,
			Message:   fmt.Sprintf("%s has a key that is not a field, and may be a part of its value", d.path),
			Remedy:    "write name and value as two keys, and put the value in quotes",
		})
		return
	}
	field := d.path.Key(key)
	fault := Fault{
		Kind:    UnknownField,
		Field:   field,
		Message: fmt.Sprintf("%s is not a field", d.path.Key(source.Clip(key))),
	}
	fault.Meant = d.meant(key, value, parent)
	switch {
	case fault.Meant == nil && mayBeNewer(key, parent, len(d.path)):
		fault.Tolerated = true
		fault.Message += " that schedlint knows; it may come from a newer Kubernetes"
		fault.Remedy = "check that the cluster's release has it, or remove it"
	case fault.Meant == nil:
		fault.Message += " that a " + d.object.Ref.Kind + " has there"
		fault.Remedy = "remove it" + choices(parent)
	case slices.Equal(fault.Meant[:len(fault.Meant)-1], d.path):
		name := fault.Meant[len(fault.Meant)-1]
		fault.Message += "; did you mean " + name + "?"
		fault.Remedy = "rename it to " + name
	default:
		fault.Message += " here; it belongs at " + fault.Meant.String()
		fault.Remedy = "move it to " + fault.Meant.String()
	}
	// kubectl apply drops a null before it is sent.
	fault.Tolerated = fault.Tolerated || source.TypeOf(value) == source.Null && fault.Meant == nil
	if d.options.Charted && !fault.Tolerated {
		fault.Tolerated = true
		fault.Message = "Helm 3 drops a field that Helm 4 and kubectl refuse: " + fault.Message
	}
	d.object.Faults = append(d.object.Faults, fault)
}

// synonyms are names that people carry over from another kind or another tool.
var synonyms = map[string][]string{
	"updateStrategy": {"strategy"},
	"strategy":       {"updateStrategy"},
	"selector":       {"labelSelector"},
	"labelSelector":  {"selector"},
	"labels":         {"matchLabels"},
	"nodeLabels":     {"nodeSelector"},
	"taints":         {"tolerations"},
	"priority":       {"value"},
	"default":        {"globalDefault"},
	"targetRef":      {"scaleTargetRef"},
	"requiredDuringSchedulingRequiredDuringExecution": {"requiredDuringSchedulingIgnoredDuringExecution"},
}

// meant guesses the field that the author had in mind, or returns nil.
func (d *decoder) meant(key string, value *yaml.Node, parent reflect.Type) source.Field {
	siblings := fieldNames(parent)
	for _, synonym := range synonyms[key] {
		if slices.Contains(siblings, synonym) {
			return d.path.Key(synonym)
		}
	}
	name, misspelt := text.Closest(key, siblings)
	// A key that is right elsewhere, beside the one it resembles, is misplaced.
	if misspelt && source.Get(d.root, d.path.Key(name)...) == nil && !isOpposite(key, name) {
		return d.path.Key(name)
	}
	if parent == reflect.TypeFor[metav1.LabelSelector]() && source.TypeOf(value) == source.String {
		return d.path.Key("matchLabels", key)
	}
	if place := d.nearestPlace(key, value); place != nil {
		return place
	}
	switch {
	case isOpposite(key, name):
		return nil
	case misspelt:
		return d.path.Key(name)
	case parent == reflect.TypeFor[corev1.ResourceRequirements]() && value.Kind == yaml.ScalarNode:
		return d.path.Key("requests", key)
	}
	return d.shortened(key, siblings)
}

// isOpposite spots a near word whose field would do something else entirely,
// so that renaming is no remedy.
func isOpposite(key, name string) bool {
	return key == "mis"+name || key == "nodeAntiAffinity"
}

// shortened finds the one sibling that holds most of key, such as
// priorityClassName for priorityClass or whenUnsatisfiable for whenUnsatisfied.
func (d *decoder) shortened(key string, siblings []string) source.Field {
	const shortest, ending = 7, 2
	if len(key) < shortest {
		return nil
	}
	stem := strings.ToLower(key[:max(shortest, len(key)-ending)])
	longer := slices.DeleteFunc(
		siblings,
		func(name string) bool { return !strings.Contains(strings.ToLower(name), stem) },
	)
	if len(longer) != 1 {
		return nil
	}
	return d.path.Key(longer[0])
}

// nearestPlace searches the object's type outwards from the struct in hand for
// a field of this name that could hold the value. It returns nil if there is
// none, or if two are equally near.
func (d *decoder) nearestPlace(key string, value *yaml.Node) source.Field {
	// From further up than nearby, another branch is likelier a namesake, such
	// as the matchExpressions of an unrelated selector.
	const farthest, nearby = 6, 2
	var best []source.Field
	least := farthest
	var descend bool
	var search func(t reflect.Type, at source.Field, steps int)
	search = func(t reflect.Type, at source.Field, steps int) {
		t = pointee(t)
		if t.Kind() == reflect.Slice && len(source.Elements(source.Get(d.root, at...))) == 1 {
			search(t.Elem(), at.Index(0), steps)
		}
		if t.Kind() != reflect.Struct || steps > least {
			return
		}
		for name, field := range fieldsOf(t) {
			below := at.Key(name)
			if name == key && fits(value, field.Type) && !d.path.Within(below) {
				if steps < least {
					best, least = nil, steps
				}
				best = append(best, below)
			} else if descend && name != "status" && !d.path.Within(below) && !d.isOtherSource(t, below) {
				search(field.Type, below, steps+d.stepCost(below))
			}
		}
	}
	for depth, t := range d.typesOnPath() {
		if pointee(t).Kind() == reflect.Struct {
			descend = len(d.path)-depth <= nearby
			search(t, d.path[:depth], len(d.path)-depth)
		}
	}
	if len(best) != 1 {
		return nil
	}
	return best[0]
}

// isOtherSource reports whether a field is a kind of volume other than the one
// that the volume has. A volume may have only one.
func (d *decoder) isOtherSource(parent reflect.Type, field source.Field) bool {
	return parent == reflect.TypeFor[corev1.Volume]() && source.Get(d.root, field...) == nil &&
		len(d.path) >= len(field)
}

// stepCost favours the mappings that the object already has.
func (d *decoder) stepCost(field source.Field) int {
	if source.Get(d.root, field...) != nil {
		return 1
	}
	return 2
}

// typesOnPath gives the type at each depth of the path, from the root on.
func (d *decoder) typesOnPath() []reflect.Type {
	types := []reflect.Type{d.rootType}
	for _, step := range d.path {
		t := pointee(types[len(types)-1])
		if t.Kind() == reflect.Struct {
			types = append(types, fieldsOf(t)[step].Type)
		} else {
			types = append(types, t.Elem())
		}
	}
	return types
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func fits(value *yaml.Node, t reflect.Type) bool {
	t = pointee(t)
	switch source.TypeOf(value) {
	case source.Null:
		return true
	case source.Sequence:
		return t.Kind() == reflect.Slice
	case source.Mapping:
		return t.Kind() == reflect.Map || t.Kind() == reflect.Struct && !isScalarStruct(t)
	default:
		return isScalarStruct(t) || t.Kind() != reflect.Slice && t.Kind() != reflect.Map && t.Kind() != reflect.Struct
	}
}

// mayBeNewer reports whether a later release could add such a field: it is
// spelt as fields are, is not near a field of anything else, and is not in one of the
// mappings that never grow.
func mayBeNewer(key string, parent reflect.Type, depth int) bool {
	settled := []reflect.Type{
		reflect.TypeFor[metav1.ObjectMeta](),
		reflect.TypeFor[metav1.LabelSelector](),
		reflect.TypeFor[metav1.LabelSelectorRequirement](),
		reflect.TypeFor[corev1.PodTemplateSpec](),
		reflect.TypeFor[corev1.ResourceRequirements](),
		reflect.TypeFor[corev1.Affinity](),
		reflect.TypeFor[corev1.NodeAffinity](),
		reflect.TypeFor[corev1.PodAffinity](),
		reflect.TypeFor[corev1.PodAntiAffinity](),
		reflect.TypeFor[corev1.WeightedPodAffinityTerm](),
		reflect.TypeFor[corev1.PreferredSchedulingTerm](),
		reflect.TypeFor[corev1.NodeSelector](),
		reflect.TypeFor[corev1.NodeSelectorTerm](),
		reflect.TypeFor[corev1.NodeSelectorRequirement](),
	}
	if key == "" || !unicode.IsLower(rune(key[0])) || depth == 0 || slices.Contains(settled, parent) {
		return false
	}
	if _, near := text.Closest(key, allFieldNames()); near {
		return false
	}
	return !strings.ContainsFunc(
		key,
		func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) },
	)
}

var allFieldNames = sync.OnceValue(func() []string {
	// These are fields of older versions, which linger in examples.
	names := []string{
		"targetCPUUtilizationPercentage",
		"targetAverageUtilization",
		"targetAverageValue",
		"metricName",
		"rollbackTo",
		"templateGeneration",
	}
	seen := map[reflect.Type]bool{}
	var collect func(t reflect.Type)
	collect = func(t reflect.Type) {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
			t = t.Elem()
		}
		if t.Kind() != reflect.Struct || seen[t] {
			return
		}
		seen[t] = true
		for name, field := range fieldsOf(t) {
			names = append(names, name)
			collect(field.Type)
		}
	}
	for _, kind := range builtIns {
		if kind.strict {
			collect(reflect.TypeOf(kind.create()))
		}
	}
	return names
})

func fieldNames(structure reflect.Type) []string {
	return slices.Sorted(maps.Keys(fieldsOf(structure)))
}

// choices lists the fields of a struct that has few.
func choices(parent reflect.Type) string {
	const few = 8
	if names := fieldNames(parent); len(names) <= few {
		return ", or rewrite it with the fields that are known here: " + strings.Join(names, ", ")
	}
	return ""
}

func isIndex(step string) bool {
	_, err := strconv.Atoi(step)
	return err == nil
}
