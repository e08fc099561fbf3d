package run

import (
	"bytes"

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
	fetched, err := w.fetch(update)
	if err != nil {
		return fetched, err
	}
	return fetched, w.checkSelected(fetched.Environments)
}

func (w *workspace) fetch(update bool) (loader.Fetched, error) {
	options := w.Load
	options.Stdin = bytes.NewReader(w.stdin)
	options.Progress = w.progress("Rendering")
	// With values of its own, a run may need fewer sources than the project does.
	hasOwnValues := len(options.Values)+len(options.Set) > 0
	how := loader.FetchOptions{
		Update:   update,
		Prune:    w.coversTheProject() && !w.excludes && !hasOwnValues,
		Progress: w.progress("Fetching"),
		Trust:    w.trust,
	}
	return loader.Fetch(w.Context, options, how)
}
