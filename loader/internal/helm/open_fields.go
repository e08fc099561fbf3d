package helm

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// Fields are some fields of a rendered object.
type Fields struct {
	Kind, Name string
	Fields     []source.Field
}

// OpenFields picks the fields that an unread layer of values, a missing subchart or the release name could have set.
// A field is open unless it is shown not to be. An object that the chart does not render exactly once gets no answer.
func (r *Release) OpenFields(output Output, asked []Fields) (open []Fields) {
	search := openSearch{release: r, files: map[Place][]templateLine{}}
	for _, u := range r.unknowns() {
		var renders []map[string]string
		if u.target != "" {
			renders = r.renderWithStandIns(u.target)
		}
		if len(renders) == 0 {
			search.unknowns = append(search.unknowns, u)
		}
		search.standIns = append(search.standIns, renders...)
	}
	for _, name := range output.TestedNames {
		if texts, err := r.renderAsIfNamed(name); err == nil {
			search.standIns = append(search.standIns, texts)
		}
	}

	rendered := search.objectsOf(output)
	for _, object := range asked {
		if found := rendered[object.Kind+"/"+object.Name]; len(found) == 1 {
			object.Fields = found[0].openAmong(object.Fields)
			open = append(open, object)
		}
	}
	return open
}

// openSearch holds what all objects of a release share.
type openSearch struct {
	release *Release
	// standIns are renders with other values at the targets of unknowns, and unknowns are the rest of those.
	standIns []map[string]string
	unknowns []unknown
	// files caches the lines of the template files.
	files map[Place][]templateLine
}

// renderedObject is one document of a template's output.
type renderedObject struct {
	*openSearch
	template Template
	document Document
	root     *yaml.Node
	// writers has the template line behind each line of the output.
	writers    []Line
	probesLeft int
}

func (s *openSearch) objectsOf(output Output) map[string][]*renderedObject {
	objects := map[string][]*renderedObject{}
	for _, template := range output.Templates {
		documents := template.Documents()
		roots, _ := tree.Parse([]byte(template.Text)) // What does not parse has no objects.
		for i, root := range roots {
			id := documents[i].Kind + "/" + source.GetString(root, "metadata", "name")
			objects[id] = append(objects[id], &renderedObject{
				openSearch: s,
				template:   template,
				root:       root,
				document:   documents[i],
				probesLeft: maxProbedFields,
			})
		}
	}
	return objects
}

// isSettled reports whether no unknown can change the value at a key.
func (s *openSearch) isSettled(key source.Field) bool {
	strongest := keysThatSet(key, len(s.release.chartsAlong(key))-1)[0]
	return !slices.ContainsFunc(s.unknowns, func(u unknown) bool { return u.maySet(strongest) })
}

func (o *renderedObject) openAmong(fields []source.Field) []source.Field {
	var withStandIns []*yaml.Node
	for _, texts := range o.standIns {
		documents, _ := tree.Parse([]byte(texts[o.template.Name])) // What does not parse has no objects.
		documents = ofKind(documents, source.GetString(o.root, "kind"))
		if o.document.IndexInKind >= len(documents) {
			return fields
		}
		withStandIns = append(withStandIns, documents[o.document.IndexInKind])
	}
	if len(o.unknowns) > 0 {
		o.writers = o.release.Lines(o.template)
	}
	return lists.Filter(fields, func(field source.Field) bool {
		differs := func(other *yaml.Node) bool { return !bytes.Equal(textAt(o.root, field), textAt(other, field)) }
		if slices.ContainsFunc(withStandIns, differs) {
			return true
		}
		return len(o.unknowns) > 0 && !o.isSettledByTemplate(field) && !o.isSettledByValue(field)
	})
}

func ofKind(documents []*yaml.Node, kind string) []*yaml.Node {
	return lists.Filter(documents, func(document *yaml.Node) bool { return source.GetString(document, "kind") == kind })
}

func textAt(root *yaml.Node, field source.Field) []byte {
	if node := source.Get(root, field...); node != nil {
		return tree.Emit(node)
	}
	return nil
}

// isSettledByTemplate reports whether the template's text shows that no unknown has a say in a field.
func (o *renderedObject) isSettledByTemplate(field source.Field) bool {
	key, value, depth := tree.Find(o.root, field)
	if depth < len(field) {
		return o.cannotGain(value, field[depth])
	}
	line := o.writerOf(value)
	if line == nil || !o.isSureToBeWritten(line) {
		return false
	}
	if isLiteral(line.text, key, value) {
		return true
	}
	readsSettled := func(action *parse.PipeNode) bool { return o.readsSettled(line, action) }
	return len(line.actions) > 0 && lists.All(line.actions, readsSettled)
}

