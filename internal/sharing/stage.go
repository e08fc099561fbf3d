package sharing

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/lists"
)

// stages maps the usual names of environments to one name for each.
var stages = map[string]string{
	"prod":        "prod",
	"production":  "prod",
	"preprod":     "preprod",
	"staging":     "staging",
	"stage":       "staging",
	"uat":         "uat",
	"qa":          "qa",
	"dev":         "dev",
	"development": "dev",
}

// layoutWords occur in the paths of values files and overlays of any stage.
var layoutWords = []string{"values", "yaml", "yml", "overlay", "overlays"}

// StageOf returns the last word of a path that names a stage, or "".
func StageOf(path string) string {
	for _, word := range slices.Backward(Words(path)) {
		if stages[word] != "" {
			return word
		}
	}
	return ""
}

// Words splits a path, or the name of a unit, into lower-case words.
func Words(path string) []string { return splitAtAny(strings.ToLower(path), "/-_.[]@ ()") }

func splitAtAny(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// inferStage returns the words that tell a unit's name from those of its alternatives:
// "eu-prod" for web/overlays/eu-prod beside web/overlays/us-dev.
func (m *member) inferStage() string {
	if len(m.alternatives) == 0 {
		return namedStage(m.Name())
	}
	return strings.Join(lists.Filter(SignificantWords(m.Name()), m.someAlternativeLacks), "-")
}

func (m *member) someAlternativeLacks(word string) bool {
	for alternative := range m.alternatives {
		if !slices.Contains(SignificantWords(alternative.Name()), word) {
			return true
		}
	}
	return false
}

// namedStage returns the stage after which a unit's folder or values file is named, or "".
// The whole name must match: dev and values-dev.yaml do, and dev-tools does not.
func namedStage(unitName string) string {
	for _, part := range slices.Backward(splitAtAny(unitName, "/[]@")) {
		name := strings.Join(SignificantWords(part), "-")
		if stage := stages[name]; stage != "" {
			return stage
		}
	}
	return ""
}

// SignificantWords splits a name, drops the layoutWords, and spells each stage in one way.
func SignificantWords(name string) (words []string) {
	for _, word := range Words(name) {
		if stage := stages[word]; stage != "" {
			words = append(words, stage)
		} else if !slices.Contains(layoutWords, word) {
			words = append(words, word)
		}
	}
	return words
}
