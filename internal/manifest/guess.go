package manifest

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// synonyms map the names that people carry over from another kind or tool to the right ones.
var synonyms = map[string]string{
	"updateStrategy": "strategy",
	"strategy":       "updateStrategy",
	"selector":       "labelSelector",
	"labelSelector":  "selector",
	"labels":         "matchLabels",
	"nodeLabels":     "nodeSelector",
	"taints":         "tolerations",
	"priority":       "value",
	"default":        "globalDefault",
	"targetRef":      "scaleTargetRef",

	"requiredDuringSchedulingRequiredDuringExecution": "requiredDuringSchedulingIgnoredDuringExecution",
}

// guessMeant gives the field that the author of an unknown key had in mind, or nil. It tries the surest guess first.
func (d *decoder) guessMeant(key string, value *yaml.Node, parent reflect.Type) source.Field {
	siblings := fieldNames(parent)
	if synonym, ok := synonyms[key]; ok && slices.Contains(siblings, synonym) {
		return d.path.Key(synonym)
	}
	similar, hasSimilar := text.Closest(key, siblings)
	// If the similar field is written too, the key is more likely misplaced than misspelt.
	if hasSimilar && !d.isWritten(d.path.Key(similar)) && !isOpposite(key, similar) {
		return d.path.Key(similar)
	}
	if parent == reflect.TypeFor[metav1.LabelSelector]() && source.TypeOf(value) == source.String {
		return d.path.Key("matchLabels", key)
	}
	if place := d.nearestPlace(key, value); place != nil {
		return place
	}
	switch {
	case isOpposite(key, similar):
		return nil
	case hasSimilar:
		return d.path.Key(similar)
	case parent == reflect.TypeFor[corev1.ResourceRequirements]() && value.Kind == yaml.ScalarNode:
		return d.path.Key("requests", key)
	}
	if name, ok := onlyNameWithStem(key, siblings); ok {
		return d.path.Key(name)
	}
	return nil
}

// isWritten reports whether the object has a field, even with a null value.
func (d *decoder) isWritten(field source.Field) bool { return source.Get(d.root, field...) != nil }

// isOpposite reports whether a similar field would do the opposite of what the key asks for, so
// that renaming is no remedy.
func isOpposite(key, similar string) bool {
	return key == "mis"+similar || key == "nodeAntiAffinity"
}

// onlyNameWithStem finds the one name that holds most of key, such as
// priorityClassName for priorityClass or whenUnsatisfiable for whenUnsatisfied.
func onlyNameWithStem(key string, names []string) (string, bool) {
	const shortestStem, ending = 7, 2
	if len(key) < shortestStem {
		return "", false
	}
	stem := strings.ToLower(key[:max(shortestStem, len(key)-ending)])
	matches := lists.Filter(names, func(name string) bool { return strings.Contains(strings.ToLower(name), stem) })
	if len(matches) != 1 {
		return "", false
	}
	return matches[0], true
}

// nearestPlace searches the object's type outwards from the current struct for a field of
// this name that could hold the value. It returns nil if there is none, or if two are equally near.
func (d *decoder) nearestPlace(key string, value *yaml.Node) source.Field {
	// Only near ancestors have their other branches searched. Further away, a field of the
	// same name is likely unrelated, such as the matchExpressions of another selector.
	const farthest, nearby = 6, 2
	s := placeSearch{decoder: d, key: key, value: value, distance: farthest}
	for depth, ancestor := range d.typesOnPath() {
		if pointee(ancestor).Kind() == reflect.Struct {
			stepsUp := len(d.path) - depth
			s.descends = stepsUp <= nearby
			s.visit(ancestor, d.path[:depth], stepsUp)
		}
	}
	if len(s.nearest) != 1 {
		return nil
	}
	return s.nearest[0]
}

// placeSearch is the state of nearestPlace.
type placeSearch struct {
	*decoder
	key   string
	value *yaml.Node
	// descends is set if the search goes on into the fields of the struct that it visits.
	descends bool
	// nearest are the best places so far, which all lie at this distance.
	nearest  []source.Field
	distance int
}

func (s *placeSearch) visit(t reflect.Type, at source.Field, distance int) {
	t = pointee(t)
	// Only a list of one item leaves no doubt about which item is meant.
	if t.Kind() == reflect.Slice && len(source.Elements(source.Get(s.root, at...))) == 1 {
		s.visit(t.Elem(), at.Index(0), distance)
	}
	if t.Kind() != reflect.Struct || distance > s.distance {
		return
	}
	for name, field := range fieldsOf(t) {
		below := at.Key(name)
		if isAncestor := s.path.Within(below); isAncestor {
			continue
		}
		if name == s.key && hasShapeOf(s.value, field.Type) {
			s.record(below, distance)
		} else if s.descends && name != "status" && !s.isOtherVolumeSource(t, below) {
			s.visit(field.Type, below, distance+s.stepCost(below))
		}
	}
}

func (s *placeSearch) record(place source.Field, distance int) {
	if distance < s.distance {
		s.nearest = nil
		s.distance = distance
	}
	s.nearest = append(s.nearest, place)
}

// isOtherVolumeSource reports whether a field is a second source for the volume
// that the key is written in. A volume may have only one.
func (s *placeSearch) isOtherVolumeSource(parent reflect.Type, field source.Field) bool {
	return parent == reflect.TypeFor[corev1.Volume]() && !s.isWritten(field) && len(s.path) >= len(field)
}

// stepCost favours the mappings that the object already has.
func (s *placeSearch) stepCost(field source.Field) int {
	if s.isWritten(field) {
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

// hasShapeOf reports whether a value and a type are both lists, both mappings or both scalars. Null suits any type.
func hasShapeOf(value *yaml.Node, t reflect.Type) bool {
	t = pointee(t)
	takesList := t.Kind() == reflect.Slice
	takesMapping := t.Kind() == reflect.Map || t.Kind() == reflect.Struct && !isScalarStruct(t)
	switch source.TypeOf(value) {
	case source.Null:
		return true
	case source.Sequence:
		return takesList
	case source.Mapping:
		return takesMapping
	default:
		return !takesList && !takesMapping
	}
}
