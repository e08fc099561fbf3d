package run

import (
	"bytes"
	"context"

	"github.com/schedlint/schedlint/loader"
)

// LockFile is the name of the lock, beside the config or else in the working folder.
const LockFile = "schedlint.lock"

// Fetch downloads the remote sources of the input. With update, it resolves their versions again.
func Fetch(in Input, update bool) (loader.Fetched, error) {
	w, err := prepare(in)
	if err != nil {
		return loader.Fetched{}, err
	}
	return w.fetch(update)
}

func (w *workspace) fetch(update bool) (loader.Fetched, error) {
	options := w.Load
	options.Stdin, options.Progress = bytes.NewReader(w.stdin), w.progress("Rendering")
	// With values of its own, a run may need fewer sources than the project does.
	whole := w.coversTheProject() && len(options.Values)+len(options.Set) == 0 && !w.excludes
	return loader.Fetch(
		context.Background(),
		options,
		loader.FetchOptions{Update: update, Prune: whole, Progress: w.progress("Fetching"), Trust: w.trust},
	)
}
