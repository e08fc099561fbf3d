package helm

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"
	"text/template/parse"
)

var (
	// yamlLine matches text that starts a key, an item or an ignore comment.
	yamlLine = regexp.MustCompile(`^(- |# *schedlint:|[\w./"'-]+:(\s|$))`)
	// yamlAction matches the line of an action that writes YAML, not a name.
	yamlAction = regexp.MustCompile(`indent|toYaml|^\s*\{\{[^{}]*\}\}: `)
)

// fileParts chooses the parts of a template file that get markers.
type fileParts struct {
	// body is all that lies outside the named templates.
	body, namedTemplates bool
}

// instrumenter puts markers into the text of one template file. In a named template
// it marks only what writes YAML, as a marker would spoil a name that is built there.
type instrumenter struct {
	markers    *markers
	text       string
	place      Place
	lineStarts []int
	insertions []insertion
}

type insertion struct {
	offset int
	text   string
}

// instrument returns a template file with markers in it, or as it is if it does not parse.
func (m *markers) instrument(data []byte, place Place, parts fileParts) []byte {
	const bodyName = "\x00" // No named template is called so.
	text := string(data)
	trees := map[string]*parse.Tree{}
	parser := parse.New(bodyName)
	parser.Mode = parse.SkipFuncCheck
	if _, err := parser.Parse(text, "", "", trees); err != nil {
		return data
	}
	in := instrumenter{markers: m, text: text, place: place, lineStarts: lineStarts(data)}
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		switch {
		case name == bodyName && parts.body:
			in.visit(trees[name].Root, false)
		case name != bodyName && parts.namedTemplates:
			in.visit(trees[name].Root, true)
		}
	}
	return in.markedText()
}

func lineStarts(data []byte) []int {
	starts := []int{0}
	for offset, character := range data {
		if character == '\n' {
			starts = append(starts, offset+1)
		}
	}
	return starts
}

func (in *instrumenter) markedText() []byte {
	slices.SortStableFunc(in.insertions, func(a, b insertion) int { return cmp.Compare(a.offset, b.offset) })
	var marked []byte
	copied := 0
	for _, next := range in.insertions {
		marked = append(marked, in.text[copied:next.offset]...)
		marked = append(marked, next.text...)
		copied = next.offset
	}
	return append(marked, in.text[copied:]...)
}

func (in *instrumenter) visit(list *parse.ListNode, inNamed bool) {
	if list == nil {
		return
	}
	visitBranches := func(node parse.BranchNode) {
		in.visit(node.List, inNamed)
		in.visit(node.ElseList, inNamed)
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			in.markText(int(node.Pos), string(node.Text), inNamed)
		case *parse.ActionNode:
			// An action that sets a variable writes nothing.
			if len(node.Pipe.Decl) == 0 {
				in.markAction(int(node.Pos), inNamed)
			}
		case *parse.TemplateNode:
			in.markAction(int(node.Pos), inNamed)
		case *parse.IfNode:
			visitBranches(node.BranchNode)
		case *parse.RangeNode:
			visitBranches(node.BranchNode)
		case *parse.WithNode:
			visitBranches(node.BranchNode)
		}
	}
}

// markText marks each line after its indentation, where a marker does not hinder the trimming of "-}}".
func (in *instrumenter) markText(offset int, text string, inNamed bool) {
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " \t\r\n")
		if content != "" && (!inNamed || yamlLine.MatchString(content)) {
			at := offset + len(line) - len(content)
			mark := in.markers.add(marker{line: in.lineAt(at), inNamed: inNamed})
			in.insertions = append(in.insertions, insertion{offset: at, text: mark})
		}
		offset += len(line)
	}
}

// markAction marks the action that holds an offset. The marker is written by an
// action of its own, which trims the white space before it if the marked one does.
func (in *instrumenter) markAction(offset int, inNamed bool) {
	at := strings.LastIndex(in.text[:offset], "{{")
	line := in.lineAt(at)
	lineText, _, _ := strings.Cut(in.text[in.lineStarts[line.Number-1]:], "\n")
	if inNamed && !yamlAction.MatchString(lineText) {
		return
	}
	opening := `{{ "`
	if strings.HasPrefix(in.text[at:], "{{-") {
		opening = `{{- "`
	}
	mark := in.markers.add(marker{line: line, isAction: true, inNamed: inNamed})
	in.insertions = append(in.insertions, insertion{offset: at, text: opening + mark + `" }}`})
}

func (in *instrumenter) lineAt(offset int) Line {
	return Line{Place: in.place, Number: sort.SearchInts(in.lineStarts, offset+1)}
}
