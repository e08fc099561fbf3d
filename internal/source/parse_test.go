package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func mustParse(t *testing.T, text string) *Tree {
	t.Helper()
	tree, err := ParseOne("f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// summary gives each document's value of "a" with its line, or "!" and the
// line of its error.
func summary(documents []Document) string {
	var parts []string
	for _, document := range documents {
		if tree, err := document.Parse(); err != nil {
			parts = append(parts, fmt.Sprintf("!%d", err.Location.Line))
		} else {
			at := tree.Locate(Field{"a"})
			parts = append(parts, fmt.Sprintf("%s@%d:%d", GetString(tree.Root, "a"), at.Line, at.Column))
		}
	}
	return strings.Join(parts, " ")
}

func TestEncodings(t *testing.T) {
	padding := "# " + strings.Repeat("값😀", 5000) + "\r\n"
	for name, saved := range map[string]encoding.Encoding{
		"UTF-8 with a mark":    unicode.UTF8BOM,
		"UTF-16LE with a mark": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE with a mark": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		data, err := saved.NewEncoder().Bytes([]byte("a: 값\r\n---\r\n" + padding + "a: b\r\n"))
		if got := summary(Split("f", data)); err != nil || got != "값@1:1 b@4:1" {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestOtherEncodingsAreRefused(t *testing.T) {
	for name, saved := range map[string]encoding.Encoding{
		"UTF-16LE":             unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16BE":             unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"UTF-32LE":             utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM),
		"UTF-32LE with a mark": utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
		"UTF-32BE with a mark": utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
	} {
		data, _ := saved.NewEncoder().Bytes([]byte("# comment\r\na: 값\r\n"))
		_, err := ParseOne("f", data)
		if err == nil || !strings.Contains(err.Message, "UTF-32") || !strings.Contains(err.Remedy, "UTF-8") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "",
		"---\n# nothing\n---\n\n--- # c\na: 1":  "1@6:1",
		"a: 1\r---  \ra: 2\r":                   "1@1:1 2@3:1",
		"%YAML 1.2\n---\na: 1\n...\na: 2\n":     "1@3:1 2@5:1",
		"b: |\n  ---\n  a: 2\na: 1\n":           "1@4:1",
		"a: 1\n---\na: [\n---\na: 3\n":          "1@1:1 !3 3@5:1",
		"a: 1\n\uFEFF---\n\uFEFFa: 2\n":         "1@1:1 2@3:1",
		"\uFEFF# caf\xe9\na: 1\n":               "1@2:1",
		"# caf\xe9\na: 1\n":                     "1@2:1",
		"b: \"x\u2028y\"\na: 1\n":               "1@2:1",
		"--- {a: 1}\n---\n{\n  a: \"2\",\n}\n":  "1@1:6 2@4:3",
		"{\n\t\"a\": \"x\\/\\ud83d\\ude00\"\n}": "x/😀@2:2",
		`{"a":1} {"a":2}` + "\n" + `{"a":3}`:    "1@1:2 2@1:10 3@2:2",
		"{\"a\": 1}\n# done\n":                  "1@1:2",
		"# c\n---\n{\"a\": \"x\\/\"}\n":         "x/@3:2",
		"{\"a\": 1}\n{\"a\": \n":                "1@1:2 !2",
		"b: {c: ${C}}\na: ${A:=1}\n":            "${A:=1}@2:1",
		"b: &x 1\na: *x\n":                      "1@2:1",
		"<<: [{a: 1}, {a: 2}]\n":                "1@1:7",
		"a: own\n<<: {a: merged}\n":             "own@1:1",
	} {
		if got := summary(Split("f", []byte(text))); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestDuplicateKeys(t *testing.T) {
	var many strings.Builder
	for i := range 50 {
		fmt.Fprintf(&many, "k%d: 0\n", i)
	}
	for text, line := range map[string]int{
		"a: 1\nb: 2\na: 3\n":                3,
		"{\"a\": 1,\n\"a\": 3}":             2,
		"a: 1\n" + many.String() + "a: 3\n": 52,
	} {
		tree := mustParse(t, text)
		if got := tree.Duplicates; len(got) != 1 || got[0].Location.Line != line || got[0].EarlierLine != 1 {
			t.Errorf("%q: got %+v", text, got)
		}
		if got := GetString(tree.Root, "a"); got != "3" {
			t.Errorf("%q: got the value %s, want the last", text, got)
		}
	}
}

func aliasBomb() string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	return text
}

func TestErrors(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, test := range []struct {
		text  string
		line  int
		words string
	}{
		{"a:\n  b: 1\n\tc: 2\n", 3, "tab"},
		{"a:\n\tb: 1\n", 2, "tab"},
		{"a:\n<<<<<<< HEAD\n  b: 1\n=======\n  b: 2\n>>>>>>> topic\n", 2, "merge conflict"},
		{"a: 1\nb: \"cut", 2, "never closed"},
		{"a: 1\nb: [5\nc: 2\nd: 3\n", 2, "closing ]"},
		{"z: 0\na:\n    b: 1\n    c: 2\n  d: 3\ne: 4\n", 5, "does not fit"},
		{"a: 1\nb: 2\n  c: 3\n", 3, "a key stands"},
		{"a: 1\nb:2\nc: 3\n", 2, "colon"},
		{"  a: 1\nb: 2\n", 2, "follows the end"},
		{"a: 1\nb: *nowhere\n", 2, "anchor"},
		{"a: 1\nb: x\x01\n", 2, "U+0001"},
		{"a:\n\u00a0\u00a0b: 1\n", 2, "no-break space"},
		{"a:\u00a01\nb: 2\n", 1, "no-break space"},
		{"```yaml\na: 1\n```\n", 1, "Markdown"},
		{"a:\n  <<: 1\n", 2, "not a mapping"},
		{"a: &a\n  b: *a\n", 2, "contains it"},
		{"? [a]\n: b\n", 1, "must be text"},
		{"{\n\"a\": 1\n\"b\": 2\n}", 3, "not valid JSON"},
		{"{\n\"a\": [1,\n", 2, "brackets"},
		{"a: 1\n---\nb: 2\n", 2, "second document"},
		{aliasBomb(), 5, "aliases expand"},
		{"a: 1\nb: " + nested(MaxDepth+1), 2, "nested deeper"},
		{"a: 1\nb: " + nested(50_000), 2, "nested deeper"},
		{`{"a": ` + nested(50_000) + "}", 1, "nested deeper"},
		{"a: " + strings.Repeat("x", MaxDocumentBytes), 1, "16 MiB"},
	} {
		_, err := ParseOne("f", []byte(test.text))
		if err == nil || err.Templated {
			t.Errorf("%.60q: got %+v, want a syntax error", test.text, err)
		} else if err.Location.Line != test.line || !strings.Contains(err.Message, test.words) {
			t.Errorf("%.60q: got %v; want %q at line %d", test.text, err, test.words, test.line)
		}
	}
}

func TestTemplates(t *testing.T) {
	for text, want := range map[string]bool{
		"a: {{ replicas }}\n":           true,
		"{{- if .Values.x }}\na: 1\n":   true,
		"a: 1\n{% if x %}\n":            true,
		"a: 1\n${MORE}\nb: 2\n":         true,
		"a: \"{{ x }}\"\nb: [\n":        false,
		"# {{ x }}\nb: [\n":             false,
		"a: |\n  {{ x }}\nb: [\n":       false,
		"a: >-\n  text\nb: {{ .x }} y ": true,
	} {
		if _, err := ParseOne("f", []byte(text)); err == nil || err.Templated != want {
			t.Errorf("%q: got %+v, want Templated %t", text, err, want)
		}
	}
}

func TestItems(t *testing.T) {
	for text, want := range map[string]string{
		"v: 1\nitems:\n- a: 1\n  b:\n  - 2\n# c\n\n- a: 3\nkind: List\n":                "1@3:3 3@8:3",
		"kind: List\nitems:\n  - a: 1\n  - a: [\n  - {a: 3}":                            "1@3:5 !4 3@5:6",
		"{\"x\": [\"]\"], \"items\": [\n {\"a\": 1},{\"a\": 2}\n], \"kind\": \"List\"}": "1@2:3 2@2:12",
		`{"kind": "List", "items": []}`:                                                 "",
	} {
		envelope, items, ok := Split("f", []byte(text))[0].Items()
		tree, err := envelope.Parse()
		if !ok || err != nil || GetString(tree.Root, "kind") != "List" {
			t.Errorf("%q: the envelope is no List: %t, %v", text, ok, err)
		}
		if got := summary(items); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{"a: 1\n", "items:\n  a: 1\n", "items: [a]\n", `{"a": {"items": []}}`, "[1]"} {
		if _, _, ok := Split("f", []byte(text))[0].Items(); ok {
			t.Errorf("%q was taken for a List", text)
		}
	}
}

func TestReadFileRefusesHugeFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sparse.yaml")
	if err := os.WriteFile(path, []byte("a: 1"), 0o600); err != nil {
		t.Fatal(err)
	}
	if data, err := ReadFile(path); err != nil || string(data) != "a: 1" {
		t.Errorf("got %q, %v", data, err)
	}
	if err := os.Truncate(path, MaxFileBytes+1); err != nil {
		t.Skip("cannot make a sparse file:", err)
	}
	if _, err := ReadFile(path); err == nil || !strings.Contains(err.Error(), "512 MiB") {
		t.Errorf("got %v, want the limit", err)
	}
}
