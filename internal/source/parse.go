package source

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Tree is a parsed document. Its nodes carry the lines of the file. Aliases
// and merge keys are resolved, so a node may be shared, and every key is a
// scalar that occurs once. Comments are not kept reliably: look in Text.
type Tree struct {
	Document
	Root *yaml.Node
	// Duplicates are the keys that were written again; the last value is kept.
	Duplicates []Duplicate

	// indexed fills lines and secretLines when the first place is asked for.
	indexed sync.Once
	lines   []string
	// secretLines holds the numbers of the lines that no excerpt may show.
	secretLines map[int]bool
}

// Duplicate is a key that its mapping already had.
type Duplicate struct {
	Key      string
	Location Location
	// EarlierLine holds the value that is lost.
	EarlierLine int
}

// Error is input that cannot be read.
type Error struct {
	Location Location
	Message  string
	Remedy   string
	// Templated is set when the cause is a template's {{ }} or ${ }.
	Templated bool
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d: %s", e.Location.Path, e.Location.Line, e.Message)
}

// ParseOne reads a file that holds one document, such as a config or a values
// file. An empty file gives an empty mapping.
func ParseOne(path string, data []byte) (*Tree, *Error) {
	documents := Split(path, data)
	if len(documents) == 0 {
		root := &yaml.Node{Kind: yaml.MappingNode, Tag: yaml.NodeTagMap, Line: 1, Column: 1}
		return &Tree{Document: Document{Path: path, Line: 1}, Root: root}, nil
	}
	tree, err := documents[0].Parse()
	if err != nil {
		return nil, err
	}
	if len(documents) > 1 {
		const message = "a second document starts here, but this file takes only one"
		second := documents[1]
		return nil, second.errorAt(second.Line, 1, message, "join the two documents")
	}
	return tree, nil
}

// Parse parses the document. It refuses one that exceeds MaxDocumentBytes, MaxDepth or MaxAliasValues.
func (d Document) Parse() (*Tree, *Error) {
	if at := strings.IndexByte(d.Text, 0); at >= 0 {
		return nil, d.encodingError(at)
	}
	if len(d.Text) > MaxDocumentBytes {
		return nil, d.tooLargeError()
	}
	root, isEscaped, err := d.parseNodes()
	if err != nil {
		return nil, err
	}
	tree := &Tree{Document: d}
	tree.Root, err = resolve(tree, root, isEscaped)
	if err != nil {
		return nil, err
	}
	// With its dash, an item parses as a sequence of one.
	if items := Elements(tree.Root); d.syntax == yamlItem && len(items) == 1 {
		tree.Root = items[0]
	}
	return tree, nil
}

// parseNodes gives nodes whose lines count from the start of the document. It
// also reports whether their values may hold escaped characters.
func (d Document) parseNodes() (root *yaml.Node, isEscaped bool, _ *Error) {
	if d.syntax == jsonValue {
		return parseJSON(d.Text), false, nil
	}
	text := escapeSeparators(d.Text)
	root, err := parseYAML(text)
	if err != nil && strings.Contains(text, "${") {
		text = escapePlaceholders(text)
		root, err = parseYAML(text)
	}
	if err != nil {
		return nil, false, d.syntaxError(text, err)
	}
	return root, text != d.Text, nil
}

// errTrailingText is worded as the library words it, so that it is explained in the same way.
var errTrailingText = errors.New("yaml: did not find expected <document start>")

func parseYAML(text string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var document, extra yaml.Node
	err := decoder.Decode(&document)
	if errors.Is(err, io.EOF) {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: yaml.NodeTagNull, Line: 1, Column: 1}, nil
	}
	if err != nil {
		return nil, err
	}
	// The decoder stops after the root value, whatever follows it.
	if err := decoder.Decode(&extra); !errors.Is(err, io.EOF) {
		return nil, errTrailingText
	}
	return document.Content[0], nil
}

// lazyRegexp compiles a pattern when it is first used. Most runs need few of them.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
