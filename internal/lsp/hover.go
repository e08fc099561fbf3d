package lsp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/schedlint/schedlint/rules"
)

// Hover explains the rules that have a finding on the line.
func (s *server) Hover(_ context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	marks := s.marksOn(params.TextDocument.URI, protocol.Range{Start: params.Position, End: params.Position})
	if len(marks) == 0 {
		return nil, nil
	}
	var explanations []string
	for _, rule := range rules.All() {
		if slices.ContainsFunc(marks, func(m mark) bool { return m.Rule == rule.ID }) {
			explanations = append(
				explanations,
				fmt.Sprintf("**%s**: %s\n\n%s", rule.ID, rule.Summary, rule.Explanation),
			)
		}
	}
	contents := &protocol.MarkupContent{
		Kind:  protocol.MarkupKindMarkdown,
		Value: strings.Join(explanations, "\n\n---\n\n"),
	}
	return &protocol.Hover{Contents: contents}, nil
}
