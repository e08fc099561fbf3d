package sources

import (
	"path/filepath"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

var inSubmodule = finding.Gap{
	Cause:  "they lie in a git submodule whose files are not at hand",
	Remedy: "run git submodule update --init in a clone; for a remote source, map it to that clone under remotes",
}

// noteSubmodules reports the absent submodules whose files a GitOps object would deploy without naming them.
func (l *Loader) noteSubmodules(p *Part, d Deployment) {
	_, namesItsFiles := kustomize.Find(l.Files.FS, d.Path)
	if namesItsFiles || d.Flux != nil && !d.Flux.RecursesSubmodules {
		return
	}
	for _, folder := range l.Finder.AbsentSubmodules(d.Path) {
		isReached := disk.Within(folder, d.Path)
		if d.Chart != nil {
			isReached = disk.Within(folder, filepath.Join(d.Path, "charts"))
		} else if d.Directory != nil && !d.Directory.Recurse {
			isReached = folder == d.Path
		}
		if isReached {
			reason := "its submodule " + disk.Relative(d.Root, folder) + " is not at hand"
			p.Skipped = append(p.Skipped, SkippedObject(d.Object, gitops.Gap{Gap: inSubmodule, Reason: reason}))
			p.Incomplete = true
		}
	}
}

// withSubmodule explains a missing file by the submodule that it lies in. In a download, that is no fault.
func (l *Loader) withSubmodule(failure *problem.Problem) *problem.Problem {
	if failure.AbsentFile == "" {
		return failure
	}
	for _, folder := range l.Finder.AbsentSubmodules(failure.AbsentFile) {
		if disk.Within(failure.AbsentFile, folder) {
			explained := *failure
			explained.Remedy = "it lies in a submodule: run git submodule update --init"
			if l.Remotes.InCache(folder) {
				explained.Gap = inSubmodule
			}
			return &explained
		}
	}
	return failure
}
