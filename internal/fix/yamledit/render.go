package yamledit

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// style is how a document is laid out, so that new lines can follow suit.
type style struct {
	// step is one level of indentation, and dashStep the indentation of a dash below its key.
	step, dashStep string
	// JSON quotes keys and strings. KYAML quotes strings, and ends each line
	// of a collection with a comma.
	quoteKeys, quoteStrings, trailingCommas bool
}

func (d *document) detectStyle() style {
	if !isBlock(d.root) && len(d.root.Content) > 0 {
		return d.detectFlowStyle()
	}
	step := d.firstIndent(yaml.MappingNode, "  ")
	return style{step: step, dashStep: d.firstIndent(yaml.SequenceNode, step)}
}

// detectFlowStyle is for JSON and KYAML.
func (d *document) detectFlowStyle() style {
	firstChild := d.childStart(d.root, 0)
	_, hasTrailingComma := d.commaAfter(d.childEnd(d.root, childCount(d.root)-1))
	return style{
		step:           strings.TrimPrefix(d.margin(firstChild), d.margin(d.start(d.root))),
		quoteKeys:      d.hasAt(firstChild, `"`),
		quoteStrings:   true,
		trailingCommas: hasTrailingComma,
	}
}

// firstIndent is how much further than its key the first block collection of a kind is indented.
func (d *document) firstIndent(kind yaml.Kind, fallback string) string {
	for _, n := range allNodes(d.root) {
		if n.Kind != yaml.MappingNode {
			continue
		}
		for i := range childCount(n) {
			if value := child(n, i); value.Kind == kind && isBlock(value) {
				return spaces(d.startColumn(value) - d.startColumn(n))
			}
		}
	}
	return fallback
}

func spaces(count int) string { return strings.Repeat(" ", max(count, 0)) }

// block writes a value whose first line starts where margin ends.
func (s style) block(n *yaml.Node, margin string) string {
	if len(n.Content) == 0 {
		return s.inline(n)
	}
	lines := make([]string, childCount(n))
	for i := range lines {
		if n.Kind == yaml.MappingNode {
			lines[i] = s.key(childName(n, i)) + ":" + s.belowKey(child(n, i), margin)
		} else {
			lines[i] = "- " + s.block(child(n, i), margin+"  ")
		}
	}
	return strings.Join(lines, "\n"+margin)
}

// belowKey writes what follows the colon of a key that stands at margin.
func (s style) belowKey(n *yaml.Node, margin string) string {
	switch {
	case len(n.Content) == 0:
		return " " + s.inline(n)
	case n.Kind == yaml.SequenceNode:
		margin += s.dashStep
	default:
		margin += s.step
	}
	return "\n" + margin + s.block(n, margin)
}

// inline writes a value on one line.
func (s style) inline(n *yaml.Node) string {
	if n.Kind == yaml.ScalarNode {
		return s.scalar(n)
	}
	opening, closing := brackets(n)
	return opening + strings.Join(s.flowChildren(n, s.inline), ", ") + closing
}

// expanded writes a value in flow style, with each child on a line of its own.
func (s style) expanded(n *yaml.Node, margin string) string {
	if len(n.Content) == 0 {
		return s.inline(n)
	}
	inner := margin + s.step
	children := s.flowChildren(n, func(c *yaml.Node) string { return s.expanded(c, inner) })
	body := strings.Join(children, ",\n"+inner)
	if s.trailingCommas {
		body += ","
	}
	opening, closing := brackets(n)
	return opening + "\n" + inner + body + "\n" + margin + closing
}

func (s style) flowChildren(n *yaml.Node, write func(*yaml.Node) string) []string {
	children := make([]string, childCount(n))
	for i := range children {
		children[i] = write(child(n, i))
		if n.Kind == yaml.MappingNode {
			children[i] = s.key(childName(n, i)) + ": " + children[i]
		}
	}
	return children
}

func brackets(n *yaml.Node) (opening, closing string) {
	if n.Kind == yaml.MappingNode {
		return "{", "}"
	}
	return "[", "]"
}

func (s style) key(name string) string {
	if s.quoteKeys || !isPlain(name) {
		return quote(name)
	}
	return name
}

func (s style) scalar(n *yaml.Node) string {
	switch {
	case isNull(n):
		return "null"
	case n.ShortTag() != yaml.NodeTagString:
		return n.Value
	case s.quoteStrings || !isPlain(n.Value):
		return quote(n.Value)
	}
	return n.Value
}

// scalarLike writes a string in the quotes of the one that it replaces.
func (s style) scalarLike(n, old *yaml.Node) string {
	if n.ShortTag() == yaml.NodeTagString && isPlain(n.Value) {
		switch {
		case old.Style&yaml.SingleQuotedStyle != 0:
			return "'" + n.Value + "'"
		case old.Style&yaml.DoubleQuotedStyle != 0:
			return quote(n.Value)
		}
	}
	return s.scalar(n)
}

// plainPattern matches names and quantities, which is less than YAML would allow.
var plainPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([A-Za-z][\w./-]*|\d+(%|m|[KMGT]i?))$`)
})

// isPlain reports whether value reads as a string without quotes. Kubernetes
// reads YAML 1.1, which has many words for true and false.
func isPlain(value string) bool {
	keywords := []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
	return plainPattern().MatchString(value) && !slices.Contains(keywords, strings.ToLower(value))
}

func quote(value string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // A string always encodes.
	return strings.TrimSuffix(quoted.String(), "\n")
}
