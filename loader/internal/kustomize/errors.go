package kustomize

import (
	"regexp"
	"sort"
	"strings"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// noise matches the parts of Kustomize's errors that are left out of a message.
var noise = regexp.MustCompile(`(?s)` + strings.Join([]string{
	// The route that Kustomize took to the failure.
	`accumulating (resources|components)( from '[^']*')?: `,
	`accumulation err='`,
	`it is a folder': `,
	`accumulateDirectory: "`,
	`recursed (accumulation of|merging from) path '[^']*': `,
	`merging resources from '[^']*': `,
	`': must build at directory.*`,
	// Quotations of a whole configuration or object, which may be secret.
	" with config: `.*`",
	`node contents:.*`,
	`\[(path|patch): ".*"\]`,
	// The name of a made-up file.
	`\(?\\?"?\.schedlint-\d+\.yaml\\?"?\)?`,
}, "|"))

var (
	notUTF8         = regexp.MustCompile(`(?s)env source files: \[([^\]]*)\].* invalid utf8`)
	innermostFolder = regexp.MustCompile(`(?s).*recursed accumulation of path '([^']*)'`)
	madeUpFile      = regexp.MustCompile(`\.schedlint-\d+\.yaml`)
)

// briefCause shortens an error of Kustomize to what went wrong, and quotes nothing that may be secret.
func briefCause(err error) string {
	text := err.Error()
	if strings.Contains(text, "literal sources") {
		return "a generator's literals must each be key=value" // Kustomize would quote them all.
	}
	if match := notUTF8.FindStringSubmatch(text); match != nil {
		return "a generator's env file is not UTF-8: " + match[1] // Kustomize would quote the line.
	}
	cause := noise.ReplaceAllString(text, "")
	cause = strings.ReplaceAll(cause, `\"`, `"`)
	if strings.Contains(text, `accumulateDirectory: "`) {
		return strings.TrimSuffix(cause, `"`)
	}
	return cause
}

// explain turns Kustomize's error into a problem at the line that causes it.
func (s *stage) explain(err error) *problem.Problem {
	if len(s.missing) > 0 {
		return s.missing[0]
	}
	cause := briefCause(err)
	at, found := s.failingEdit(cause)
	if !found {
		at = s.positionNamedIn(err.Error())
	}
	return at.problem("Kustomize cannot build %s: %s", s.files.Show(s.request.Dir), cause).
		Fix("correct this entry; kustomize build stops at it too")
}

// failingEdit bisects the edits, to find the first with which the build fails for this cause.
func (s *stage) failingEdit(cause string) (at position, found bool) {
	failsWith := func(edits int) bool {
		partial := newStage(s.files, s.request, s.renderChart)
		partial.editLimit = edits
		if partial.addRoot() != nil {
			return false
		}
		_, err := partial.run(s.request.Dir)
		return err != nil && briefCause(err) == cause
	}
	fewest := sort.Search(len(s.edits), failsWith)
	if fewest == 0 {
		return position{}, false
	}
	return s.edits[fewest-1], true
}

// sectionHints tell from a phrase of an error which section of a kustomization causes it, if it has that section.
var sectionHints = []struct{ phrase, section string }{
	{"already registered id", "resources"},
	{"expected kind !=", "resources"},
	{"expected kind", "components"},
	{"replacement", "replacements"},
	{"nothing selected by", "replacements"},
	{"var '", "vars"},
	{"literal sources", "secretGenerator"},
	{"literal sources", "configMapGenerator"},
	{"env source files", "secretGenerator"},
	{"env source files", "configMapGenerator"},
}

// positionNamedIn finds the entry, or else the section, that an error speaks of.
func (s *stage) positionNamedIn(text string) position {
	if at, known := s.origins[madeUpFile.FindString(text)]; known {
		return at
	}
	k := s.visited[s.request.Dir]
	if match := innermostFolder.FindStringSubmatch(text); match != nil && s.visited[match[1]] != nil {
		k = s.visited[match[1]]
	}
	for _, hint := range sectionHints {
		line := k.lineOfField(source.Field{hint.section})
		if line > 0 && strings.Contains(text, hint.phrase) {
			return position{path: k.path, line: line}
		}
	}
	return position{path: k.path}
}
