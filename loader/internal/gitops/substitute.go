package gitops

import (
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// variable matches ${name}, ${name:=default} and their kin, and $${escaped}.
var variable = regexp.MustCompile(`\$?\$\{([A-Za-z_]\w*)(:?[=-][^{}]*)?\}`)

// Substitute fills in the variables of one built object as Flux does: in its
// text, so that a value may become a number. Unknown ones are left in place.
func Substitute(text string, variables map[string]string) string {
	if len(variables) == 0 || !strings.Contains(text, "${") || optsOut(text) {
		return text
	}
	return variable.ReplaceAllStringFunc(text, func(reference string) string {
		match := variable.FindStringSubmatch(reference)
		value, known := variables[match[1]]
		if !known || strings.HasPrefix(reference, "$$") || value == "" && match[2] != "" {
			return reference
		}
		return value
	})
}

func optsOut(text string) bool {
	const key = "kustomize.toolkit.fluxcd.io/substitute"
	if !strings.Contains(text, key) {
		return false
	}
	documents, _ := tree.Parse([]byte(text))
	return len(documents) == 1 && (source.GetString(documents[0], "metadata", "labels", key) == "disabled" ||
		source.GetString(documents[0], "metadata", "annotations", key) == "disabled")
}
