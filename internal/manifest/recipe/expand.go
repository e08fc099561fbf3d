package recipe

import (
	"fmt"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// Input is what a recipe is expanded for.
type Input struct {
	Resource *Value
	Name     string
	Cluster  Cluster
	// Fill gives a text with the defaults of its placeholders, and false if a placeholder is left.
	Fill func(text string) (filled string, isKnown bool)
	// Lenient drops whatever rests on an assumption.
	Lenient bool
}

// Cluster is what a recipe can ask beyond its resource. A kind is written as in Kafka.kafka.strimzi.io.
type Cluster interface {
	// Find lists the objects of a kind and, unless it is empty, of a name. They are the cluster-scoped ones and those
	// of the resource's namespace, or of any.
	Find(kind, name string, inAnyNamespace bool) []*Value
	// NodesHave reports whether any node has a label or a resource.
	NodesHave(name string) bool
}

// Result is an expanded recipe.
type Result struct {
	*Value
	// Assumptions each complete "it is assumed that".
	Assumptions []string
}

// Expand follows the recipe. Its error names the recipe's line, and no value of the resource.
func (r *Recipe) Expand(in Input) (Result, error) {
	x := &expansion{Recipe: r, Input: in}
	spec := in.Resource.Get("spec")
	top := scope{cause: spec.Field}.
		with("self", constant(in.Resource)).
		with("spec", constant(spec)).
		with("metadata", constant(in.Resource.Get("metadata"))).
		with("name", constant(NewText(spec.Field, in.Name)))
	value := x.expand(r.root, top)
	return Result{Value: value, Assumptions: x.assumptions}, x.err
}

// expansion is one run of a recipe. After a failure it goes on with absent values.
type expansion struct {
	*Recipe
	Input
	assumptions []string
	repetitions int
	err         error
	// reads are the scalars and the absent values that the current expression has read.
	reads []read
}

func (x *expansion) fail(node *yaml.Node, problem string) {
	if x.err == nil {
		x.err = fmt.Errorf("line %d of %s fails on it: %s", node.Line, x.tree.Path, problem)
	}
}

// scope holds the names that an expression can use.
type scope struct {
	innermost *binding
	// cause is the field that asks for what the recipe states here.
	cause source.Field
}

type binding struct {
	name  string
	value func() *Value
	outer *binding
}

func (s scope) with(name string, value func() *Value) scope {
	s.innermost = &binding{name: name, value: value, outer: s.innermost}
	return s
}

// lookUp returns nil for a name that is not bound.
func (s scope) lookUp(name string) *Value {
	for b := s.innermost; b != nil; b = b.outer {
		if b.name == name {
			return b.value()
		}
	}
	return nil
}

func constant(value *Value) func() *Value { return func() *Value { return value } }

func (s scope) nothing() *Value { return &Value{Field: s.cause, IsImplied: true} }

func (x *expansion) expand(node *yaml.Node, s scope) *Value {
	switch {
	case IsExpression(node):
		return x.evaluate(node, s)
	case node.Kind == yaml.ScalarNode:
		return newScalar(s.cause, node.Value, node.Style)
	case node.Kind == yaml.SequenceNode:
		return x.expandList(node, s)
	case source.Has(node, eachKey):
		return x.repeat(node, s)
	}
	return x.expandMapping(node, s)
}

// expandList drops an item that is absent, and takes one that is a list for its items.
func (x *expansion) expandList(node *yaml.Node, s scope) *Value {
	list := NewList(s.cause)
	for _, item := range node.Content {
		list.splice(x.expand(item, s))
	}
	return list
}

func (v *Value) splice(item *Value) {
	if item.Type == source.Sequence {
		v.items = append(v.items, item.Items()...)
	} else if !item.IsAbsent() {
		v.items = append(v.items, item)
	}
}

// mostRepetitions keeps an absurd count cheap.
const mostRepetitions = 10_000

// repeat binds item and key, which is the index in a list.
func (x *expansion) repeat(node *yaml.Node, s scope) *Value {
	each := source.Get(node, eachKey)
	over := x.expand(each, s)
	count := len(over.Items())
	if !over.isCollection() && !over.IsAbsent() {
		times, isWhole := source.Int(x.filled(over))
		if !isWhole {
			x.fail(each, over.Field.String()+" is no list, mapping or number")
		}
		count = int(min(times, mostRepetitions+1))
	}
	list := NewList(s.cause)
	x.repetitions += max(count, 0)
	if x.repetitions > mostRepetitions {
		x.fail(each, fmt.Sprintf("it has more than %d parts", mostRepetitions))
		return list
	}
	for i := range count {
		key := newScalar(s.cause, strconv.Itoa(i), 0)
		item := key
		inner := s
		if over.isCollection() {
			item = over.items[i]
			inner.cause = item.Field
		}
		if over.Type == source.Mapping {
			key = NewText(s.cause, over.keys[i])
		}
		list.splice(x.expandMapping(node, inner.with("item", constant(item)).with("key", constant(key))))
	}
	return list
}

func (x *expansion) expandMapping(node *yaml.Node, s scope) *Value {
	for name, value := range source.Pairs(source.Get(node, letKey)) {
		s = s.with(name.Value, x.lazily(value, s))
	}
	if condition := source.Get(node, ifKey); condition != nil {
		verdict := x.expand(condition, s)
		if !x.holds(condition, verdict) {
			return s.nothing()
		}
		s.cause = verdict.Field
	}
	if assumption := source.Get(node, assumeKey); assumption != nil && !x.assume(x.expand(assumption, s).text()) {
		return s.nothing()
	}
	if replacement := source.Get(node, ThenKey); replacement != nil {
		return x.expand(replacement, s)
	}
	value := s.nothing()
	for _, directive := range []string{MergeKey, AddKey} {
		for _, layer := range source.Elements(source.Get(node, directive)) {
			value = x.lay(value, x.expand(layer, s), layer, directive == AddKey)
		}
	}
	data := x.expandData(node, s)
	if len(data.items) == 0 && (source.Has(node, MergeKey) || source.Has(node, AddKey)) {
		return value
	}
	return Merge(value, data)
}

// lay puts one layer over a value. A layer that is repeated stands for several.
func (x *expansion) lay(value, layer *Value, written *yaml.Node, joinsLists bool) *Value {
	layers := []*Value{layer}
	if source.Has(written, eachKey) {
		layers = layer.Items()
	}
	for _, next := range layers {
		value = overlay(value, next, "", joinsLists)
	}
	return value
}

// expandData expands the keys that are no directives. A key may be an expression too.
func (x *expansion) expandData(node *yaml.Node, s scope) *Value {
	mapping := NewMapping(s.cause)
	for key, value := range source.Pairs(node) {
		if name := x.expand(key, s).text(); name != "" && !IsDirective(key.Value) {
			mapping.set(name, x.expand(value, s))
		}
	}
	return mapping
}

// lazily keeps a value that nothing uses from failing, or from looking into the cluster.
func (x *expansion) lazily(node *yaml.Node, s scope) func() *Value {
	var value *Value
	return func() *Value {
		if value == nil {
			value = x.expand(node, s)
		}
		return value
	}
}

// holds takes an absent condition as false, and one that a placeholder decides as an assumption.
func (x *expansion) holds(condition *yaml.Node, verdict *Value) bool {
	if x.isHidden(verdict) {
		return x.assume("the placeholder in " + verdict.Field.String() + " does not switch anything off")
	}
	if verdict.IsAbsent() {
		return false
	}
	node := x.filled(verdict)
	if source.TypeOf(node) != source.Bool {
		x.fail(condition, verdict.Field.String()+" is neither true nor false")
	}
	return source.IsTrue(node)
}

// assume reports whether to go by an assumption.
func (x *expansion) assume(assumption string) bool {
	if !slices.Contains(x.assumptions, assumption) {
		x.assumptions = append(x.assumptions, assumption)
	}
	return !x.Lenient
}

// isHidden reports whether a value is a text of the resource with a placeholder that has no default.
func (x *expansion) isHidden(value *Value) bool {
	if value.Type != source.String || value.node.Line == 0 {
		return false
	}
	_, isKnown := x.Fill(value.node.Value)
	return !isKnown
}

// filled is a value's node with the defaults of its placeholders, which then decide its type.
func (x *expansion) filled(value *Value) *yaml.Node {
	if value.Type != source.String || value.node.Line == 0 {
		return value.Node()
	}
	if text, _ := x.Fill(value.node.Value); text != value.node.Value {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	}
	return value.node
}
