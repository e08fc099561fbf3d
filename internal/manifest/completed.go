package manifest

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest/recipe"
	"github.com/schedlint/schedlint/internal/source"
)

// Surroundings are the objects beside a custom resource, from which its operator may take settings.
type Surroundings struct {
	// Objects holds them by their precedence: the unit's, the inventory's, and those of other units.
	Objects [][]*Object
	// Lenient takes each assumption in the way that does least harm.
	Lenient bool

	byKind map[string][]*Object
	nodes  map[*Object]*yaml.Node
}

// Complete returns an object with what it takes from its surroundings. Most objects are returned as they are.
func (s *Surroundings) Complete(object *Object) *Object {
	custom, isCustom := object.Value.(*CustomWorkload)
	switch {
	case !isCustom:
		return object
	case len(custom.Sets) == 1 && custom.Sets[0].Rollout != nil && custom.Sets[0].Rollout.Deployment != "":
		return s.withLentTemplate(object)
	case !custom.consults && (!s.Lenient || custom.Assumption == ""):
		return object
	}
	completed := *object
	completed.Faults = nil
	completed.Unchecked = slices.Clip(object.Unchecked)
	completed.unknown = slices.Clip(object.unknown)
	d := &decoder{object: &completed, root: object.Node(), options: object.readFrom.options}
	workload, _ := d.byDefinitions(d.definitions(), s)
	workload.ObjectMeta = custom.ObjectMeta
	completed.Value = workload
	return &completed
}

func (s *Surroundings) ofKind(kind string) []*Object {
	if s.byKind == nil {
		s.byKind = map[string][]*Object{}
		s.nodes = map[*Object]*yaml.Node{}
	}
	found, isListed := s.byKind[kind]
	if isListed {
		return found
	}
	name, group, _ := strings.Cut(kind, ".")
	seen := map[finding.Object]bool{}
	for _, objects := range s.Objects {
		for _, object := range objects {
			if object.Ref.Kind == name && object.Ref.Group == group && !seen[object.Ref] {
				seen[object.Ref] = true
				found = append(found, object)
			}
		}
	}
	s.byKind[kind] = found
	return found
}

// nodeOf parses an object only once, however many resources read it.
func (s *Surroundings) nodeOf(object *Object) *yaml.Node {
	if s.nodes[object] == nil {
		s.nodes[object] = object.Node()
	}
	return s.nodes[object]
}

// view is the surroundings as one resource sees them. It notes in the workload what the resource has read.
type view struct {
	*Surroundings
	namespace string
	workload  *CustomWorkload
}

func (v *view) Find(kind, name string, inAnyNamespace bool) (found []*recipe.Value) {
	v.workload.consults = true
	for _, object := range v.ofKind(kind) {
		isNear := inAnyNamespace || object.Ref.Namespace == "" || object.Ref.Namespace == v.namespace
		if isNear && (name == "" || object.Ref.Name == name) {
			at := source.Field{inOther + strconv.Itoa(len(v.workload.others))}
			v.workload.others = append(v.workload.others, object)
			found = append(found, recipe.Written(v.nodeOf(object), at))
		}
	}
	return found
}

func (v *view) NodesHave(name string) bool {
	v.workload.consults = true
	return slices.ContainsFunc(v.ofKind("Node"), func(object *Object) bool {
		node := object.Value.(*corev1.Node)
		_, hasLabel := node.Labels[name]
		_, hasResource := node.Status.Allocatable[corev1.ResourceName(name)]
		return hasLabel || hasResource
	})
}

func lendsPlaceholder(lender *Object) string {
	return lender.Ref.String() + ", which lends its template, holds a placeholder"
}

// inOther, and a number, start the path of a field that is written in another object. No key of a manifest is like it.
const inOther = "\x00"

// WrittenIn gives the other object, and its field, that a field of a set stands for. The object is nil if
// the field is the resource's own.
func (c *CustomWorkload) WrittenIn(field source.Field) (*Object, source.Field) {
	if len(field) == 0 || !strings.HasPrefix(field[0], inOther) {
		return nil, field
	}
	i, err := strconv.Atoi(field[0][len(inOther):])
	if err != nil || i >= len(c.others) {
		return nil, field
	}
	return c.others[i], field[1:]
}
