package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/origin"
)

const fromRemote = "the field comes from a remote source"

// Loan is a remote source that is at hand. Its files are not the user's to edit,
// so nothing points into them.
type Loan struct {
	Path, Name string
	// At is the line that asks for it, which may lie in another loan.
	At source.Location
}

// Loans are those that one chart or overlay is built from.
type Loans struct {
	Files *Files
	List  []Loan
}

// of finds the loan that holds a path as it is shown.
func (l Loans) of(shown string) *Loan {
	for i := range l.List {
		if shown != "" && disk.Within(l.Files.Abs(shown), l.List[i].Path) {
			return &l.List[i]
		}
	}
	return nil
}

// home moves a place to the user's line that brings it in, and says where it was.
func (l Loans) home(at source.Location) (_ source.Location, was string) {
	for range l.List {
		loan := l.of(at.Path)
		if loan == nil {
			break
		}
		if inside := disk.Relative(loan.Path, l.Files.Abs(at.Path)); was == "" && inside == "." {
			was = loan.Name
		} else if was == "" {
			was = fmt.Sprintf("%s:%d of %s", inside, at.Line, loan.Name)
		}
		rendered := at.Rendered
		at, at.Rendered = loan.At, rendered
	}
	return at, was
}

// Home is the user's line that stands for a place.
func (l Loans) Home(at source.Location) source.Location {
	at, _ = l.home(at)
	return at
}

// Return moves every place in a result out of the loans.
func (l Loans) Return(result *manifest.Result) {
	if len(l.List) == 0 {
		return
	}
	for _, object := range result.Objects {
		object.Origin = &Origin{
			file:     l.Home(source.Location{Path: object.Origin.File()}).Path,
			Document: borrowed{Of(object), l},
		}
		object.Assumption = l.named(object.Assumption)
		object.Ignores = slices.DeleteFunc(
			object.Ignores,
			func(ignore manifest.Ignore) bool { return l.of(ignore.Location.Path) != nil },
		)
	}
	result.Problems = slices.DeleteFunc(
		result.Problems,
		func(f finding.Finding) bool { return f.Rule == finding.DuplicateKey && l.of(f.Location.Path) != nil },
	)
	for i := range result.Problems {
		failure := &result.Problems[i]
		at, was := l.home(failure.Location)
		failure.Location = at
		if was != "" {
			failure.Related = append(failure.Related, finding.Related{Message: "in " + was})
		}
		failure.Message, failure.Remedy = l.named(failure.Message), l.named(failure.Remedy)
	}
	for i := range result.Skipped {
		skipped := &result.Skipped[i]
		skipped.Path, skipped.Location = l.Home(source.Location{Path: skipped.Path}).Path, l.Home(skipped.Location)
	}
}

// named keeps the cache's paths, which differ between machines, out of a text.
func (l Loans) named(text string) string {
	for _, loan := range l.List {
		name := "<" + loan.Name + ">"
		text = strings.NewReplacer(l.Files.Show(loan.Path), name, loan.Path, name).Replace(text)
	}
	return text
}

// borrowed is an object that is made, in part, from loans.
type borrowed struct {
	Document
	loans Loans
}

func (b borrowed) Trace(field source.Field) Trace {
	trace := b.Document.Trace(field)
	trace.Related = slices.Clone(trace.Related)
	for i, related := range trace.Related {
		if _, was := b.loans.home(related.Location); was != "" {
			trace.Related[i] = finding.Related{Message: related.Message + " (" + was + ")"}
		}
	}
	if at, was := b.loans.home(trace.Location); was != "" {
		if len(trace.Related) == 0 {
			trace.Related = []finding.Related{{Message: "written in " + was}}
		}
		return Trace{Location: at, Related: trace.Related, Site: origin.Site{Path: at.Path, Manual: fromRemote}}
	}
	return trace
}
