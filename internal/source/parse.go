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

	once  sync.Once
	lines []string
	// secret holds the lines that no excerpt may show.
	secret map[int]bool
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
	if err == nil && len(documents) > 1 {
		return nil, documents[1].errorAt(documents[1].Line, 1,
			"a second document starts here, but this file takes only one", "join the two documents")
	}
	return tree, err
}

// Parse parses the document within the limits.
func (d Document) Parse() (*Tree, *Error) {
	if at := strings.IndexByte(d.Text, 0); at >= 0 {
		return nil, d.encodingError(at)
	}
	if len(d.Text) > MaxDocumentBytes {
		return nil, d.tooLarge()
	}
	root, masked, err := d.parseNodes()
	if err != nil {
		return nil, err
	}
	tree := &Tree{Document: d}
	tree.Root, err = resolve(tree, root, masked)
	if err != nil {
		return nil, err
	}
	if d.syntax == yamlItem && tree.Root.Kind == yaml.SequenceNode && len(tree.Root.Content) == 1 {
		tree.Root = tree.Root.Content[0]
	}
	return tree, nil
}

func (d Document) tooLarge() *Error {
	if err := d.brokenJSON(); err != nil {
		return err
	}
	return d.errorAt(d.Line, 1,
		fmt.Sprintf("the document is larger than the limit of %d MiB", MaxDocumentBytes>>20),
		"split it into several documents, or exclude the file")
}

// parseNodes gives nodes whose lines count from the start of the document.
func (d Document) parseNodes() (root *yaml.Node, masked bool, _ *Error) {
	if d.syntax == jsonValue {
		return parseJSON(d.Text), false, nil
	}
	text := maskBreaks(d.Text)
	root, err := parseYAML(text)
	if err != nil && strings.Contains(text, "${") {
		text = maskPlaceholders(text)
		root, err = parseYAML(text)
	}
	if err != nil {
		return nil, false, d.syntaxError(text, err)
	}
	return root, text != d.Text, nil
}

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

// Masks are private-use characters that stand in, one for one, for those that
// would mislead the parser: the braces of ${VAR} inside [ ] or { }, and the
// Unicode separators, which it counts as lines though no editor does.
var (
	breakMasks = strings.NewReplacer("\u0085", "\U000F0000", "\u2028", "\U000F0001", "\u2029", "\U000F0002")
	braceMasks = strings.NewReplacer("{", "\U000F0003", "}", "\U000F0004")
	unmask     = strings.NewReplacer(
		"\U000F0000",
		"\u0085",
		"\U000F0001",
		"\u2028",
		"\U000F0002",
		"\u2029",
		"\U000F0003",
		"{",
		"\U000F0004",
		"}",
	)
	placeholder = lazyRegexp(`\$\{[^{}\n]*\}`)
)

func maskBreaks(text string) string {
	if strings.Contains(text, "\u0085") || strings.Contains(text, "\u2028") || strings.Contains(text, "\u2029") {
		return breakMasks.Replace(text)
	}
	return text
}

func maskPlaceholders(text string) string {
	return placeholder().ReplaceAllStringFunc(text, braceMasks.Replace)
}

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
