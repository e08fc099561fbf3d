// Package fill fills in the templates of an ApplicationSet, in either of their
// two syntaxes.
package fill

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"
)

// Request is some Go templates, and their data as JSON.
type Request struct {
	Texts      []string
	Parameters []byte
	Options    []string
}

// GoTemplates can loop for ever, and so is run by a renderer.
func GoTemplates(request Request) ([]string, error) {
	var parameters map[string]any
	if err := json.Unmarshal(request.Parameters, &parameters); err != nil {
		return nil, err
	}
	base := template.New("").Funcs(functions())
	for _, option := range request.Options {
		if !slices.Contains(
			[]string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"},
			option,
		) {
			return nil, fmt.Errorf("%q is no option of a template", option)
		}
		base.Option(option)
	}
	filled := make([]string, len(request.Texts))
	for i, text := range request.Texts {
		var out strings.Builder
		parsed, err := base.New(strconv.Itoa(i)).Parse(text)
		if err == nil {
			err = parsed.Execute(&out, parameters)
		}
		if err != nil {
			return nil, errors.New(position.ReplaceAllString(err.Error(), ""))
		}
		filled[i] = out.String()
	}
	return filled, nil
}

var position = regexp.MustCompile(`^template: [\d:]+ (executing "\d+" )?`)

var functions = sync.OnceValue(func() template.FuncMap {
	functions := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(functions, name)
	}
	functions["normalize"], functions["slugify"] = Normalize, slugify
	functions["toYaml"] = func(value any) (string, error) {
		text, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(text), "\n"), err
	}
	functions["fromYaml"], functions["fromYamlArray"] = fromYAML[map[string]any], fromYAML[[]any]
	return functions
})

func fromYAML[T any](text string) (value T, err error) {
	err = yaml.Unmarshal([]byte(text), &value)
	return value, err
}

var unfit = regexp.MustCompile(`[^-a-z0-9.]`)

// Normalize makes a text fit for the name of an object.
func Normalize(name string) string {
	const longest = 253
	name = unfit.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// slugify takes a greatest length, whether to keep words whole, and last the text.
func slugify(arguments ...any) string {
	longest := 50
	wholeWords := true
	name := ""
	for _, argument := range arguments {
		switch argument := argument.(type) {
		case int:
			longest = argument
		case bool:
			wholeWords = argument
		case string:
			name = strings.Join(
				strings.FieldsFunc(Normalize(argument), func(r rune) bool { return r == '-' || r == '.' }),
				"-",
			)
		}
	}
	if longest <= 0 || len(name) <= longest {
		return name
	}
	if cut := strings.LastIndexByte(name[:longest+1], '-'); wholeWords && cut > 0 {
		longest = cut
	}
	return strings.Trim(name[:longest], "-_")
}

var placeholder = regexp.MustCompile(`\{\{\s*([^{}]*?)\s*\}\}`)

// Plain replaces each {{key}} that has a value, and leaves the others.
func Plain(text string, values map[string]string) string {
	return placeholder.ReplaceAllStringFunc(text, func(reference string) string {
		if known, found := values[placeholder.FindStringSubmatch(reference)[1]]; found {
			return known
		}
		return reference
	})
}
