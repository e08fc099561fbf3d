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

// RemoteSource is the local copy of a remote source. Its files are not the user's to
// edit, so no finding points into them.
type RemoteSource struct {
	Path, Name string
	// NamedAt is the line that asks for it, which may lie in another remote source.
	NamedAt source.Location
}

// RemoteSources are the remote sources that one chart or overlay is built from.
type RemoteSources struct {
	Files *Files
	List  []RemoteSource
}

// holding finds the remote source that holds a path, written as reports show it.
func (l RemoteSources) holding(shown string) (RemoteSource, bool) {
	for _, loan := range l.List {
		if shown != "" && disk.Within(l.Files.Abs(shown), loan.Path) {
			return loan, true
		}
	}
	return RemoteSource{}, false
}

func (l RemoteSources) contain(shown string) bool {
	_, found := l.holding(shown)
	return found
}

// toUserLine moves a place in a remote source to the user's line that brings it in,
// and describes the original place. The description is empty if the place did not move.
func (l RemoteSources) toUserLine(at source.Location) (_ source.Location, original string) {
	// One remote source may name another. The bound ends a cycle of them.
	for range len(l.List) {
		loan, found := l.holding(at.Path)
		if !found {
			break
		}
		if original == "" {
			original = l.describe(at, loan)
		}
		rendered := at.Rendered
		at = loan.NamedAt
		at.Rendered = rendered
	}
	return at, original
}

func (l RemoteSources) describe(at source.Location, loan RemoteSource) string {
	inside := disk.Relative(loan.Path, l.Files.Abs(at.Path))
	if inside == "." {
		return loan.Name
	}
	return fmt.Sprintf("%s:%d of %s", inside, at.Line, loan.Name)
}

// UserLocation gives the user's line that brings in a place of a remote source, and any other place as it is.
func (l RemoteSources) UserLocation(at source.Location) source.Location {
	at, _ = l.toUserLine(at)
	return at
}

func (l RemoteSources) userPath(path string) string {
	return l.UserLocation(source.Location{Path: path}).Path
}

// MoveToUserFiles moves every place in a result from the remote sources to the user's files.
// It drops their ignore comments and their duplicate keys, which are not the user's.
func (l RemoteSources) MoveToUserFiles(result *manifest.Result) {
	if len(l.List) == 0 {
		return
	}
	isRemoteIgnore := func(ignore manifest.Ignore) bool { return l.contain(ignore.Location.Path) }
	for _, object := range result.Objects {
		document := partlyRemote{Document: Of(object), loans: l}
		object.Origin = &Origin{file: l.userPath(object.Origin.File()), Document: document}
		object.Assumption = l.withoutCachePaths(object.Assumption)
		object.Ignores = slices.DeleteFunc(object.Ignores, isRemoteIgnore)
	}
	result.Problems = slices.DeleteFunc(result.Problems, l.isRemoteDuplicateKey)
	for i := range result.Problems {
		l.moveProblem(&result.Problems[i])
	}
	for i := range result.Skipped {
		skipped := &result.Skipped[i]
		skipped.Path = l.userPath(skipped.Path)
		skipped.Location = l.UserLocation(skipped.Location)
	}
}

func (l RemoteSources) isRemoteDuplicateKey(failure finding.Finding) bool {
	return failure.Rule == finding.DuplicateKey && l.contain(failure.Location.Path)
}

func (l RemoteSources) moveProblem(failure *finding.Finding) {
	at, original := l.toUserLine(failure.Location)
	failure.Location = at
	if original != "" {
		failure.Related = append(failure.Related, finding.Related{Message: "in " + original})
	}
	failure.Message = l.withoutCachePaths(failure.Message)
	failure.Remedy = l.withoutCachePaths(failure.Remedy)
}

// withoutCachePaths puts the name of each remote source in place of its path, which differs between machines.
func (l RemoteSources) withoutCachePaths(text string) string {
	for _, loan := range l.List {
		name := "<" + loan.Name + ">"
		text = strings.NewReplacer(l.Files.Show(loan.Path), name, loan.Path, name).Replace(text)
	}
	return text
}

// partlyRemote is an object that may have fields from remote sources.
type partlyRemote struct {
	Document
	loans RemoteSources
}

func (p partlyRemote) Trace(field source.Field) Trace {
	trace := p.Document.Trace(field)
	trace.Related = slices.Clone(trace.Related)
	for i, related := range trace.Related {
		if _, original := p.loans.toUserLine(related.Location); original != "" {
			trace.Related[i] = finding.Related{Message: related.Message + " (" + original + ")"}
		}
	}
	at, original := p.loans.toUserLine(trace.Location)
	if original == "" {
		return trace
	}
	if len(trace.Related) == 0 {
		trace.Related = []finding.Related{{Message: "written in " + original}}
	}
	site := origin.Site{Path: at.Path, Manual: "the field comes from a remote source"}
	return Trace{Location: at, Related: trace.Related, Site: site}
}
