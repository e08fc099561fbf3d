package sharing

import (
	"cmp"
	"slices"
	"strings"
)

// stages holds the usual names of environments, each with the short form of its synonyms.
var stages = map[string]string{
	"prod": "prod", "production": "prod", "preprod": "preprod", "staging": "staging", "stage": "staging",
	"uat": "uat", "qa": "qa", "dev": "dev", "development": "dev",
}

// StageOf returns the last word of a path that names a stage, or "".
func StageOf(path string) string {
	for _, word := range slices.Backward(Words(path)) {
		if stages[word] != "" {
			return word
		}
	}
	return ""
}

// Words splits a path, or the name of a unit.
func Words(path string) []string {
	return strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return strings.ContainsRune("/-_.[]@ ()", r) })
}

// stageOf gives the words of a unit's name that its alternatives do not all have. A unit
// without alternatives has a stage only if a whole folder or its values file is named after one.
func stageOf(m *member) string {
	if len(m.rivals) == 0 {
		for _, name := range slices.Backward(strings.FieldsFunc(m.Name(), func(r rune) bool { return strings.ContainsRune("/[]@", r) })) {
			if stage := stages[strings.Join(ownWords(name), "-")]; stage != "" {
				return stage
			}
		}
		return ""
	}
	words := slices.DeleteFunc(ownWords(m.Name()), func(word string) bool {
		for rival := range m.rivals {
			if !slices.Contains(ownWords(rival.Name()), word) {
				return false
			}
		}
		return true
	})
	return strings.Join(words, "-")
}

// ownWords leaves out those that every values file and every layout of overlays has.
func ownWords(name string) (words []string) {
	for _, word := range Words(name) {
		if !slices.Contains([]string{"values", "yaml", "yml", "overlay", "overlays"}, word) {
			words = append(words, cmp.Or(stages[word], word))
		}
	}
	return words
}
