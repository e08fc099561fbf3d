package helmfile

import (
	"bytes"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/schedlint/schedlint/loader/internal/plan"
)

// lineWriter takes a template's output, and notes the line of the template that starts each line of it.
// It learns those from signposts: texts that it has put before each node of the template, and that it swallows.
type lineWriter struct {
	template  templateText
	signposts map[*byte]signpost
	current   signpost
	output    bytes.Buffer
	places    []plan.Place
	// isPlaced is set once the last line has something other than blanks.
	isPlaced bool
}

type signpost struct {
	line int
	// isText is set if what follows is written as it stands, so that its lines are those of the template.
	isText bool
}

func newLineWriter(parsed *template.Template, t templateText) *lineWriter {
	w := &lineWriter{template: t, signposts: map[*byte]signpost{}, places: []plan.Place{t.start}}
	if parsed.Tree != nil {
		w.addSignposts(parsed.Root, &lineCounter{text: t.text, line: 1})
	}
	return w
}

func (w *lineWriter) addSignposts(list *parse.ListNode, lines *lineCounter) {
	if list == nil {
		return
	}
	var nodes []parse.Node
	for _, node := range list.Nodes {
		post := &parse.TextNode{NodeType: parse.NodeText, Text: make([]byte, 1)}
		w.signposts[&post.Text[0]] = signpost{line: lines.at(node.Position()), isText: node.Type() == parse.NodeText}
		nodes = append(nodes, post, node)
		if branch := branchOf(node); branch != nil {
			w.addSignposts(branch.List, lines)
			w.addSignposts(branch.ElseList, lines)
		}
	}
	list.Nodes = nodes
}

func branchOf(node parse.Node) *parse.BranchNode {
	switch node := node.(type) {
	case *parse.IfNode:
		return &node.BranchNode
	case *parse.RangeNode:
		return &node.BranchNode
	case *parse.WithNode:
		return &node.BranchNode
	}
	return nil
}

// lineCounter gives the lines of positions that come in ascending order.
type lineCounter struct {
	text         string
	offset, line int
}

func (c *lineCounter) at(position parse.Pos) int {
	if end := int(position); end > c.offset {
		c.line += strings.Count(c.text[c.offset:end], "\n")
		c.offset = end
	}
	return c.line
}

func (w *lineWriter) Write(data []byte) (int, error) {
	if len(data) == 1 {
		if post, isSignpost := w.signposts[&data[0]]; isSignpost {
			w.current = post
			return 1, nil
		}
	}
	for piece := range bytes.Lines(data) {
		if !w.isPlaced && len(bytes.TrimSpace(piece)) > 0 {
			w.places[len(w.places)-1] = w.template.placeOf(w.current.line)
			w.isPlaced = true
		}
		if piece[len(piece)-1] != '\n' {
			continue
		}
		if w.current.isText {
			w.current.line++
		}
		w.places = append(w.places, w.template.placeOf(w.current.line))
		w.isPlaced = false
	}
	return w.output.Write(data)
}

func (w *lineWriter) draft() plan.Draft { return plan.Draft{Text: w.output.String(), Places: w.places} }
