package yamledit

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// An edit of the text must mean what the same edit of the tree means, in
// whatever way the text is laid out.
func TestTextEditsEqualTreeEdits(t *testing.T) {
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 0))
		tree := randomCollection(random, yaml.MappingNode, 3)
		tree.Content = append(tree.Content, stringNode("kind"), stringNode("Kept"))
		before := layOut(t, random, tree)
		edit := editTree(random, tree)

		after, err := Apply(before, []finding.Edit{edit})
		if err != nil {
			t.Fatalf("seed %d: %+v: %v\n%s", seed, edit, err, before)
		}
		root, _ := parse(after)
		sameMeaning := slices.Equal(sortedLeaves(root), sortedLeaves(tree))
		sameFormat := json.Valid([]byte(before)) == json.Valid([]byte(after))
		if !sameMeaning || !sameFormat {
			t.Fatalf("seed %d: %+v turned\n%s\ninto\n%s", seed, edit, before, after)
		}
	}
}

func randomValue(random *rand.Rand, depth int) *yaml.Node {
	switch choice := random.IntN(6); {
	case depth > 0 && choice < 2:
		return randomCollection(random, yaml.MappingNode, depth-1)
	case depth > 0 && choice < 4:
		return randomCollection(random, yaml.SequenceNode, depth-1)
	case choice == 4:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagInt, Value: fmt.Sprint(random.IntN(99))}
	}
	words := []string{"web", "25%", "it's", `say "hi"`, "a, b: [c] }", "값", "two\nlines\n", "x # y", ""}
	return stringNode(words[random.IntN(len(words))])
}

func randomCollection(random *rand.Rand, kind yaml.Kind, depth int) *yaml.Node {
	n := &yaml.Node{Kind: kind}
	for i := range 1 + random.IntN(3) {
		if kind == yaml.MappingNode {
			n.Content = append(n.Content, stringNode(fmt.Sprint("key", i)))
		}
		n.Content = append(n.Content, randomValue(random, depth))
	}
	return n
}

// layOut writes a tree as JSON, KYAML, block YAML or a mix of block and flow style.
func layOut(t *testing.T, random *rand.Rand, tree *yaml.Node) string {
	step := spaces(2 + 2*random.IntN(2))
	var laid string
	switch random.IntN(6) {
	case 0:
		laid = style{step: "\t", quoteKeys: true, quoteStrings: true}.expanded(tree, "")
	case 1:
		laid = style{quoteKeys: true, quoteStrings: true}.inline(tree)
	case 2:
		laid = style{step: step, quoteStrings: true, trailingCommas: true}.expanded(tree, "")
		laid = strings.ReplaceAll(laid, "\n", " # note\n")
	case 3:
		laid = strings.ReplaceAll(style{step: step, dashStep: step}.block(tree, ""), "\n", " # note\n\n")
	default:
		for _, n := range allNodes(tree) {
			if n != tree && len(n.Content) > 0 && random.IntN(4) == 0 {
				n.Style = yaml.FlowStyle
			}
		}
		encoded, err := yaml.Marshal(tree)
		if err != nil {
			t.Fatal(err)
		}
		laid = regexp.MustCompile(`(?m)^key1`).ReplaceAllString(string(encoded), "# note\nkey1")
	}
	return laid
}

// editTree makes a random edit to tree, and returns it.
func editTree(random *rand.Rand, tree *yaml.Node) finding.Edit {
	nodes := trail{tree, child(tree, 0)}
	field := source.Field{"key0"}
	for len(nodes.last().Content) > 0 && random.IntN(4) > 0 {
		i := random.IntN(childCount(nodes.last()))
		field = field.Key(childName(nodes.last(), i))
		nodes = append(nodes, child(nodes.last(), i))
	}
	target := nodes.last()
	value := randomValue(random, 2)
	edit := finding.Edit{Field: field, Value: style{}.inline(value)}
	switch choice := random.IntN(5); {
	case choice == 0:
		edit.Operation = finding.Remove
		prune(nodes, field)
	case choice == 1:
		edit.Operation = finding.Move
		edit.To = source.Field{"moved", "here"}
		tree.Content = append(tree.Content, nest(edit.To, target).Content...)
		prune(nodes, field)
	case choice < 4 && target.Kind == yaml.SequenceNode:
		edit.Operation = finding.Append
		target.Content = append(target.Content, value)
	case choice < 4 && target.Kind == yaml.MappingNode:
		edit.Field = field.Key("new")
		target.Content = append(target.Content, stringNode("new"), value)
	default:
		*target = *value
	}
	return edit
}

// prune removes the last node of a trail, and each ancestor that this leaves empty.
func prune(nodes trail, field source.Field) {
	parent, i := nodes.slot(field)
	width := len(parent.Content) / childCount(parent)
	parent.Content = slices.Delete(parent.Content, i*width, (i+1)*width)
	if len(parent.Content) == 0 {
		prune(nodes[:len(nodes)-1], field)
	}
}
