package schema

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/source"
)

var sample = New(`{
  "$schema": "http://json-schema.org/draft-07/schema#",
  "type": "object", "required": ["version"], "additionalProperties": false,
  "properties": {
    "version": {"const": 1},
    "level": {"$ref": "#/definitions/level"},
    "count": {"type": "integer", "minimum": 0, "multipleOf": 2},
    "names": {"type": "array", "items": {"type": "string", "pattern": "^[a-z]+$", "patternErrorMessage": "a lower-case word"}},
    "rules": {"propertyNames": {"maxLength": 5}, "additionalProperties": {"oneOf": [
      {"$ref": "#/definitions/level"}, {"type": "object", "required": ["level"]}]}}
  },
  "definitions": {"level": {"type": "string", "enum": ["off", "error"]}}
}`)

func parse(t *testing.T, text string) *source.Tree {
	t.Helper()
	tree, err := source.ParseOne("f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func TestCheck(t *testing.T) {
	for text, want := range map[string]string{
		"version: 1\nlevel: off\nnames:\n":     "",
		"":                                     "1: the document lacks version",
		"- a":                                  "1: the document is a list, but must be a mapping",
		"versino: 1":                           `1: the document has the unknown key "versino"; did you mean version?`,
		"version: 2\ncolour: red":              "1: version is 2, but must be 1\n" + `2: the document has the unknown key "colour"`,
		"version: 1\nlevel: eror":              `2: level is "eror", but must be one of off, error; did you mean error?`,
		"version: 1\ncount: -2":                "2: count is -2, but must be at least 0",
		"version: 1\ncount: '2'":               `2: count is "2", but must be a whole number`,
		"version: 1\ncount: 3":                 "2: count is not valid: 3 not multipleOf 2",
		"version: 1\nnames:\n- a\n- B":         `4: names[1] is "B", but must be a lower-case word`,
		"version: 1\nrules:\n  a/b c: {x: 1}":  "3: rules[a/b c] lacks level",
		"version: 1\nrules:\n  lengthy: error": `3: a key of rules is "lengthy", but must be text of length 5 or less`,
	} {
		var got []string
		for _, mistake := range sample.Check(parse(t, text)) {
			got = append(got, fmt.Sprintf("%d: %s", mistake.Location.Line, mistake.Message))
		}
		if strings.Join(got, "\n") != want {
			t.Errorf("%q:\ngot  %q\nwant %q", text, got, want)
		}
	}
}

func TestDecode(t *testing.T) {
	var got struct {
		Level string `json:"level"`
		Count int    `json:"count"`
	}
	err := Decode(parse(t, "level: off\n<<: {count: 1e3}").Root, &got)
	if err != nil || got.Level != "off" || got.Count != 1000 {
		t.Errorf("got %+v, %v", got, err)
	}
}
