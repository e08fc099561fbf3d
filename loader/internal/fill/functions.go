package fill

import (
	"regexp"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"
)

// Functions are those that Argo CD gives a template: Sprig's, but for those that
// read the environment or use the network, and a few of its own.
var Functions = sync.OnceValue(func() template.FuncMap {
	functions := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(functions, name)
	}
	functions["normalize"] = Normalize
	functions["slugify"] = slugify
	functions["toYaml"] = toYAML
	functions["fromYaml"] = fromYAML[map[string]any]
	functions["fromYamlArray"] = fromYAML[[]any]
	return functions
})

func toYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(text), "\n"), err
}

func fromYAML[T any](text string) (value T, err error) {
	err = yaml.Unmarshal([]byte(text), &value)
	return value, err
}

var notInNames = regexp.MustCompile(`[^-a-z0-9.]`)

// Normalize makes a text fit for the name of an object.
func Normalize(name string) string {
	const maxLength = 253
	name = notInNames.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), maxLength)], "-.")
}

// slugify takes a text and, optionally, the greatest length and whether to cut only between words.
func slugify(arguments ...any) string {
	maxLength := 50
	wholeWords := true
	text := ""
	for _, argument := range arguments {
		switch argument := argument.(type) {
		case int:
			maxLength = argument
		case bool:
			wholeWords = argument
		case string:
			text = argument
		}
	}
	words := strings.FieldsFunc(Normalize(text), func(r rune) bool { return r == '-' || r == '.' })
	slug := strings.Join(words, "-")
	if maxLength <= 0 || len(slug) <= maxLength {
		return slug
	}
	end := maxLength
	if endOfWord := strings.LastIndexByte(slug[:maxLength+1], '-'); wholeWords && endOfWord > 0 {
		end = endOfWord
	}
	return strings.Trim(slug[:end], "-_")
}