// isSureToBeWritten leaves aside the conditions of the object as a whole.
func (o *renderedObject) isSureToBeWritten(line *templateLine) bool {
	ofObject := o.writerOf(source.Get(o.root, "kind"))
	if ofObject == nil || ofObject.namedTemplate != line.namedTemplate {
		return false
	}
	return lists.All(line.conditions, func(condition *parse.PipeNode) bool {
		return slices.Contains(ofObject.conditions, condition) || o.readsSettled(line, condition)
	})
}

func (o *renderedObject) readsSettled(line *templateLine, pipeline *parse.PipeNode) bool {
	return readsOnly(pipeline, func(key source.Field) bool {
		// A named template may be given other values than the chart's.
		return line.namedTemplate == nil && o.isSettled(scopeOf(o.template.Name).Key(key...))
	})
}

var actionText = regexp.MustCompile(`\{\{.*?\}\}`)

// isLiteral reports whether a line of a template spells out a value, with its key unless that is nil.
func isLiteral(line string, key, value *yaml.Node) bool {
	before := `(^\s*-|[\[,])`
	if key != nil {
		before = `(^|[\s{,"'])` + regexp.QuoteMeta(key.Value) + `["']?:`
	}
	text := `["']?` + regexp.QuoteMeta(value.Value) + `["']?`
	if value.Kind != yaml.ScalarNode {
		text = `(\{\}|\[\])`
	} else if value.Value == "" {
		text = `(""|'')`
	}
	literal, err := regexp.Compile(before + `\s*` + text + `\s*([,}\]#]|$)`)
	return err == nil && literal.MatchString(actionText.ReplaceAllString(line, "\x00"))
}

// cannotGain reports whether a template spells out the keys of a mapping, and knows no such further key.
func (o *renderedObject) cannotGain(mapping *yaml.Node, absentKey string) bool {
	if mapping.Kind != yaml.MappingNode || len(mapping.Content) == 0 {
		return false
	}
	for key := range source.Pairs(mapping) {
		line := o.writerOf(key)
		if line == nil || !strings.Contains(actionText.ReplaceAllString(line.text, ""), key.Value) {
			return false
		}
	}
	for name, file := range o.release.templates {
		mayWriteIt := name == o.template.Name || strings.HasPrefix(path.Base(name), "_")
		if mayWriteIt && mentions(file, absentKey) {
			return false
		}
	}
	return true
}

// writerOf gives the line of a template that wrote a node, or nil.
func (o *renderedObject) writerOf(node *yaml.Node) *templateLine {
	if node == nil || node.Line < 1 || node.Line > len(o.writers) {
		return nil
	}
	writer := o.writers[node.Line-1]
	lines := o.linesOf(writer.Place)
	if writer.Number < 1 || writer.Number > len(lines) {
		return nil
	}
	return &lines[writer.Number-1]
}

func (s *openSearch) linesOf(place Place) []templateLine {
	lines, isRead := s.files[place]
	if isRead {
		return lines
	}
	for _, file := range s.release.templates {
		if s.release.places[file] == place {
			lines = readTemplateLines(file.Data)
			break
		}
	}
	s.files[place] = lines
	return lines
}

// maxProbedFields bounds the probes of one object, as each costs renders.
const maxProbedFields = 60

// unprobed are the keys below which many fields lie, and hardly any fault. Those fields are left open.
var unprobed = []string{
	"annotations", "env", "envFrom", "args", "command", "volumeMounts", "securityContext",
	"livenessProbe", "readinessProbe", "startupProbe",
}

// isSettledByValue reports whether a field is seen to come from a value that no unknown can change.
func (o *renderedObject) isSettledByValue(field source.Field) bool {
	isUnprobed := func(step string) bool { return slices.Contains(unprobed, step) }
	if o.probesLeft == 0 || slices.ContainsFunc(field, isUnprobed) {
		return false
	}
	isSettled := func(c candidate) bool { return o.isSettled(c.key) }
	if !slices.ContainsFunc(slices.Concat(candidates(o.release.allValues(), o.root, field)...), isSettled) {
		return false
	}
	o.probesLeft--
	answer := o.release.Probe(Question{Document: o.document, Field: field})
	return answer.Found && o.isSettled(answer.Key)
}
