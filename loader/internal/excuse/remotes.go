package excuse

import (
	"slices"

	"github.com/schedlint/schedlint/loader/internal/sources"
)

// excuseUnneededRemotes is for the remote sources of tests and scaffolds, at which no build of the repository stops.
func (j *Judge) excuseUnneededRemotes(p *sources.Part) {
	if !slices.ContainsFunc(p.Problems, sources.IsNotFetched) {
		return
	}
	if folder, _ := j.excusingFolder(p); folder != "" {
		j.Loader.ExcuseNotFetched(p, folder)
	}
}
