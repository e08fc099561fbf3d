package manifest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// unknownField records a key that the current struct does not have.
func (d *decoder) unknownField(key string, value *yaml.Node, parent reflect.Type) {
	if !d.strict || len(d.object.Faults) >= maxFaults {
		return
	}
	if d.hasPlaceholder(key) {
		d.markUnknown(true)
		return
	}
	isNull := source.TypeOf(value) == source.Null
	// A comma or a colon in an unquoted value turns a part of it into a key, which a message must not quote.
	mayBePartOfValue := isNull || strings.ContainsAny(key, "= ")
	if mayBePartOfValue && source.IsSecretField(d.path) {
		d.addFault(FieldError{
			Kind:      UnknownField,
			Field:     slices.Clone(d.path),
			Tolerated: isNull || d.options.Charted,
			Message:   fmt.Sprintf("%s has a key that is not a field, and may be a part of its value", d.path),
			Remedy:    "write name and value as two keys, and put the value in quotes",
		})
		return
	}
	fault := d.unknownFieldFault(key, value, parent)
	if isNull && fault.Meant == nil {
		// kubectl apply drops a null before it is sent.
		fault.Tolerated = true
	}
	if d.options.Charted && !fault.Tolerated {
		fault.Tolerated = true
		fault.Message = "Helm 3 drops a field that Helm 4 and kubectl refuse: " + fault.Message
	}
	d.addFault(fault)
}

func (d *decoder) unknownFieldFault(key string, value *yaml.Node, parent reflect.Type) FieldError {
	meant := d.guessMeant(key, value, parent)
	fault := FieldError{
		Kind:    UnknownField,
		Field:   d.path.Key(key),
		Message: fmt.Sprintf("%s is not a field", d.path.Key(source.Clip(key))),
		Meant:   meant,
	}
	isTopLevel := len(d.path) == 0
	switch {
	case meant == nil && !isTopLevel && mayBeNewer(key, parent):
		fault.Tolerated = true
		fault.Message += " that schedlint knows; it may come from a newer Kubernetes"
		fault.Remedy = "check that the cluster's release has it, or remove it"
	case meant == nil:
		fault.Message += " that a " + d.object.Ref.Kind + " has there"
		fault.Remedy = "remove it" + orKnownFields(parent)
	case slices.Equal(meant.Parent(), d.path):
		fault.Message += "; did you mean " + meant.Last() + "?"
		fault.Remedy = "rename it to " + meant.Last()
	default:
		fault.Message += " here; it belongs at " + meant.String()
		fault.Remedy = "move it to " + meant.String()
	}
	return fault
}

// orKnownFields ends a remedy with the fields of a struct, if it has few.
func orKnownFields(parent reflect.Type) string {
	const few = 8
	if names := fieldNames(parent); len(names) <= few {
		return ", or rewrite it with the fields that are known here: " + strings.Join(names, ", ")
	}
	return ""
}

// settledTypes are the structs to which Kubernetes is not expected to add fields.
var settledTypes = []reflect.Type{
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

var lowerCamelCase = lazyRegexp(`^[a-z][a-zA-Z0-9]*$`)

// mayBeNewer reports whether a later Kubernetes could add such a field to a struct. A key
// that resembles a field of any other struct is more likely a mistake.
func mayBeNewer(key string, parent reflect.Type) bool {
	if !lowerCamelCase().MatchString(key) || slices.Contains(settledTypes, parent) {
		return false
	}
	_, resemblesField := text.Closest(key, allFieldNames())
	return !resemblesField
}

// removedFields are fields of older API versions, which linger in examples.
var removedFields = []string{
	"targetCPUUtilizationPercentage",
	"targetAverageUtilization",
	"targetAverageValue",
	"metricName",
	"rollbackTo",
	"templateGeneration",
}

// allFieldNames lists the fields of the strict kinds, at any depth.
var allFieldNames = sync.OnceValue(func() []string {
	names := slices.Clone(removedFields)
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
