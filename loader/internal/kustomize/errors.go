package kustomize

import (
	"regexp"
	"sort"
	"strings"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

var (
	// wrapping matches the route that Kustomize took to a failure, and the
	// quotations of a whole configuration or object, which may be secret.
	wrapping = regexp.MustCompile(
		`(?s)accumulating (resources|components)( from '[^']*')?: |accumulation err='|it is a folder': |accumulateDirectory: "|` +
			`recursed (accumulation of|merging from) path '[^']*': |merging resources from '[^']*': |': must build at directory.*|` +
			" with config: `.*`" + `|node contents:.*|\[(path|patch): ".*"\]|\(?\\?"?\.schedlint-\d+\.yaml\\?"?\)?`,
	)
	notUTF8         = regexp.MustCompile(`(?s)env source files: \[([^\]]*)\].* invalid utf8`)
	innermostFolder = regexp.MustCompile(`(?s).*recursed accumulation of path '([^']*)'`)
	stagedName      = regexp.MustCompile(`\.schedlint-\d+\.yaml`)
)

func cause(err error) string {
	if strings.Contains(err.Error(), "literal sources") {
		return "a generator's literals must each be key=value" // Kustomize would quote them all.
	}
	if match := notUTF8.FindStringSubmatch(err.Error()); match != nil {
		return "a generator's env file is not UTF-8: " + match[1] // Kustomize would quote the line.
	}
	text := strings.ReplaceAll(wrapping.ReplaceAllString(err.Error(), ""), `\"`, `"`)
	if strings.Contains(err.Error(), `accumulateDirectory: "`) {
		text = strings.TrimSuffix(text, `"`)
	}
	return text
}

// explain turns Kustomize's error into a problem at the line that causes it.
func (s *stage) explain(err error) *problem.Problem {
	if len(s.missing) > 0 {
		return s.missing[0]
	}
	at, found := s.failingEdit(cause(err))
	if !found {
		at = s.mentioned(err.Error())
	}
	return problem.At(at.path, at.line, "Kustomize cannot build %s: %s", s.files.Show(s.request.Dir), cause(err)).
		Fix("correct this entry; kustomize build stops at it too")
}

// failingEdit builds again with fewer edits, to find the one that brings the failure.
func (s *stage) failingEdit(failure string) (position, bool) {
	needed := sort.Search(len(s.edits), func(limit int) bool {
		trial := newStage(s.files, s.request, s.renderChart)
		trial.editLimit = limit
		if trial.addRoot() != nil {
			return false
		}
		_, err := trial.run(s.request.Dir)
		return err != nil && cause(err) == failure
	})
	if needed == 0 {
		return position{}, false
	}
	return s.edits[needed-1], true
}

// mentioned finds the entry, or else the section, that an error speaks of.
func (s *stage) mentioned(text string) position {
	if at, known := s.entries[stagedName.FindString(text)]; known {
		return at
	}
	k := s.visited[s.request.Dir]
	if match := innermostFolder.FindStringSubmatch(text); match != nil && s.visited[match[1]] != nil {
		k = s.visited[match[1]]
	}
	for _, hint := range [][2]string{
		{"already registered id", "resources"}, {"expected kind !=", "resources"}, {"expected kind", "components"},
		{"replacement", "replacements"}, {"nothing selected by", "replacements"}, {"var '", "vars"},
		{"literal sources", "secretGenerator"}, {"literal sources", "configMapGenerator"},
		{"env source files", "secretGenerator"}, {"env source files", "configMapGenerator"},
	} {
		if line := k.lineOfField(source.Field{hint[1]}); line > 0 && strings.Contains(text, hint[0]) {
			return position{k.path, line}
		}
	}
	return position{path: k.path}
}
