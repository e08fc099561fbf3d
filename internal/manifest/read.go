package manifest

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// Options say how to read. The zero value suits a plain file.
type Options struct {
	// Namespace is that of objects that name none; empty means "default".
	Namespace string
	// Workloads map further custom resources.
	Workloads []WorkloadMapping
	// Rendered marks the output of Helm or Kustomize, all of which goes to the
	// cluster: whatever does not parse is an error, {{ included.
	Rendered bool
	// Charted marks what Helm installs.
	Charted bool
	// NamelessRelease marks a chart that was rendered as MadeUpRelease.
	NamelessRelease bool
	// Live marks objects that a cluster printed. Whatever does not parse is an
	// error, unknown fields are allowed, placeholders are plain text, and what
	// has no bearing on scheduling is dropped.
	Live bool
	// Memo may be nil. It is not used for Live objects.
	Memo *Memo
}

// MadeUpRelease is the name of a Helm release that nobody has named.
const MadeUpRelease = "release-name"

// Result is what a file held. It is empty for a file that is not meant for Kubernetes.
type Result struct {
	// Objects are in the order of the file, with the items of each List in its place.
	Objects []*Object
	// Problems are findings of the rules load-error and duplicate-key.
	Problems []finding.Finding
	Skipped  []finding.Skipped
	// Incomplete is set when objects may have been lost to a load-error or a template.
	Incomplete bool
	// Untyped holds the documents without an apiVersion or kind. It is only filled with Options.Live.
	Untyped []source.Document
}

// Read turns a YAML or JSON file into objects. The path is only for locations.
// Every document with an apiVersion and a kind gives an object, whatever its
// group. Read is safe for concurrent use, and does not keep data.
func Read(path string, data []byte, options Options) Result {
	return ReadText(path, source.Text(data), options)
}

// ReadText is Read for a file that source.Text has decoded.
func ReadText(path, text string, options Options) Result {
	switch {
	case options.Live:
		return readDocuments(source.SplitDump(path, text), &options).finish()
	case options.Memo != nil:
		return options.Memo.read(path, text, options)
	case options.Rendered:
		return readDocuments(source.SplitText(path, text), &options).finish()
	}
	return readPlainFile(path, text, &options)
}

// readPlainFile reads a file that may as well belong to another tool, or be a template.
// Neither is an error, even if it does not parse.
func readPlainFile(path, text string, options *Options) Result {
	legible := legibleText(text)
	if !strings.Contains(legible, "kind") && !strings.Contains(legible, "apiVersion") {
		return Result{}
	}
	if line, isTemplate := yttLine(text); isTemplate && hasTypeKeys(legible) {
		return skipTemplate(path, text, line)
	}
	read := readDocuments(source.SplitText(path, text), options)
	if len(read.errors) > 0 && !hasTypeKeys(legible) {
		return Result{}
	}
	for _, err := range read.errors {
		if err.Templated {
			return skipTemplate(path, text, err.Location.Line)
		}
	}
	return read.finish()
}

// legibleText drops the stray characters that an unsupported encoding leaves in a text,
// so that such a manifest is still recognized, and gets its error.
func legibleText(text string) string {
	if !strings.Contains(text, "\x00") {
		return text
	}
	return strings.NewReplacer("\x00", "", "\uFFFD", "").Replace(text)
}

var (
	apiVersionKey = keyPattern("apiVersion")
	kindKey       = keyPattern("kind")
)

// keyPattern matches a key in block or flow style, quoted or not.
func keyPattern(key string) func() *regexp.Regexp {
	return lazyRegexp(`(?m)(^|[{,])[\s\x{a0}-]*["']?` + key + `["']?\s*:`)
}

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// hasTypeKeys tells whether text that does not parse was meant for Kubernetes.
func hasTypeKeys(text string) bool {
	return strings.Contains(text, "apiVersion") && apiVersionKey().MatchString(text) && kindKey().MatchString(text)
}

var templateGap = finding.Gap{
	Cause:  "they are templates of another tool",
	Remedy: "render it with its own tool, and pipe the result into schedlint -",
}

// skipTemplate is the result for a file that a line shows to be a template.
func skipTemplate(path, text string, line int) Result {
	const reason = "line %d is a template, and the file is in no chart; render it and pipe in the result"
	skipped := finding.Skipped{Path: path, Reason: fmt.Sprintf(reason, line)}
	if makesPods := strings.Contains(text, "containers:"); makesPods {
		skipped.Gap = templateGap
		skipped.Location = source.Location{Path: path, Line: line, Column: 1}
	}
	return Result{Skipped: []finding.Skipped{skipped}, Incomplete: true}
}

// yttLine finds the line that makes a file a template of ytt. Its code is in
// comments, so the file parses, but with its values missing.
func yttLine(text string) (line int, found bool) {
	before, _, found := strings.Cut(text, "#@ load(")
	startsLine := before == "" || strings.HasSuffix(before, "\n")
	if !found || !startsLine {
		return 0, false
	}
	return 1 + strings.Count(before, "\n"), true
}
