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
	// yamlLine matches text that starts a key or an item.
	yamlLine = regexp.MustCompile(`^(- |# *schedlint:|[\w./"'-]+:(\s|$))`)
	// yamlAction matches the line of an action that writes YAML, not a name.
	yamlAction = regexp.MustCompile(`indent|toYaml|^\s*\{\{[^{}]*\}\}: `)
)

// instrumenter puts markers into the text of one template file.
type instrumenter struct {
	marks      *markers
	text       string
	place      Place
	lineStarts []int
	insertions []insertion
}

type insertion struct {
	offset int
	text   string
}

// instrument marks a file's own body, its named templates, or both.
func (m *markers) instrument(data []byte, place Place, body, named bool) []byte {
	const top = "\x00"
	in := instrumenter{marks: m, text: string(data), place: place, lineStarts: []int{0}}
	trees := map[string]*parse.Tree{}
	parser := parse.New(top)
	parser.Mode = parse.SkipFuncCheck
	if _, err := parser.Parse(in.text, "", "", trees); err != nil {
		return data
	}
	for offset, character := range data {
		if character == '\n' {
			in.lineStarts = append(in.lineStarts, offset+1)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		if name == top && body || name != top && named {
			in.visit(trees[name].Root, name != top)
		}
	}
	slices.SortStableFunc(in.insertions, func(a, b insertion) int { return cmp.Compare(a.offset, b.offset) })
	var marked []byte
	done := 0
	for _, next := range in.insertions {
		marked = append(append(marked, data[done:next.offset]...), next.text...)
		done = next.offset
	}
	return append(marked, data[done:]...)
}

func (in *instrumenter) visit(list *parse.ListNode, named bool) {
	if list == nil {
		return
	}
	branches := func(node parse.BranchNode) {
		in.visit(node.List, named)
		in.visit(node.ElseList, named)
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			in.markText(int(node.Pos), string(node.Text), named)
		case *parse.ActionNode:
			if len(node.Pipe.Decl) == 0 {
				in.markAction(int(node.Pos), named)
			}
		case *parse.TemplateNode:
			in.markAction(int(node.Pos), named)
		case *parse.IfNode:
			branches(node.BranchNode)
		case *parse.RangeNode:
			branches(node.BranchNode)
		case *parse.WithNode:
			branches(node.BranchNode)
		}
	}
}

// markText marks each line after its indentation, where no trimming reaches.
func (in *instrumenter) markText(offset int, text string, named bool) {
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " \t\r\n")
		if content != "" && (!named || yamlLine.MatchString(content)) {
			at := offset + len(line) - len(content)
			in.insertions = append(
				in.insertions,
				insertion{at, in.marks.add(marker{line: in.lineAt(at), named: named})},
			)
		}
		offset += len(line)
	}
}

// markAction puts an action that writes a marker, and trims alike, before one.
func (in *instrumenter) markAction(inside int, named bool) {
	at := strings.LastIndex(in.text[:inside], "{{")
	line := in.lineAt(at)
	whole, _, _ := strings.Cut(in.text[in.lineStarts[line.Number-1]:], "\n")
	if named && !yamlAction.MatchString(whole) {
		return
	}
	opening := `{{ "`
	if strings.HasPrefix(in.text[at:], "{{-") {
		opening = `{{- "`
	}
	in.insertions = append(
		in.insertions,
		insertion{at, opening + in.marks.add(marker{line: line, action: true, named: named}) + `" }}`},
	)
}

func (in *instrumenter) lineAt(offset int) Line {
	return Line{in.place, sort.SearchInts(in.lineStarts, offset+1)}
}
