package trace

import (
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/origin"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// parsed is a document as it is written, parsed when first needed.
type parsed struct {
	text string
	line int
	tree func() *source.Tree
}

func newParsed(document source.Document) *parsed {
	return &parsed{document.Text, document.Line, sync.OnceValue(func() *source.Tree { return parseOrEmpty(document) })}
}

func parseOrEmpty(document source.Document) *source.Tree {
	if parsed, err := document.Parse(); err == nil {
		return parsed
	}
	return &source.Tree{Document: document, Root: &yaml.Node{Kind: yaml.MappingNode, Line: document.Line, Column: 1}}
}

func (p *parsed) Root() *yaml.Node { return p.tree().Root }

func (p *parsed) Trace(field source.Field) Trace { return traceIn(p.tree(), field) }

func traceIn(parsed *source.Tree, field source.Field) Trace {
	return Trace{
		Location: parsed.Locate(field),
		Site:     origin.Site{Path: parsed.Path, Line: parsed.Root.Line, Field: field},
	}
}

func (p *parsed) Ignores() []manifest.Ignore {
	if !strings.Contains(p.text, "schedlint") {
		return nil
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
	return part{whole, field}
}

func (p part) Root() *yaml.Node { return source.Get(p.whole.Root(), p.field...) }

func (p part) Trace(field source.Field) Trace { return p.whole.Trace(p.field.Key(field...)) }

// Ignores are those among the part's lines, or on the line above.
func (p part) Ignores() []manifest.Ignore {
	return slices.DeleteFunc(p.whole.Ignores(), func(ignore manifest.Ignore) bool {
		first, last := p.Trace(nil).Location.Line, 0
		for node := range tree.Walk(p.Root()) {
			last = max(last, node.Line)
		}
		return ignore.Location.Line < first-1 || ignore.Location.Line > last
	})
}

// embedded is a document that another holds as a string.
type embedded struct {
	files  *Files
	holder Document
	field  source.Field
	text   *file
	inner  *parsed
}

// embed returns the documents in the string under a field.
func (f *Files) embed(holder Document, field source.Field, text []byte) []Document {
	var documents []Document
	opened := newFile("", text)
	for _, inner := range opened.documents {
		documents = append(documents, embedded{f, holder, field, opened, inner})
	}
	return documents
}

func (e embedded) Root() *yaml.Node { return e.inner.Root() }

func (e embedded) Trace(field source.Field) Trace {
	outer := e.holder.Trace(e.field)
	inner := e.inner.Trace(field)
	location, found := e.files.inBlock(outer, inner.Location, e.text.line(inner.Location.Line))
	if !found {
		return inString(outer)
	}
	if outer.Location.Excerpt == "" {
		location.Excerpt = ""
	}
	if outer.Site.Line > 0 {
		above := outer.Location.Line
		document := e.inner.tree()
		outer.Site.Line = above + inner.Site.Line
		outer.Site.Field = field
		outer.Site.EndLine = above + document.Line + strings.Count(strings.TrimRight(document.Text, "\n"), "\n")
	}
	outer.Location = location
	return outer
}

func (e embedded) Ignores() []manifest.Ignore {
	ignores := e.inner.Ignores()
	for i, ignore := range ignores {
		outer := e.holder.Trace(e.field)
		location, found := e.files.inBlock(outer, ignore.Location, e.text.line(ignore.Location.Line))
		if !found {
			location = outer.Location
		}
		ignores[i].Location = location
	}
	return ignores
}

func inString(trace Trace) Trace {
	trace.Site.Line = 0
	trace.Site.EndLine = 0
	trace.Site.Field = nil
	return trace.manual("the field is written inside a string")
}

// inBlock moves a place within a string to the file that holds the string. That
// works for a block string, whose lines are seen to follow the line of its key.
func (f *Files) inBlock(outer Trace, inner source.Location, text string) (source.Location, bool) {
	number := outer.Location.Line + inner.Line
	line := f.open(f.Abs(outer.Location.Path)).line(number)
	indent, found := strings.CutSuffix(line, text)
	if !outer.exact() || !found || strings.TrimSpace(text) == "" || strings.TrimSpace(indent) != "" {
		return source.Location{}, false
	}
	inner.Path = outer.Location.Path
	inner.Line = number
	inner.Column += len(indent)
	if inner.EndColumn > 0 {
		inner.EndColumn += len(indent)
	}
	if inner.Excerpt != "" {
		inner.Excerpt = indent + inner.Excerpt
	}
	return inner, true
}
