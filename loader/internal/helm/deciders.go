package helm

import (
	"bytes"
	"slices"
	"sort"
	"strings"
	"text/template/parse"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
)

// templateLine is a line of a template file, with what decides its output.
type templateLine struct {
	text string
	// actions write on the line, and conditions are those of the blocks that it lies in.
	actions, conditions []*parse.PipeNode
	// namedTemplate is the one that it lies in, if any. Its callers have conditions of their own.
	namedTemplate *parse.Tree
}

// readTemplateLines returns nil for a file that does not parse.
func readTemplateLines(data []byte) []templateLine {
	const bodyName = "\x00" // No named template is called so.
	trees := map[string]*parse.Tree{}
	parser := parse.New(bodyName)
	parser.Mode = parse.SkipFuncCheck
	if _, err := parser.Parse(string(data), "", "", trees); err != nil {
		return nil
	}
	reader := lineReader{starts: lineStarts(data)}
	for text := range bytes.SplitSeq(data, []byte("\n")) {
		reader.lines = append(reader.lines, templateLine{text: string(text)})
	}
	for name, tree := range trees {
		reader.namedTemplate = tree
		if name == bodyName {
			reader.namedTemplate = nil
		}
		reader.visit(tree.Root, nil)
	}
	return reader.lines
}

type lineReader struct {
	lines         []templateLine
	starts        []int
	namedTemplate *parse.Tree
}

func (r *lineReader) visit(list *parse.ListNode, conditions []*parse.PipeNode) {
	if list == nil {
		return
	}
	visitBranches := func(node parse.BranchNode) {
		inner := append(slices.Clip(conditions), node.Pipe)
		r.visit(node.List, inner)
		r.visit(node.ElseList, inner)
	}
	for _, node := range list.Nodes {
		offset := int(node.Position())
		switch node := node.(type) {
		case *parse.TextNode:
			for text := range strings.Lines(string(node.Text)) {
				if strings.TrimSpace(text) != "" {
					r.writesAt(offset, conditions)
				}
				offset += len(text)
			}
		case *parse.ActionNode:
			line := r.writesAt(offset, conditions)
			line.actions = append(line.actions, node.Pipe)
		case *parse.TemplateNode:
			line := r.writesAt(offset, conditions)
			line.actions = append(line.actions, nil) // Nothing is known of what it writes.
		case *parse.IfNode:
			visitBranches(node.BranchNode)
		case *parse.RangeNode:
			visitBranches(node.BranchNode)
		case *parse.WithNode:
			visitBranches(node.BranchNode)
		}
	}
}

func (r *lineReader) writesAt(offset int, conditions []*parse.PipeNode) *templateLine {
	line := &r.lines[sort.SearchInts(r.starts, offset+1)-1]
	line.conditions = append(line.conditions, conditions...)
	line.namedTemplate = r.namedTemplate
	return line
}

// opaqueFunctions read more than their arguments show.
var opaqueFunctions = []string{"include", "tpl", "lookup"}

// readsOnly reports whether a part of a pipeline reads no values but those whose keys pass a test.
func readsOnly(node parse.Node, passes func(source.Field) bool) bool {
	switch node := node.(type) {
	case *parse.PipeNode:
		if node == nil {
			return false
		}
		return lists.All(node.Cmds, func(command *parse.CommandNode) bool { return readsOnly(command, passes) })
	case *parse.CommandNode:
		return lists.All(node.Args, func(argument parse.Node) bool { return readsOnly(argument, passes) })
	case *parse.FieldNode:
		return builtInPasses(node.Ident, passes)
	case *parse.VariableNode:
		return node.Ident[0] == "$" && builtInPasses(node.Ident[1:], passes)
	case *parse.IdentifierNode:
		return !slices.Contains(opaqueFunctions, node.Ident)
	case *parse.StringNode, *parse.NumberNode, *parse.BoolNode, *parse.NilNode:
		return true
	}
	return false
}

// builtInPasses tests a chain such as .Values.image.tag or .Release.Name.
func builtInPasses(chain []string, passes func(source.Field) bool) bool {
	if len(chain) == 0 {
		return false
	}
	if chain[0] == "Values" {
		return passes(chain[1:])
	}
	return slices.Contains([]string{"Release", "Chart", "Capabilities"}, chain[0])
}
