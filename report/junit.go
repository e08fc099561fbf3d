package report

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/text"
)

// junitSize keeps under the 30 MB that GitLab reads.
const junitSize = 29_000_000

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases []junitCase `xml:"testcase"`
	// uses counts the cases of each name.
	uses map[junitName]int
}

type junitName struct{ class, name string }

type junitCase struct {
	Class   string       `xml:"classname,attr"`
	Name    string       `xml:"name,attr"`
	File    string       `xml:"file,attr,omitempty"`
	Line    int          `xml:"line,attr,omitempty"`
	Failure *junitDetail `xml:"failure"`
	Error   *junitDetail `xml:"error"`
	Skipped *junitDetail `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitDetail struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func lintJUnit(result Lint, options Options) ([]byte, error) {
	repo := newRepository(options)
	testReport := limit{findings: len(result.Findings), fits: atMostBytes(junitSize)}
	return testReport.render(result.Findings, func(kept []Finding, omission string) ([]byte, error) {
		suite := junitSuite{junitCounts: junitCounts{Name: toolName}, uses: map[junitName]int{}}
		if lines := ChangeLines(result); len(lines) > 0 {
			suite.add(junitCase{Class: toolName, Name: "change", Output: strings.Join(lines, "\n")})
		}
		for _, f := range kept {
			suite.add(junitFinding(f, result.Summary, repo))
		}
		if omission != "" {
			suite.add(junitSkipped(omission))
		}
		for _, line := range skippedLines(result.Skipped) {
			suite.add(junitSkipped(line))
		}
		suite.add(junitSummary(result))
		content, err := xml.MarshalIndent(junitSuites{junitCounts: suite.junitCounts, Suite: suite}, "", "  ")
		return fmt.Appendf(nil, "%s%s\n", xml.Header, content), err
	})
}

// add numbers the cases that share a name, which GitLab would drop.
func (s *junitSuite) add(c junitCase) {
	key := junitName{class: c.Class, name: c.Name}
	s.uses[key]++
	if s.uses[key] > 1 {
		c.Name += fmt.Sprintf(" #%d", s.uses[key])
	}
	s.Cases = append(s.Cases, c)
	s.Tests++
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
}

// junitSummary is a case that always passes, since some servers fail a report with none.
func junitSummary(result Lint) junitCase {
	lines := append([]string{checked(result.Summary)}, each(firstLines(result.Remarks), text.Line)...)
	return junitCase{Class: toolName, Name: "summary", Output: strings.Join(lines, "\n")}
}

// junitFinding names a case without its line, so that its history survives edits.
func junitFinding(f Finding, summary Summary, repo repository) junitCase {
	at := anchor(f)
	name := at.Path
	if hasName(f.Object) {
		name = f.Object.String() + when(f.Unit != "", " in "+f.Unit)
	}
	c := junitCase{Class: text.Line(f.Rule), Name: text.Line(name), File: text.Line(repo.path(at.Path)), Line: at.Line}
	detail := &junitDetail{
		Type:    string(f.Severity),
		Message: text.Line(f.Message),
		Text:    strings.Join(details(f, summary), "\n"),
	}
	if f.Rule == finding.LoadError {
		c.Error = detail
	} else {
		c.Failure = detail
	}
	return c
}

func junitSkipped(reason string) junitCase {
	reason = text.Line(reason)
	return junitCase{Class: "not-checked", Name: reason, Skipped: &junitDetail{Message: reason, Text: reason}}
}
