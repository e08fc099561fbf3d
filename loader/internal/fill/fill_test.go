package fill

import (
	"strings"
	"testing"
)

func FuzzTemplates(f *testing.F) {
	for _, seed := range []string{
		"{{ name }}-{{path.basename}}",
		"{{ .name | normalize }}",
		"{{ slugify 3 false .name }}",
		"{{",
		"{{ .name | fromYaml | toYaml }}",
		"{{ slugify -1 .name }}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		filled := Placeholders(text, map[string]string{"name": "{{name}}"})
		if !strings.Contains(text, "{{") && filled != text {
			t.Errorf("%q became %q", text, filled)
		}
		if name := Normalize(text); len(name) > 253 || name != strings.ToLower(name) {
			t.Errorf("%q is normalised to %q", text, name)
		}
		// Only a renderer can stop what loops or grows.
		mayLoop := strings.Contains(text, "range") || strings.Contains(text, "template")
		mayGrow := strings.ContainsAny(text, "456789") || len(text) >= 60
		if !mayLoop && !mayGrow {
			_, _ = GoTemplates(Request{Texts: []string{text}, Parameters: []byte(`{"name": "A_b"}`)})
		}
	})
}
