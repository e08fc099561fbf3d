package manifest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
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
	// Charted marks what Helm installs, and NamelessRelease that it was rendered as MadeUpRelease.
	Charted, NamelessRelease bool
	// Live marks objects that a cluster printed. Whatever does not parse is an
	// error, unknown fields are none, placeholders are plain text, and what
	// has no bearing on scheduling is dropped.
	Live bool
}

// MadeUpRelease is the name of a release that nobody has named.
const MadeUpRelease = "release-name"

// Result is what a file held. It is empty for one that is not Kubernetes.
type Result struct {
	// Objects are in the order of the file, with Lists opened.
	Objects []*Object
	// Problems are findings of the rules load-error and duplicate-key.
	Problems []finding.Finding
	Skipped  []finding.Skipped
	// Incomplete is set when objects may have been lost to a load-error or a
	// template.
	Incomplete bool
	// Untyped holds, under Live, the documents without an apiVersion or kind.
	Untyped []source.Document
	// Gaps says, under Live, what a dump of this kind lacks.
	Gaps []finding.Skipped
}

func (r *Result) add(other Result) {
	r.Objects = append(r.Objects, other.Objects...)
	r.Problems = append(r.Problems, other.Problems...)
	r.Skipped = append(r.Skipped, other.Skipped...)
	r.Untyped = append(r.Untyped, other.Untyped...)
	r.Incomplete = r.Incomplete || other.Incomplete
}

// Read turns a YAML or JSON file into objects. The path is only for locations.
// Every document with an apiVersion and a kind gives an object, whatever its
// group. Read is safe for concurrent use, and does not keep data.
func Read(path string, data []byte, options Options) Result {
	text := source.Text(data)
	certain := options.Rendered || options.Live
	legible := legibleText(text)
	if !certain && !strings.Contains(legible, "kind") && !strings.Contains(legible, "apiVersion") {
		return Result{}
	}
	if line := yttLine(text); line > 0 && !certain && hasTypeKeys(text) {
		return templateIn(path, text, line)
	}
	split := source.SplitText
	if options.Live {
		split = source.SplitDump
	}
	var result Result
	if options.Live && source.HasLogs(text) {
		result.Gaps = []finding.Skipped{
			{Path: path, Reason: "kubectl cluster-info dump leaves out budgets, priority classes and volumes, " +
				"and without --all-namespaces the pods of most namespaces; " + kube.DumpCommand + " has them"},
		}
	}
	var errs []*source.Error
	for _, part := range readAll(split(path, text), &options) {
		result.add(part.Result)
		errs = append(errs, part.errors...)
	}
	result.Objects = slices.DeleteFunc(result.Objects, func(object *Object) bool {
		i := slices.IndexFunc(object.Faults, func(f Fault) bool { return f.Kind == unreadable })
		if i >= 0 {
			at, _ := object.Origin.Locate(object.Faults[i].Field)
			errs = append(
				errs,
				&source.Error{
					Location: at,
					Message:  fmt.Sprintf("%s was not read: %s", object.Ref, object.Faults[i].Message),
					Remedy:   object.Faults[i].Remedy,
				},
			)
		}
		return i >= 0
	})
	if len(errs) == 0 {
		return result
	}
	if !certain && !hasTypeKeys(legible) {
		return Result{}
	}
	if at := slices.IndexFunc(errs, func(err *source.Error) bool { return err.Templated }); at >= 0 && !certain {
		return templateIn(path, text, errs[at].Location.Line)
	}
	for _, err := range errs[:min(len(errs), maxFaults)] {
		result.Problems = append(result.Problems, LoadError(err))
	}
	result.Incomplete = true
	return result
}

var templates = finding.Gap{
	Cause:  "they are templates of another tool",
	Remedy: "render it with its own tool, and pipe the result into schedlint -",
}

func templateIn(path, text string, line int) Result {
	skipped := finding.Skipped{
		Path: path,
		Reason: fmt.Sprintf(
			"line %d is a template, and the file is in no chart; render it and pipe in the result",
			line,
		),
	}
	if strings.Contains(text, "containers:") {
		skipped.Gap = templates
		skipped.Location = source.Location{Path: path, Line: line, Column: 1}
	}
	return Result{Skipped: []finding.Skipped{skipped}, Incomplete: true}
}

// yttLine finds the line that makes a file a template of ytt, or gives 0. Its
// code is in comments, so the file parses, but with its values missing.
func yttLine(text string) int {
	at := strings.Index(text, "#@ load(")
	if at < 0 || at > 0 && text[at-1] != '\n' {
		return 0
	}
	return 1 + strings.Count(text[:at], "\n")
}

// legibleText drops the stray characters that an unsupported encoding leaves in a text,
// so that such a manifest is still recognized, and gets its error.
func legibleText(text string) string {
	if !strings.Contains(text, "\x00") {
		return text
	}
	return strings.NewReplacer("\x00", "", "\uFFFD", "").Replace(text)
}

var typeKeys = sync.OnceValue(func() [2]*regexp.Regexp {
	const before, after = `(?m)(^|[{,])[\s\x{a0}-]*["']?`, `["']?\s*:`
	return [2]*regexp.Regexp{
		regexp.MustCompile(before + "apiVersion" + after),
		regexp.MustCompile(before + "kind" + after),
	}
})

// hasTypeKeys tells whether text that does not parse was meant for Kubernetes.
func hasTypeKeys(text string) bool {
	return strings.Contains(text, "apiVersion") && typeKeys()[0].MatchString(text) && typeKeys()[1].MatchString(text)
}

// LoadError turns input that cannot be read into its finding.
func LoadError(err *source.Error) finding.Finding {
	return finding.Finding{
		Rule:     finding.LoadError,
		Severity: finding.Error,
		Message:  err.Message,
		Remedy:   err.Remedy,
		Location: err.Location,
	}
}

// DuplicateKeys returns a warning for each key that a tree has twice.
func DuplicateKeys(tree *source.Tree) []finding.Finding {
	var findings []finding.Finding
	for _, duplicate := range tree.Duplicates {
		remedy := "remove one of the two"
		if duplicate.Key == "apiVersion" || duplicate.Key == "kind" {
			remedy = "put --- between the two objects, or " + remedy
		}
		findings = append(findings, finding.Finding{
			Rule:     finding.DuplicateKey,
			Severity: finding.Warning,
			Location: duplicate.Location,
			Message: fmt.Sprintf(
				"the key %s is written twice; the last value wins, and the earlier one is lost",
				source.Quote(duplicate.Key),
			),
			Remedy: remedy,
			Related: []finding.Related{
				{
					Message: "the value that is lost",
					Location: source.Location{
						Path:   tree.Path,
						Line:   duplicate.EarlierLine,
						Column: duplicate.Location.Column,
					},
				},
			},
		})
	}
	return findings
}
