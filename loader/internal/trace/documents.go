package trace

import (
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/origin"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// parsed is a document as it is written, parsed when first needed.
type parsed struct {
	text      string
	firstLine int
	tree      func() *source.Tree
}

func newParsed(document source.Document) *parsed {
	parse := func() *source.Tree { return parseOrEmpty(document) }
	return &parsed{text: document.Text, firstLine: document.Line, tree: sync.OnceValue(parse)}
}

func parseOrEmpty(document source.Document) *source.Tree {
	if parsed, err := document.Parse(); err == nil {
		return parsed
	}
	return &source.Tree{Document: document, Root: &yaml.Node{Kind: yaml.MappingNode, Line: document.Line, Column: 1}}
}

func (p *parsed) lastLine() int {
	return p.firstLine + strings.Count(strings.TrimRight(p.text, "\n"), "\n")
}

func (p *parsed) Root() *yaml.Node { return p.tree().Root }

func (p *parsed) Trace(field source.Field) Trace {
	document := p.tree()
	return Trace{
		Location: document.Locate(field),
		Site:     origin.Site{Path: document.Path, Line: document.Root.Line, Field: field},
	}
}

func (p *parsed) Ignores() []manifest.Ignore {
	if !strings.Contains(p.text, "schedlint") {
		return nil // This spares the parse.
	}
	return manifest.CommentIgnores(p.tree())
}

// part is what lies under a field of another document.
type part struct {
	whole Document
	field source.Field
}

// Part returns what lies under a field of a document.
func Part(whole Document, field source.Field) Document {
	if len(field) == 0 {
		return whole
	}
	return part{whole: whole, field: field}
}

func (p part) Root() *yaml.Node { return source.Get(p.whole.Root(), p.field...) }

func (p part) Trace(field source.Field) Trace { return p.whole.Trace(p.field.Key(field...)) }

// Ignores are those among the part's lines, or on the line above.
func (p part) Ignores() []manifest.Ignore {
	ignores := p.whole.Ignores()
	if len(ignores) == 0 {
		return ignores // This spares the trace, which may cost a render.
	}
	first := p.Trace(nil).Location.Line - 1
	last := 0
	for node := range tree.Walk(p.Root()) {
		last = max(last, node.Line)
	}
	isWithin := func(ignore manifest.Ignore) bool {
		return first <= ignore.Location.Line && ignore.Location.Line <= last
	}
	return lists.Filter(ignores, isWithin)
}

// opaque is a string that sets fields which have no lines of their own, as a
// parameter of Argo CD does. Every field leads to the string.
type opaque struct{ Document }

func (o opaque) Trace(source.Field) Trace { return o.Document.Trace(nil).inString() }
