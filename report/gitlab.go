package report

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/text"
)

// gitlabIssue is an entry of a Code Quality report.
type gitlabIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

func lintGitLab(result Lint, options Options) ([]byte, error) {
	repo := newRepository(options)
	findings := slices.Concat(result.Unchanged, result.Findings)
	issues := make([]gitlabIssue, len(findings))
	// GitLab shows only one of the issues that share a fingerprint.
	for i, hash := range finding.Fingerprints(findings) {
		f := findings[i]
		at := anchor(f)
		issues[i] = gitlabIssue{
			Description: text.Visible(f.Message + when(f.Remedy != "", ". Fix: "+f.Remedy)),
			CheckName:   f.Rule,
			Fingerprint: hash,
			Severity:    gitlabSeverity(f.Severity),
		}
		issues[i].Location.Path = repo.path(at.Path)
		issues[i].Location.Lines.Begin = at.Line
	}
	return indentedJSON(issues)
}

func gitlabSeverity(severity finding.Severity) string {
	switch severity {
	case Error:
		return "critical"
	case Warning:
		return "major"
	}
	return "info"
}
