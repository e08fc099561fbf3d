package source

import (
	"fmt"
	"strings"
	"testing"
)

// marked returns the part of the excerpt that a location spans.
func marked(at Location) string {
	if at.Excerpt == "" {
		return "(hidden)"
	}
	return string([]rune(at.Excerpt)[at.Column-1 : at.EndColumn-1])
}

func TestLocate(t *testing.T) {
	tree := mustParse(t, `spec:
  replicas: 5 # five
  이름: {가: "a \" b", 나: [1, 'it''s']}
  list:
    - name: a
      empty:
    - plain
  text: |
    line
  anchored: &x 1
  aliased: *x
`)
	for path, want := range map[string]string{
		"spec":              "1 spec",
		"spec.replicas":     "2 replicas: 5",
		"spec.absent.below": "1 spec",
		"spec.이름":           `3 이름: {가: "a \" b", 나: [1, 'it''s']}`,
		"spec.이름.가":         `3 가: "a \" b"`,
		"spec.이름.나.1":       "3 'it''s'",
		"spec.list.0":       "5 name: a",
		"spec.list.0.empty": "6 empty",
		"spec.list.1":       "7 plain",
		"spec.list.2":       "4 list",
		"spec.text":         "8 text: |",
		"spec.anchored":     "10 anchored: &x 1",
		"spec.aliased":      "11 aliased",
	} {
		at := tree.Locate(Dotted(path))
		if got := fmt.Sprint(at.Line, " ", marked(at)); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestLongLinesAreClipped(t *testing.T) {
	tree := mustParse(t, `{"a": 1, "pad": "`+strings.Repeat("é", 5000)+`", "b": 2}`)
	if at := tree.Locate(Field{"a"}); marked(at) != `"a": 1` || len([]rune(at.Excerpt)) > longestExcerpt+1 {
		t.Errorf("near the start: got %+v", at)
	}
	if at := tree.Locate(Field{"b"}); at.Excerpt != "" || at.Column != 5021 {
		t.Errorf("beyond the cut: got %+v", at)
	}
}

func TestSecretsStayOutOfLocations(t *testing.T) {
	for text, path := range map[string]string{
		"kind: Secret\ndata:\n  key: hunter2\n":                                              "data.key",
		"{kind: Secret, metadata: {name: a}, stringData: {key: hunter2}}":                    "metadata.name",
		`{"items": [{"kind": "Pod", "x": 1}, {"kind": "Secret", "data": {"k": "hunter2"}}]}`: "items.0.x",
		`{"replicas": 1, "env": [{"name": "A", "value": "hunter2"}]}`:                        "replicas",
		"{replicas: 1, env: [{name: A, value: hunter2}], env: []}":                           "replicas",
		"db: {replicas: 1, password: hunter2}\n":                                             "db.replicas",
		"secretGenerator: [{name: a, literals: [k=hunter2]}]\n":                              "secretGenerator.0.name",
	} {
		if at := mustParse(t, text).Locate(Dotted(path)); at.Excerpt != "" || at.Line == 0 {
			t.Errorf("%q: got %+v", text, at)
		}
	}
	for text, path := range map[string]string{
		"items:\n- kind: Secret\n  data: {k: hunter2}\n- replicas: 1\n": "items.1.replicas",
		"env: []\ntolerations:\n- value: gpu\n":                         "tolerations.0.value",
		"automountServiceAccountToken: 1\n":                             "automountServiceAccountToken",
	} {
		if at := mustParse(t, text).Locate(Dotted(path)); at.Excerpt == "" {
			t.Errorf("%q: the excerpt is hidden", text)
		}
	}
}

func TestSecretsStayOutOfErrors(t *testing.T) {
	for _, text := range []string{
		"kind: Secret\ndata:\n  key: \"hunter2\n",
		"data:\n  key: *hunter2\nkind: Secret\n",
		"kind: Secret\ndata:\n  key: hunter2\n  key: hunter2\n",
		`{"kind": "Secret", "data": {"key": "hunter2}}`,
		"env:\n- name: A\n  value: hunter2: x\n",
		"env:\n- value: hunter2\n  value: hunter2\n",
	} {
		tree, err := ParseOne("f", []byte(text))
		said := ""
		if err != nil {
			said = fmt.Sprintf("%+v", *err)
		} else if len(tree.Duplicates) > 0 {
			said = fmt.Sprintf("%+v", tree.Duplicates)
		}
		if said == "" || strings.Contains(said, "hunter2") {
			t.Errorf("%q: got %s", text, said)
		}
	}
}

func TestScalarsReadAsKubectlReadsThem(t *testing.T) {
	for text, want := range map[string]Type{
		"~": Null, "": Null,
		"yes": Bool, "Off": Bool, "y": Bool,
		"1.0": Number, "1e3": Number, "0x1F": Number, "1_000": Number, "-.5": Number, `!!int "1"`: Number,
		"'yes'": String, "yES": String, `""`: String, "1.2.3": String, "100m": String, "0x1p2": String,
		"2001-01-01": String, "12:30": String, "!!str 1": String, "!Ref x": String,
	} {
		if got := TypeOf(Get(mustParse(t, "a: "+text).Root, "a")); got != want {
			t.Errorf("%s: got type %d, want %d", text, got, want)
		}
	}
	for text, want := range map[string]int64{"0644": 420, "0o17": 15, "09": 9, "5.0": 5, "64e6": 64e6, "-3": -3} {
		if got, ok := Int(Get(mustParse(t, "a: "+text).Root, "a")); !ok || got != want {
			t.Errorf("%s: got %d, %t; want %d", text, got, ok, want)
		}
	}
}

func FuzzSplitAndParse(f *testing.F) {
	seeds := []string{
		aliasBomb(),
		`{"items": [{"a": 1}, []]} {"b": "\/"}`,
		"items:\n- a: &x {b: ${C}}\n  <<: *x\n---\n[\n",
		"a: b\n",
		"--- # first\n# comment\napiVersion: v1 # trailing\nmetadata:\n  name: web\n\n  labels:\n    a/b.c: 'x y'\n",
		"a:\n- b\n- c: 1\n  d:\n  - - 0.5\n    - true\n-\n  e: ~\n-\nf:\n",
		"a: {b: c, d: [1, \"two\", {}], e: [],}\n'f': \"g\\n\\\"h\"\n",
		"한글: 값 # 설명\nb: [é, è]\n",
		"a: |\n  one\n\n   \ttwo\n  # three\n\nb: |-\n    four\n# five\nc: web:1.0#6\n",
		"a: 'it''s\n\n  long' # c\nb:\n- \"\\u00e9 \\\n  \\ x\"\n- ''\n",
		"  - a long\n    sentence\n  - --flag=a:b\n  - 2001-01-01",
	}
	for _, text := range seeds {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		lines := strings.Count(Text(data), "\n") + 1
		check := func(at Location) {
			if at.Line < 1 || at.Line > lines+1 || at.Column < 1 {
				t.Errorf("%+v is outside the file", at)
			}
		}
		for _, whole := range Split("f", data) {
			envelope, items, _ := whole.Items()
			for _, document := range append(items, envelope, whole) {
				tree, err := document.Parse()
				if err != nil {
					check(err.Location)
					continue
				}
				check(tree.Locate(nil))
				for key, value := range Pairs(tree.Root) {
					check(tree.At(key, value))
					check(tree.Locate(Field{key.Value, "0"}))
				}
			}
		}
	})
}
