// Package recipe is the small language in which a custom resource's pods are described: YAML in which a text
// that starts with = is a CEL expression, and in which a few keys repeat, drop or merge a mapping.
//
// recipe.go compiles a recipe, and expand.go follows one for a resource. Each Value of the result knows the field
// of the resource that it stands for, so a recipe need not say where findings point. merge.go lays values over each
// other. expression.go, operand.go and functions.go connect them to CEL. The package knows nothing of pods.
package recipe

import (
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/source"
)

// These keys direct how a mapping is expanded, in this order.
const (
	// eachKey repeats an item of a list: for each item of a list, each entry of a mapping, or a number of times.
	eachKey = "each"
	// letKey names values.
	letKey = "let"
	// ifKey drops the mapping unless its value is true.
	ifKey = "if"
	// assumeKey says what the mapping rests on. A lenient expansion drops it.
	assumeKey = "assume"
	// ThenKey gives a value that takes the mapping's place.
	ThenKey = "then"
	// MergeKey lists values that are laid over each other as patches.
	MergeKey = "merge"
	// AddKey is MergeKey, but joins lists.
	AddKey = "add"
)

// IsDirective reports whether a key is one of the language, and not data.
func IsDirective(key string) bool {
	switch key {
	case eachKey, letKey, ifKey, assumeKey, ThenKey, MergeKey, AddKey:
		return true
	}
	return false
}

// IsExpression reports whether a node is a text that starts with =.
func IsExpression(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && strings.HasPrefix(node.Value, "=")
}

// Recipe is safe for concurrent use.
type Recipe struct {
	tree        *source.Tree
	root        *yaml.Node
	expressions map[*yaml.Node]*expression
}

// New prepares the recipe at a node of a tree. An expression is compiled when it is first needed, or by Mistakes.
func New(tree *source.Tree, root *yaml.Node) *Recipe {
	r := &Recipe{tree: tree, root: root, expressions: map[*yaml.Node]*expression{}}
	var names []string
	environment := sync.OnceValues(func() (*cel.Env, error) { return environmentWith(names) })
	walk(root, func(node *yaml.Node) {
		if IsExpression(node) {
			r.expressions[node] = newExpression(strings.TrimSpace(node.Value[1:]), environment)
		}
		for name := range source.Pairs(source.Get(node, letKey)) {
			names = append(names, name.Value)
		}
	})
	return r
}

func walk(node *yaml.Node, visit func(*yaml.Node)) {
	visit(node)
	for _, child := range node.Content {
		walk(child, visit)
	}
}

// Mistakes lists the expressions that do not compile, and the directives that are misused.
func (r *Recipe) Mistakes() (mistakes []*source.Error) {
	walk(r.root, func(node *yaml.Node) {
		if e := r.expressions[node]; e != nil {
			if _, err := e.program(); err != nil {
				mistakes = append(mistakes, r.errorAt(node, "the expression does not compile: "+err.Error()))
			}
		}
		for key, value := range source.Pairs(node) {
			if wanted := misuse(key.Value, value); wanted != "" {
				mistakes = append(mistakes, r.errorAt(key, key.Value+" takes "+wanted))
			}
		}
	})
	return mistakes
}

// misuse says what a directive takes, if it is given something else.
func misuse(key string, value *yaml.Node) (wanted string) {
	switch {
	case key == ifKey && !IsExpression(value),
		key == eachKey && !IsExpression(value) && source.TypeOf(value) == source.String:
		return "an expression, which starts with ="
	case key == letKey && value.Kind != yaml.MappingNode:
		return "a mapping from names to values"
	case key == assumeKey && source.TypeOf(value) != source.String:
		return `a text that completes "it is assumed that"`
	case (key == MergeKey || key == AddKey) && value.Kind != yaml.SequenceNode:
		return "a list"
	}
	return ""
}

func (r *Recipe) errorAt(node *yaml.Node, message string) *source.Error {
	return &source.Error{Location: r.tree.At(nil, node), Message: message}
}
