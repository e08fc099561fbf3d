package trace

import (
	"path/filepath"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/origin"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// plain is an object as it is written. It keeps no tree, as there may be very many.
type plain struct {
	object  *manifest.Object
	written manifest.Origin
	// piped is set for what was read from a stream, which cannot be edited.
	piped bool
}

// Plain gives an object of a manifest file its Origin.
func Plain(object *manifest.Object, piped bool) {
	object.Origin = &plainOrigin{plain{object, object.Origin, piped}}
}

func (p plain) Root() *yaml.Node { return p.object.Node() }

func (p plain) Trace(field source.Field) Trace {
	location, _ := p.written.Locate(field)
	return Trace{Location: location, Site: p.site(field)}
}

func (p plain) site(field source.Field) origin.Site {
	document, item := p.object.Document()
	if p.piped {
		return origin.Site{Path: document.Path, Manual: "the input is a stream, not a file"}
	}
	return origin.Site{Path: document.Path, Line: parseOrEmpty(document).Root.Line, Field: item.Key(field...)}
}

// Ignores is empty, as the object was given its comments when it was read.
func (p plain) Ignores() []manifest.Ignore { return nil }

// plainOrigin spares Locate the second parse that an edit site costs.
type plainOrigin struct{ plain }

func (p *plainOrigin) File() string { return p.written.File() }

func (p *plainOrigin) Locate(field source.Field) (source.Location, []finding.Related) {
	return p.written.Locate(field)
}

func (p *plainOrigin) EditSite(field source.Field) origin.Site { return p.site(field) }

var sourceComment = regexp.MustCompile(`(?m)^# Source: (\S.*/templates/.*\S)`)

// Piped gives an object of a stream its Origin, which is its template if the
// stream is the output of helm template.
func (f *Files) Piped(object *manifest.Object) {
	document, _ := object.Document()
	match := sourceComment.FindStringSubmatch(document.Text)
	if match == nil {
		Plain(object, true)
		return
	}
	template := f.findTemplate(match[1])
	object.Origin = &Origin{file: f.Show(template), Document: printed{plain{object, object.Origin, true}, f, template}}
}

// findTemplate looks for the file behind a name that starts with its chart's.
func (f *Files) findTemplate(name string) string {
	name = filepath.FromSlash(name)
	_, inChart, _ := strings.Cut(name, string(filepath.Separator))
	for _, candidate := range []string{name, inChart} {
		if filepath.IsLocal(candidate) && f.IsFile(f.Abs(candidate)) {
			return f.Abs(candidate)
		}
	}
	var found []string
	folders, _ := f.ReadDir(f.Base)
	for _, folder := range folders {
		for _, candidate := range []string{name, inChart} {
			if path := filepath.Join(f.Base, folder.Name(), candidate); filepath.IsLocal(candidate) && f.IsFile(path) {
				found = append(found, path)
			}
		}
		if path := filepath.Join(f.Base, folder.Name(), name); filepath.IsLocal(name) && f.IsFile(path) {
			return path
		}
	}
	if len(found) == 1 {
		return found[0]
	}
	return filepath.Join(f.Base, filepath.Clean(string(filepath.Separator)+name))
}

// printed is an object that helm template printed.
type printed struct {
	plain
	files    *Files
	template string
}

func (p printed) Trace(field source.Field) Trace {
	document, item := p.object.Document()
	rendered, field := parseOrEmpty(document), item.Key(field...)
	trace := untraced(p.files.Show(p.template), rendered, field, fromTemplate)
	if line := p.onlyLine(rendered.Root, field); line > 0 {
		trace.Location = p.files.Line(p.template, line)
	}
	trace.Related = []finding.Related{{Message: "as it was rendered", Location: rendered.Locate(field)}}
	return trace
}

// onlyLine finds the field's key in a template that leaves no doubt: it holds
// one object, and the key occurs once in it and once in its output.
func (p printed) onlyLine(root *yaml.Node, field source.Field) int {
	key, _, _ := tree.Find(root, field)
	if key == nil {
		return 0
	}
	for node := range tree.Walk(root) {
		if node != key && node.Value == key.Value {
			return 0
		}
	}
	var lines []int
	objects := 0
	for i, line := range p.files.open(p.template).lines {
		if strings.HasPrefix(line, "kind:") {
			objects++
		}
		if strings.HasPrefix(strings.TrimLeft(line, " -"), key.Value+":") {
			lines = append(lines, i+1)
		}
	}
	if objects != 1 || len(lines) != 1 {
		return 0
	}
	return lines[0]
}
