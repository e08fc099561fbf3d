package load

import (
	"crypto/sha256"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/render"
)

// Memory keeps what has been rendered from the files as they are on disk.
type Memory struct{ results sync.Map }

// render does a job, unless it is remembered and no edit touches what it is built from.
func (r *run) render(job render.Job, inputs discover.Paths, siblings []helm.Sibling) render.Result {
	memory := r.options.Memory
	if memory == nil {
		return r.options.Runner.Run(job)
	}
	identity, _ := json.Marshal(
		render.Job{Files: disk.FS{Hidden: job.Files.Hidden}, Overlay: job.Overlay, Chart: job.Chart},
	) // It holds only text.
	key := sha256.Sum256(identity)
	if known, found := memory.results.Load(
		key,
	); found && !r.files.Pristine() &&
		r.stillHolds(known.(render.Result), inputs, siblings) {
		return known.(render.Result)
	}
	result := r.options.Runner.Run(job)
	if r.files.Pristine() && result.Problem == nil {
		memory.results.Store(key, result)
	}
	return result
}

func (r *run) stillHolds(result render.Result, inputs discover.Paths, siblings []helm.Sibling) bool {
	paths := slices.Concat(slices.Collect(maps.Keys(inputs)), result.Overlay.Folders)
	for _, sibling := range siblings {
		paths = append(paths, sibling.Path)
	}
	for _, use := range slices.Concat(result.Chart.Uses, result.Overlay.Uses) {
		if r.options.Remotes.Find(r.files.FS, use.Source) != use.Path {
			return false
		}
		paths = append(paths, use.Path)
	}
	for _, path := range paths {
		for input := range r.finder.Inputs(path) {
			// A kustomization names its files, but a chart is all that is in its folder.
			if r.files.Touch(
				input,
				r.finder.Outline(input).Path != "" || r.files.Touch(filepath.Join(input, helm.ChartFile), false),
			) {
				return false
			}
		}
	}
	return true
}
