package manifest

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// LoadError turns input that cannot be read into its finding.
func LoadError(err *source.Error) finding.Finding {
	return finding.Finding{
		Rule:     finding.LoadError,
		Severity: finding.Error,
		Message:  err.Message,
		Remedy:   err.Remedy,
		Location: err.Location,
	}
}

// DuplicateKeys returns a warning for each key that a tree has twice.
func DuplicateKeys(tree *source.Tree) []finding.Finding {
	const message = "the key %s is written twice; the last value wins, and the earlier one is lost"
	var findings []finding.Finding
	for _, duplicate := range tree.Duplicates {
		remedy := "remove one of the two"
		if duplicate.Key == "apiVersion" || duplicate.Key == "kind" {
			remedy = "put --- between the two objects, or " + remedy
		}
		earlier := source.Location{Path: tree.Path, Line: duplicate.EarlierLine, Column: duplicate.Location.Column}
		findings = append(findings, finding.Finding{
			Rule:     finding.DuplicateKey,
			Severity: finding.Warning,
			Location: duplicate.Location,
			Message:  fmt.Sprintf(message, source.Quote(duplicate.Key)),
			Remedy:   remedy,
			Related:  []finding.Related{{Message: "the value that is lost", Location: earlier}},
		})
	}
	return findings
}
