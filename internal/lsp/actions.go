package lsp

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/text"
)

// CodeAction offers the verified fix of each finding on the lines, and an ignore.
func (s *server) CodeAction(
	ctx context.Context,
	params *protocol.CodeActionParams,
) ([]protocol.CommandOrCodeAction, error) {
	now := s.snapshot()
	name := params.TextDocument.URI
	marks := s.marksOn(name, params.Range)
	// Editors ask for other kinds on each save.
	wantsFixes := len(params.Context.Only) == 0 || slices.Contains(params.Context.Only, protocol.CodeActionKindQuickFix)
	actions := []protocol.CommandOrCodeAction{}
	if len(marks) == 0 || !wantsFixes {
		return actions, nil
	}
	fixed := s.withFixes(ctx, now, marks)
	if now.ctx.Err() != nil || ctx.Err() != nil {
		return nil, protocol.ErrContentModified
	}
	var titles []string
	offer := func(m mark, title string, isPreferred bool, replacements []finding.Replacement) {
		if len(replacements) == 0 || slices.Contains(titles, title) {
			return
		}
		titles = append(titles, title)
		actions = append(actions, &protocol.CodeAction{
			Title:       text.Line(title),
			Kind:        new(protocol.CodeActionKindQuickFix),
			Diagnostics: []protocol.Diagnostic{m.diagnostic},
			IsPreferred: &isPreferred,
			Edit:        now.workspaceEdit(replacements),
		})
	}
	for _, m := range marks {
		for _, f := range fixed {
			if f.Fix != nil && m.isOf(f) {
				offer(m, titleOf(f.Fix), f.Fix.Tradeoff == "", f.Fix.Replacements)
			}
		}
	}
	for _, m := range marks {
		offer(m, "Ignore "+m.Rule+" here", false, ignoreOf(m, now.files[name]))
	}
	return actions, nil
}

// withFixes checks again, and verifies the fixes of the marks alone.
func (s *server) withFixes(ctx context.Context, now snapshot, marks []mark) []finding.Finding {
	if !slices.ContainsFunc(marks, func(m mark) bool { return len(m.Proposals) > 0 }) {
		return nil
	}
	isMarked := func(f finding.Finding) bool {
		return slices.ContainsFunc(marks, func(m mark) bool { return m.isOf(f) })
	}
	findings, _ := s.check(ctx, now, run.FixOptions{Suggest: true, Only: isMarked}) // A failure leaves the ignores.
	return findings
}

// isOf does not go by the line, which a finding gets only after its fix.
func (m mark) isOf(f finding.Finding) bool {
	return m.Rule == f.Rule && m.Object == f.Object && m.Field == f.Field && m.Unit == f.Unit
}

func titleOf(fix *finding.Fix) string {
	title := "Fix: " + fix.Title
	if fix.Tradeoff != "" {
		title += " (trade-off: " + fix.Tradeoff + ")"
	}
	return title
}

// commentedExtensions are those of the files in which a comment can be an ignore.
var commentedExtensions = []string{".yaml", ".yml", ".tpl"}

// ignoreOf puts a comment above the line of a mark, with a reason for the user to complete.
func ignoreOf(m mark, file *openFile) []finding.Replacement {
	if m.Rule == finding.LoadError || !slices.Contains(commentedExtensions, filepath.Ext(file.path)) {
		return nil
	}
	index := int(m.diagnostic.Range.Start.Line)
	line := file.lines()[index]
	indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
	comment := fmt.Sprintf("%s# schedlint:ignore %s TODO: say why\n", indent, m.Rule)
	return []finding.Replacement{{Path: file.path, Line: index + 1, EndLine: index + 1, Text: comment}}
}

// workspaceEdit leaves line endings to the editor, which gives new lines those of their file.
func (s snapshot) workspaceEdit(replacements []finding.Replacement) *protocol.WorkspaceEdit {
	changes := map[uri.URI][]protocol.TextEdit{}
	for _, r := range replacements {
		name := s.uriOf(r.Path)
		lines := protocol.Range{Start: lineStart(r.Line), End: lineStart(r.EndLine)}
		changes[name] = append(changes[name], protocol.TextEdit{Range: lines, NewText: r.Text})
	}
	return &protocol.WorkspaceEdit{Changes: changes}
}
