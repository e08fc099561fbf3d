package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// plainDocuments are of the kind that the quick reader must not give up on.
var plainDocuments = []string{
	"a: b\n",
	"--- # first\n# comment\napiVersion: v1 # trailing\nmetadata:\n  name: web\n\n  labels:\n    a/b.c: 'x y'\n",
	"a:\n- b\n- c: 1\n  d:\n  - - 0.5\n    - true\n-\n  e: ~\n-\nf:\n",
	"a: {b: c, d: [1, \"two\", {}], e: [],}\n'f': \"g\\n\\\"h\"\n",
	"한글: 값 # 설명\nb: [é, è]\n",
	"a: |\n  one\n\n   \ttwo\n  # three\n\nb: |-\n    four\n# five\nc: web:1.0#6\n",
	"a: 'it''s\n\n  long' # c\nb:\n- \"\\u00e9 \\\n  \\ x\"\n- ''\n",
	"  - a long\n    sentence\n  - --flag=a:b\n  - 2001-01-01",
}

func outline(node *yaml.Node) string {
	text := fmt.Sprintf("%d:%d %s %d %q\n", node.Line, node.Column, node.Tag, node.Style, node.Value)
	for _, child := range node.Content {
		text += "  " + strings.ReplaceAll(strings.TrimSuffix(outline(child), "\n"), "\n", "\n  ") + "\n"
	}
	return text
}

// disagreement is empty if the quick reader gives up or matches the library.
func disagreement(text string) string {
	quick := parseQuickly(text, new(arena))
	if quick == nil {
		return ""
	}
	root, err := parseYAML(text)
	if err != nil {
		return fmt.Sprintf("the quick reader took %q, but the library says %v", text, err)
	}
	return cmp.Diff(outline(root), outline(quick))
}

func TestQuickReaderTakesPlainYAML(t *testing.T) {
	for _, text := range plainDocuments {
		if parseQuickly(text, new(arena)) == nil {
			t.Errorf("gave up on %q", text)
		}
		if diff := disagreement(text); diff != "" {
			t.Errorf("%q (-library +quick):\n%s", text, diff)
		}
	}
}

func TestQuickReaderMatchesLibrary(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"a: ",
		"a:",
		"b: c",
		"- ",
		"-",
		"\n",
		"\n",
		"\n ",
		"\n  ",
		"\n    ",
		" ",
		"x",
		"1",
		"null",
		"é",
		" # c",
		"#",
		"|\n  ",
		"|-\n ",
		`"q"`,
		"'s'",
		`"`,
		"'",
		"{a: ",
		"[",
		"]",
		"}",
		", ",
		":",
		"\t",
		"---",
		"?",
		`\`,
	})
	documents := rapid.SliceOfN(piece, 1, 12)
	for seed := range 20_000 {
		text := "k:" + strings.Join(documents.Example(seed), "")
		if diff := disagreement(text); diff != "" {
			t.Fatalf("%q (-library +quick):\n%s", text, diff)
		}
	}
}

func FuzzQuickReader(f *testing.F) {
	for _, text := range plainDocuments {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if diff := disagreement(Text([]byte(text))); diff != "" {
			t.Errorf("(-library +quick):\n%s", diff)
		}
	})
}
