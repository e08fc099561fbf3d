package sources

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

// Render does a job for a part, under the limits of the run. Whatever the job turns out to read is
// added to the part's Read.
func (l *Loader) Render(p *Part, job render.Job) render.Result {
	result := l.Runner.Run(job)
	p.Read = append(p.Read, readBy(result)...)
	return result
}

func readBy(result render.Result) []string {
	paths := slices.Clone(result.Read)
	for _, use := range result.Uses {
		if use.Path != "" {
			paths = append(paths, use.Path)
		}
	}
	return paths
}

// Footprint gives the part of the disk that some parts were made from.
func (l *Loader) Footprint(parts ...*Part) discover.Footprint {
	var paths []string
	for _, p := range parts {
		paths = slices.AppendSeq(paths, maps.Keys(p.Inputs))
		paths = append(paths, p.Read...)
	}
	footprint := l.Finder.Footprint(paths...)
	// There may be very many loose files, and the Finder would ask the disk about each.
	for _, p := range parts {
		if p.Loose && filepath.Base(p.Path) != disk.Stdin {
			footprint[p.Path] = false
		}
	}
	return footprint
}

// build is what a GitOps object adds to the rendering of a chart or an overlay.
type build struct {
	// files may hide some from the GitOps tool.
	files disk.FS
	// namespace is that of objects that name none.
	namespace string
	// top is that of the repository, if it is known.
	top string
	// downloads are the remote sources that the GitOps object names.
	downloads []trace.RemoteSource
	// holder has the overlay's additions, and valueHolders the chart's values, by their layer.
	holder       trace.Document
	valueHolders map[int]trace.Document
	variables    *gitops.Variables
}

// renderedOptions are those for reading the output of Helm or Kustomize.
func (l *Loader) renderedOptions(b build) manifest.Options {
	options := l.ReadOptions(b.namespace)
	options.Rendered = true
	return options
}

// noteRemotes records the remote sources that a part asks for. It gives all those, of the build
// too, that are not the user's to edit.
func (l *Loader) noteRemotes(p *Part, b build, uses []remote.Use) trace.RemoteSources {
	p.Uses = append(p.Uses, uses...)
	for _, use := range uses {
		if use.Path != "" {
			p.Inputs.Add(l.Finder.Inputs(use.Path))
		}
	}
	return trace.RemoteSources{Files: l.Files, List: slices.Concat(b.downloads, l.downloadsAmong(uses))}
}

// downloadsAmong leaves out a repository that is mapped to a local path, which is the user's own checkout.
func (l *Loader) downloadsAmong(uses []remote.Use) (downloads []trace.RemoteSource) {
	for _, use := range uses {
		isUsersOwn := use.Kind != remote.Chart && !l.Remotes.InCache(use.Path)
		if use.Path != "" && !isUsersOwn {
			namedAt := l.Files.Line(use.File, use.Line)
			downloads = append(downloads, trace.RemoteSource{Path: use.Path, Name: use.String(), NamedAt: namedAt})
		}
	}
	return downloads
}

// reportFailure adds what went wrong in a render. If remote sources were missing, they are
// reported instead, since they may be the cause.
func (l *Loader) reportFailure(p *Part, failure *problem.Problem, missing []*problem.Problem) {
	if len(missing) == 0 {
		if failure != nil {
			l.Fail(p, failure)
		}
		return
	}
	name := l.Files.Show(p.Path)
	p.Downgrade(finding.Skipped{Path: name, Reason: "without what it lacks, "}, AnyError)
	p.assume("the remote sources that " + name + " lacks change nothing in the rest of it")
	for _, absent := range missing {
		l.Fail(p, absent)
	}
}

// IsNotFetched reports whether a failure to load is that of a remote source which is not at hand.
func IsNotFetched(f finding.Finding) bool { return f.SharedCause == problem.FetchCause }

// ExcuseNotFetched turns the remote sources that files in a folder ask for, and that are not at hand, into a gap.
func (l *Loader) ExcuseNotFetched(p *Part, folder string) {
	p.Downgrade(finding.Skipped{Path: l.Files.Show(p.Path), Gap: gitops.NotFetched}, func(f finding.Finding) bool {
		return IsNotFetched(f) && disk.Within(l.Files.Abs(f.Location.Path), folder)
	})
}

// pointAtOwnFiles moves each place that lies in a download to the user's line that asks for it.
func (l *Loader) pointAtOwnFiles(p *Part, downloads trace.RemoteSources) {
	downloads.MoveToUserFiles(&p.Result)
	for i, use := range p.Uses {
		at := downloads.UserLocation(l.Files.Line(use.File, use.Line))
		p.Uses[i].File = l.Files.Abs(at.Path)
		p.Uses[i].Line = at.Line
	}
}
