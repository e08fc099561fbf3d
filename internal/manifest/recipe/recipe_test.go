package recipe_test

import (
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/manifest/recipe"
	"github.com/schedlint/schedlint/internal/source"
)

const resource = `
spec:
  count: 3
  open: ${COUNT}
  empty: ""
  list: [{name: a, size: 1}, {name: b, size: 2}]
  pod: {containers: [{name: main, cpu: 1}], tolerations: [x]}
`

func parse(t *testing.T, text string) *source.Tree {
	t.Helper()
	tree, err := source.ParseOne("recipe.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func expand(t *testing.T, text string, isLenient bool) (recipe.Result, error) {
	t.Helper()
	tree := parse(t, text)
	return recipe.New(tree, tree.Root).Expand(recipe.Input{
		Resource: recipe.Written(parse(t, resource).Root, source.Field{}),
		Fill:     func(text string) (string, bool) { return text, !strings.Contains(text, "${") },
		Lenient:  isLenient,
	})
}

func flowText(t *testing.T, value *recipe.Value) string {
	t.Helper()
	text, err := yaml.NewRNode(
		&yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Content: []*yaml.Node{value.Node()}},
	).String()
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(text[1:len(text)-2], `"`, "")
}

func TestExpand(t *testing.T) {
	for text, want := range map[string]string{
		"=spec.count * 2":                  "6 at spec.count",
		"= spec.count":                     "3 at spec.count",
		"=first(spec.none, spec.empty, 4)": "4 at spec.none",
		"=spec.none.deeper == null":        "true at spec.none.deeper",
		"=spec.open + 1":                   "'${COUNT}' at spec.open",
		"=sum(spec.list.map(x, x.size))":   "3 at spec.list[0].size",
		"=binarySize('1g', 'b')":           "1073741824 at spec",
		"[{each: =spec.list, if: =item.size > 1, then: =item.name}]":             "[b] at spec",
		"[{each: 2, let: {n: =item + 1}, =string(n): =key}]":                     "[{1: 0}, {2: 1}] at spec",
		"{merge: [=spec.pod], containers: [{name: main, cpu: 2}, {name: more}]}": "{containers: [{name: main, cpu: 2}, {name: more}], tolerations: [x]} at spec.pod",
		"{add: [=spec.pod.tolerations, [z]]}":                                    "[x, z] at spec.pod.tolerations",
	} {
		result, err := expand(t, text, false)
		if got := flowText(t, result.Value) + " at " + result.Field.String(); got != want || err != nil {
			t.Errorf("%s: got %s (%v), want %s", text, got, err, want)
		}
	}
}

func TestLenientExpansionDropsWhatIsAssumed(t *testing.T) {
	for isLenient, want := range map[bool]string{false: "2", true: "1"} {
		result, _ := expand(t, "{merge: [1, {assume: it doubles, then: 2}]}", isLenient)
		if got := flowText(t, result.Value); got != want || !slices.Equal(result.Assumptions, []string{"it doubles"}) {
			t.Errorf("got %s and %v, want %s", got, result.Assumptions, want)
		}
	}
}

func TestFailures(t *testing.T) {
	for text, want := range map[string]string{
		"=spec.none + 1":                  "line 1 of recipe.yaml fails on it",
		"{if: =spec.count, then: 1}":      "spec.count is neither true nor false",
		"[{each: =spec.count * 1000000}]": "more than 10000 parts",
		"=quantity(spec.list[0].name)":    "no quantity (it reads spec.list[0].name)",
	} {
		if _, err := expand(t, text, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
