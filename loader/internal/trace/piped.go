package trace

import (
	"path/filepath"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// sourceComment matches the line with which helm template names a document's template.
var sourceComment = regexp.MustCompile(`(?m)^# Source: (\S.*/templates/.*\S)`)

// Piped gives an object of a stream its Origin, which is its template if the
// stream is the output of helm template.
func (f *Files) Piped(object *manifest.Object) {
	document, _ := object.Document()
	match := sourceComment.FindStringSubmatch(document.Text)
	if match == nil {
		SetPlainOrigin(object, true)
		return
	}
	template := f.findTemplate(match[1])
	inStream := plain{object: object, written: object.Origin, piped: true}
	object.Origin = &Origin{file: f.Show(template), Document: printed{plain: inStream, files: f, template: template}}
}

// findTemplate looks for the file behind a name such as shop/templates/web.yaml, in the working
// folder and in those directly below it. The chart's folder may be called something else than shop.
func (f *Files) findTemplate(name string) string {
	name = filepath.FromSlash(name)
	_, inChart, _ := strings.Cut(name, string(filepath.Separator))
	for _, candidate := range []string{name, inChart} {
		if filepath.IsLocal(candidate) && f.IsFile(f.Abs(candidate)) {
			return f.Abs(candidate)
		}
	}
	if found := f.findInSubfolders(name); len(found) > 0 {
		return found[0]
	}
	if found := f.findInSubfolders(inChart); len(found) == 1 {
		return found[0]
	}
	// Cleaning the name as an absolute path keeps it within the working folder.
	return filepath.Join(f.Base, filepath.Clean(string(filepath.Separator)+name))
}

func (f *Files) findInSubfolders(name string) []string {
	if !filepath.IsLocal(name) {
		return nil
	}
	var found []string
	folders, _ := f.ReadDir(f.Base)
	for _, folder := range folders {
		if path := filepath.Join(f.Base, folder.Name(), name); f.IsFile(path) {
			found = append(found, path)
		}
	}
	return found
}

// printed is an object that helm template printed.
type printed struct {
	plain
	files    *Files
	template string
}

func (p printed) Trace(field source.Field) Trace {
	document, item := p.object.Document()
	output := parseOrEmpty(document)
	field = item.Key(field...)
	trace := untraced(p.files.Show(p.template), output, field, fromTemplate)
	if line := p.unambiguousLine(output.Root, field); line > 0 {
		trace.Location = p.files.Line(p.template, line)
	}
	trace.Related = []finding.Related{{Message: "as it was rendered", Location: output.Locate(field)}}
	return trace
}

// unambiguousLine finds the field's key in the template, if that holds one object and
// the key occurs once in it and once in its output. It is 0 otherwise.
func (p printed) unambiguousLine(root *yaml.Node, field source.Field) int {
	key, _, _ := tree.Find(root, field)
	if key == nil {
		return 0
	}
	for node := range tree.Walk(root) {
		if node != key && node.Value == key.Value {
			return 0
		}
	}
	var linesWithKey []int
	objects := 0
	for i, line := range p.files.open(p.template).lines {
		if strings.HasPrefix(line, "kind:") {
			objects++
		}
		if strings.HasPrefix(strings.TrimLeft(line, " -"), key.Value+":") {
			linesWithKey = append(linesWithKey, i+1)
		}
	}
	if objects != 1 || len(linesWithKey) != 1 {
		return 0
	}
	return linesWithKey[0]
}
