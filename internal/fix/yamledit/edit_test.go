package yamledit

import (
	"errors"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

func set(field, value string) finding.Edit {
	return finding.Edit{Operation: finding.Set, Field: source.Dotted(field), Value: value}
}

func add(field, value string) finding.Edit {
	return finding.Edit{Operation: finding.Append, Field: source.Dotted(field), Value: value}
}

func remove(field string) finding.Edit {
	return finding.Edit{Operation: finding.Remove, Field: source.Dotted(field)}
}

func move(from, to string) finding.Edit {
	return finding.Edit{Operation: finding.Move, Field: source.Dotted(from), To: source.Dotted(to)}
}

func TestOnlyTheEditedLinesChange(t *testing.T) {
	tests := []struct {
		name, before string
		edit         finding.Edit
		after        string
	}{
		{"scalar keeps its comment", "a:   1   # why\nb: 2\n", set("a", "3"), "a:   3   # why\nb: 2\n"},
		{"string keeps its quotes", "a: 'it''s'\nb: 1\n", set("a", "Honor"), "a: 'Honor'\nb: 1\n"},
		{"number drops the quotes", "a: \"25%\"\n", set("a", "0"), "a: 0\n"},
		{"word for true is quoted", "a: x\n", set("a", `"yes"`), "a: \"yes\"\n"},
		{"equal value", "a: {b:   1}\n", set("a", "b: 1"), "a: {b:   1}\n"},
		{"columns count characters", "a: {이름: 값, b: 1}\n", set("a.b", "2"), "a: {이름: 값, b: 2}\n"},
		{"last of duplicate keys", "a: 1\na: 2\n", set("a", "3"), "a: 1\na: 3\n"},
		{"unused anchor stays", "a: &x 1\n", set("a", "2"), "a: &x 2\n"},
		{"absent value", "a: # why\nb: 1\n", set("a", "2"), "a: 2 # why\nb: 1\n"},
		{"empty mapping opens", "a: {} # why\nb: 1\n", set("a.c", "2"), "a: # why\n  c: 2\nb: 1\n"},
		{
			"new key follows the indentation",
			"a:\n    b: 1\n\n# next\nc: 1\n",
			set("a.d.e", "2"),
			"a:\n    b: 1\n    d:\n        e: 2\n\n# next\nc: 1\n",
		},
		{
			"new key goes above a template",
			"r: 1\n# pods\ntemplate:\n  a: 1\n",
			set("s", "2"),
			"r: 1\ns: 2\n# pods\ntemplate:\n  a: 1\n",
		},
		{
			"new key below a block string",
			"a: |\n  # text\n\n  more\n",
			set("b", "1"),
			"a: |\n  # text\n\n  more\nb: 1\n",
		},
		{"new key below nested comments", "a:\n  b: 1\n  # c: 2\n", set("d", "1"), "a:\n  b: 1\n  # c: 2\nd: 1\n"},
		{"no final newline", "a: 1\nb: 2", set("c", "3"), "a: 1\nb: 2\nc: 3"},
		{"mapping merges", "a:\n  b: 1 # stays\n  c: 2\n", set("a", "{b: 1, d: 3}"), "a:\n  b: 1 # stays\n  d: 3\n"},
		{"dashes below their key", "a:\n- x\n", set("b", "[{c: 1, d: 2}]"), "a:\n- x\nb:\n- c: 1\n  d: 2\n"},
		{"append", "a:\n  - b: 1\n    c: 2\nd: 1\n", add("a", "{b: 3}"), "a:\n  - b: 1\n    c: 2\n  - b: 3\nd: 1\n"},
		{"append makes the list", "a: 1\n", add("b", "x"), "a: 1\nb:\n  - x\n"},
		{"flow mapping", "a: { b: 1 }\n", set("a.c", "[x]"), "a: { b: 1, c: [x] }\n"},
		{"flow list", "a: [x]\n", add("a", "z"), "a: [x, z]\n"},
		{
			"JSON",
			"{\n\t\"a\": 1\n}\n",
			set("b.c", "Honor"),
			"{\n\t\"a\": 1,\n\t\"b\": {\n\t\t\"c\": \"Honor\"\n\t}\n}\n",
		},
		{"JSON that is not YAML", `{"a": "x\/y"}`, set("b", "1"), `{"a": "x\/y", "b": 1}`},
		{
			"KYAML",
			"{\n  a: \"x\", # why\n}\n",
			set("b.c", "z"),
			"{\n  a: \"x\", # why\n  b: {\n    c: \"z\",\n  },\n}\n",
		},
		{"remove takes empty parents", "a:\n  b:\n    - c: 1\nd: 1\n", remove("a.b.0"), "d: 1\n"},
		{
			"remove spares comments",
			"# above\na:\n  # within\n  b: 1\nd: 1\n",
			remove("a.b"),
			"# above\n  # within\nd: 1\n",
		},
		{"remove an item's first key", "a:\n- b: 1\n  c: 2\n", remove("a.0.b"), "a:\n- c: 2\n"},
		{"remove an item", "a:\n- x\n-\n  b: 1\n- z\n", remove("a.1"), "a:\n- x\n- z\n"},
		{"remove the last line", "a: 1\nb: 2", remove("b"), "a: 1"},
		{"remove from flow", "a: {b: 1, c: 2, d: 3}\n", remove("a.c"), "a: {b: 1, d: 3}\n"},
		{"remove the last of flow", "a: {b: 1, c: 2}\n", remove("a.c"), "a: {b: 1}\n"},
		{"remove the last of JSON", "{\n \"a\": 1,\n \"b\": [\n  2\n ]\n}", remove("b"), "{\n \"a\": 1\n}"},
		{"rename", "replica: 3 # why\n", move("replica", "replicas"), "replicas: 3 # why\n"},
		{"rename in JSON", `{"replica": 3}`, move("replica", "replicas"), `{"replicas": 3}`},
		{
			"move carries comments", "s: # why\n  # fast\n  disk: 'ssd'\nt:\n  u:\n    a: 1\n", move("s", "t.u.s"),
			"t:\n  u:\n    a: 1\n    s: # why\n      # fast\n      disk: 'ssd'\n",
		},
		{
			"move carries the comment above",
			"t:\n  # why\n  s: 1\n  u:\n    a: 1\n",
			move("t.s", "t.u.s"),
			"t:\n  u:\n    a: 1\n    # why\n    s: 1\n",
		},
		{"move below itself", "a:\n- x\n", move("a", "a.terms"), "a:\n  terms:\n  - x\n"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got, err := Apply(test.before, []finding.Edit{test.edit})
			if diff := cmp.Diff(test.after, got); err != nil || diff != "" {
				t.Errorf("error %v, difference:\n%s", err, diff)
			}
		})
	}
}

