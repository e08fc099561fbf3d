// Package fill fills in the templates of an ApplicationSet, in either of their
// two syntaxes: Go templates, with the functions that Argo CD gives them
// (functions.go), and plain {{key}} placeholders.
package fill

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
)

// Request is some Go templates, and their data as JSON.
type Request struct {
	Texts      []string
	Parameters []byte
	// Options are the ApplicationSet's goTemplateOptions.
	Options []string
}

// knownOptions are those of text/template, which panics at any other.
var knownOptions = []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}

// errorPosition matches the start of an error, which names the template by a number that the user never sees.
var errorPosition = regexp.MustCompile(`^template: [\d:]+ (executing "\d+" )?`)

// GoTemplates fills in each text. A template can loop for ever, so only a renderer may call this.
func GoTemplates(request Request) ([]string, error) {
	var parameters map[string]any
	if err := json.Unmarshal(request.Parameters, &parameters); err != nil {
		return nil, err
	}
	base := template.New("").Funcs(Functions())
	for _, option := range request.Options {
		if !slices.Contains(knownOptions, option) {
			return nil, fmt.Errorf("%q is no option of a template", option)
		}
		base.Option(option)
	}
	filled := make([]string, len(request.Texts))
	for i, text := range request.Texts {
		result, err := execute(base.New(strconv.Itoa(i)), text, parameters)
		if err != nil {
			return nil, errors.New(errorPosition.ReplaceAllString(err.Error(), ""))
		}
		filled[i] = result
	}
	return filled, nil
}

func execute(empty *template.Template, text string, parameters map[string]any) (string, error) {
	parsed, err := empty.Parse(text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = parsed.Execute(&out, parameters)
	return out.String(), err
}

var placeholder = regexp.MustCompile(`\{\{\s*([^{}]*?)\s*\}\}`)

// Placeholders replaces each {{key}} that has a value, and leaves the others.
func Placeholders(text string, values map[string]string) string {
	return placeholder.ReplaceAllStringFunc(text, func(written string) string {
		key := placeholder.FindStringSubmatch(written)[1]
		if value, found := values[key]; found {
			return value
		}
		return written
	})
}
