package lsp

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// mark is a finding at one place in an open file.
type mark struct {
	finding.Finding
	diagnostic protocol.Diagnostic
}

var severities = map[finding.Severity]protocol.DiagnosticSeverity{
	finding.Error:   protocol.DiagnosticSeverityError,
	finding.Warning: protocol.DiagnosticSeverityWarning,
	finding.Note:    protocol.DiagnosticSeverityInformation,
}

// marksIn gives a finding that stands for several a mark at each of their places.
func (s snapshot) marksIn(file *openFile, findings []finding.Finding) (marks []mark) {
	lines := file.lines()
	for _, f := range findings {
		members, others := f.SplitRelated()
		places := members
		if !slices.ContainsFunc(members, func(member finding.Related) bool { return member.Location == f.Location }) {
			places = append([]finding.Related{{Message: f.Message, Location: f.Location}}, members...)
		}
		for _, place := range places {
			if place.Location.Path == "" || s.Dir.Target(place.Location.Path) != file.path {
				continue
			}
			marks = append(marks, mark{Finding: f, diagnostic: protocol.Diagnostic{
				Range:              rangeOf(place.Location, lines),
				Severity:           severities[f.Severity],
				Code:               protocol.String(f.Rule),
				Source:             protocol.NewOptional("schedlint"),
				Message:            protocol.String(messageOf(f, place.Message)),
				RelatedInformation: s.relatedInformation(others),
			}})
		}
	}
	return marks
}

func messageOf(f finding.Finding, message string) string {
	lines := []string{message}
	for _, related := range f.Related {
		if related.Location.Path == "" {
			lines = append(lines, related.Message)
		}
	}
	if units := finding.UnitsOf(f); len(units) > 0 && units[0] != "." {
		lines = append(lines, "in "+text.Some(units, 3))
	}
	if f.Remedy != "" {
		lines = append(lines, "fix: "+f.Remedy)
	}
	for i, line := range lines {
		lines[i] = text.Line(line)
	}
	return strings.Join(lines, "\n")
}

func (s snapshot) relatedInformation(others []finding.Related) (related []protocol.DiagnosticRelatedInformation) {
	for _, other := range others {
		if other.Location.Path == "" {
			continue
		}
		start := lineStart(other.Location.Line)
		related = append(related, protocol.DiagnosticRelatedInformation{
			Location: protocol.Location{
				URI:   s.uriOf(other.Location.Path),
				Range: protocol.Range{Start: start, End: start},
			},
			Message: text.Line(cmp.Or(other.Message, other.Object.String())),
		})
	}
	return related
}

// uriOf prefers the name under which the editor has the file open.
func (s snapshot) uriOf(path string) uri.URI {
	for name, file := range s.files {
		if file.path == s.Dir.Target(path) {
			return name
		}
	}
	return uri.File(s.Dir.Abs(path))
}

// diagnosticsOf is never nil, since only an empty list clears an editor's.
func diagnosticsOf(marks []mark) []protocol.Diagnostic {
	diagnostics := make([]protocol.Diagnostic, len(marks))
	for i, m := range marks {
		diagnostics[i] = m.diagnostic
	}
	return diagnostics
}

func (f *openFile) lines() []string { return strings.Split(source.Text([]byte(f.text)), "\n") }

// lineStart takes a line that counts from 1.
func lineStart(line int) protocol.Position { return protocol.Position{Line: uint32(max(line, 1) - 1)} }

// rangeOf reaches to the end of the line, unless the location has an end. The protocol counts in UTF-16.
func rangeOf(at source.Location, lines []string) protocol.Range {
	start := lineStart(min(at.Line, len(lines)))
	characters := []rune(lines[start.Line])
	offsetOf := func(column int) uint32 {
		return uint32(len(utf16.Encode(characters[:min(max(column, 1)-1, len(characters))])))
	}
	end := start
	start.Character = offsetOf(at.Column)
	end.Character = offsetOf(len(characters) + 1)
	if at.EndColumn > at.Column {
		end.Character = offsetOf(at.EndColumn)
	}
	return protocol.Range{Start: start, End: end}
}

// marksOn gives those on some lines of an open file.
func (s *server) marksOn(name uri.URI, lines protocol.Range) (marks []mark) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if file := s.files[name]; file != nil {
		for _, m := range file.marks {
			if line := m.diagnostic.Range.Start.Line; lines.Start.Line <= line && line <= lines.End.Line {
				marks = append(marks, m)
			}
		}
	}
	return marks
}