func TestParentThatGetsAnotherChildStays(t *testing.T) {
	got, err := Apply("spec: # why\n  least: 3\n", []finding.Edit{remove("spec.least"), set("spec.most", "1")})
	if want := "spec: # why\n  most: 1\n"; err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestUnsafeEditsAreRefused(t *testing.T) {
	const anchored = "base: &x\n  a: 1\ncopy: *x\nmerged:\n  <<: *x\n  own: 1\n"
	tests := []struct {
		name, text string
		edit       finding.Edit
		want       error
	}{
		{"below an anchor", anchored, set("base.a", "2"), ErrShared},
		{"through an alias", anchored, set("copy.a", "2"), ErrShared},
		{"merged key", anchored, set("merged.a", "2"), ErrShared},
		{"removing an anchor", "a:\n  b: &x 1\nc: *x\n", remove("a"), ErrShared},
		{"a block string would gain a newline", "a: |\n  text", set("b", "1"), ErrLayout},
		{"empty file", "# nothing\n", set("b", "1"), ErrLayout},
	}
	for _, test := range tests {
		if _, err := Apply(test.text, []finding.Edit{test.edit}); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, err, test.want)
		}
	}
	impossible := []finding.Edit{
		remove("absent"),
		set("a.b", "1"),
		set("list.3.b", "1"),
		add("a", "1"),
		move("a", "list"),
	}
	for _, edit := range impossible {
		if got, err := Apply("a: 1\nlist: [x]\n", []finding.Edit{edit}); err == nil {
			t.Errorf("%v gave %q", edit, got)
		}
	}
}

// Whatever the text, an edit is refused or gives YAML that holds its value.
func FuzzApply(f *testing.F) {
	f.Add("a:\n  b: [1, {c: 2}]\nd: |\n  x\n")
	f.Add(`{"a": {"b": null}}`)
	f.Add("? a\n: &x !!map {b, c}\nd: *x\n")
	f.Add("a:\n- - b:\n")
	edits := []finding.Edit{remove("a.b"), remove("a.0"), add("a.b", "{c: 1}"), move("a.b", "d.e"), move("a", "e")}
	f.Fuzz(func(t *testing.T, text string) {
		for _, edit := range edits {
			_, _ = Apply(text, []finding.Edit{edit}) // This must only not panic.
		}
		edited, err := Apply(text, []finding.Edit{set("a.b", "c: 7")})
		if err != nil {
			return
		}
		if root, err := parse(edited); err != nil || !slices.Contains(sortedLeaves(root), "a.b.c!!int7") {
			t.Errorf("%q became %q", text, edited)
		}
	})
}
