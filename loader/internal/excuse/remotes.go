package excuse

import (
	"path/filepath"
	"slices"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/loader/internal/gitops"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/sources"
)

// excuseUnneededRemotes is for the remote sources that have not been fetched, and that no build of the repository
// stops at: those of tests and scaffolds, and those of a subchart in charts/, which Helm takes as it is.
func (j *Judge) excuseUnneededRemotes(p *sources.Part) {
	isNotFetched := func(f finding.Finding) bool { return f.SharedCause == problem.FetchCause }
	if !slices.ContainsFunc(p.Problems, isNotFetched) {
		return
	}
	folder, _ := j.excusingFolder(p)
	if folder == "" && p.IsRelease() {
		folder = filepath.Join(p.Path, "charts")
	}
	files := j.Loader.Files
	p.Downgrade(finding.Skipped{Path: files.Show(p.Path), Gap: gitops.NotFetched}, func(f finding.Finding) bool {
		return folder != "" && isNotFetched(f) && disk.Within(files.Abs(f.Location.Path), folder)
	})
}
