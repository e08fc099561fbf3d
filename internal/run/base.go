package run

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/disk"
	basefiles "github.com/schedlint/schedlint/internal/disk/base"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/loader"
)

// base is the input as it was before the change.
type base struct {
	*workspace
	difference basefiles.Difference
	files      disk.FS
	pairing
}

// findBase comes before the loading, so that a wrong revision is told at once.
func (w *workspace) findBase() (*base, error) {
	if slices.Contains(w.Load.Paths, "-") {
		return nil, errors.New("--base compares files, and standard input has no base; write the manifests to a folder")
	}
	fence := w.fence()
	difference, err := basefiles.Of(w.Base, w.given.Load.Paths, fence)
	if err != nil {
		return nil, err
	}
	if difference.Folder != "" {
		w.Load.Exclude = append(w.Load.Exclude, config.LiteralGlob(difference.Folder))
	}
	if w.Load.Renderer != nil {
		w.Load.Renderer.Remember()
	}
	files, err := disk.New(difference.Replace, difference.Absent...)
	files.Fence = fence
	return &base{difference: difference, files: files}, err
}

// loadBase reads the base with its own config, lock and inventories. It leaves out
// the paths, values files and environments that the change has brought.
func (w *workspace) loadBase() (err error) {
	b, in := w.base, w.given
	in.Base, in.Config, in.Load.Replace, in.Load.Absent = "", w.baseConfig(), b.difference.Replace, b.difference.Absent
	isNew := func(path string) bool { return !b.files.Exists(b.files.Abs(path)) }
	in.Load.Paths = slices.DeleteFunc(slices.Clone(in.Load.Paths), isNew)
	in.Load.Values = slices.DeleteFunc(slices.Clone(in.Load.Values), isNew)
	in.Environments = slices.DeleteFunc(slices.Clone(in.Environments), func(name string) bool { return in.Config.CheckEnvironment(name) != nil })
	inventories := maps.Clone(w.inventories)
	maps.DeleteFunc(inventories, func(path string, _ *loader.Inventory) bool {
		_, edited := b.files.Replace[b.files.Abs(path)]
		return edited
	})
	if b.workspace, err = prepareWith(in, inventories); err != nil {
		return err
	}
	allNew := len(in.Load.Paths) == 0 && len(w.given.Load.Paths) > 0 || len(in.Environments) == 0 && len(w.Environments) > 0
	if w.Fetch && !allNew {
		err = b.fetch()
	}
	if err == nil && !allNew {
		b.loaded, err = b.read(b.Load.Replace, w.progress("Rendering the base"))
	}
	b.pair(w)
	w.remarks = append(w.remarks, b.unread(w.problems())...)
	return err
}

// baseConfig is the work tree's own, if the change does not touch that.
func (w *workspace) baseConfig() *config.Config {
	files, path := w.base.files, w.Config.Path
	if path == "" {
		path = config.FileName
	}
	data, edited := files.Replace[files.Abs(path)]
	if !edited {
		// A config that the change brings says how to read the base too.
		return w.Config
	}
	settings, err := config.Parse(path, data, RuleIDs())
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		w.remarks = append(w.remarks, "the config of the base does not load, so today's was used for it: "+reason)
		return w.Config
	}
	return settings
}

// fetch gets the base's sources by a copy of its lock, and leaves the work tree's alone.
func (b *base) fetch() error {
	folder, err := os.MkdirTemp("", "schedlint-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	lock, scratch := b.Load.Lock, filepath.Join(folder, LockFile)
	data, err := b.files.Read(b.files.Abs(lock))
	if err != nil {
		data, _ = b.files.Fence.ReadFile(lock) // Without any lock, everything is resolved anew.
	}
	if len(data) > 0 {
		if err := os.WriteFile(scratch, data, 0o600); err != nil {
			return err
		}
	}
	b.Load.Lock, b.Load.Fence = scratch, new(b.fence().Exempting(folder))
	_, err = b.workspace.fetch(false)
	if data, readErr := os.ReadFile(scratch); readErr == nil {
		b.Load.Replace[b.files.Abs(lock)] = data
		b.Load.Absent = slices.DeleteFunc(slices.Clone(b.Load.Absent), func(path string) bool { return path == b.files.Abs(lock) })
	}
	b.Load.Lock = lock
	return err
}

// unread words the failures to load that only the base has.
func (b *base) unread(now []finding.Finding) (remarks []string) {
	own := slices.DeleteFunc(b.problems(), func(f finding.Finding) bool {
		return !isLoadError(f) || slices.ContainsFunc(now, func(other finding.Finding) bool { return keyOf(other) == keyOf(f) })
	})
	for _, f := range byCause(fold(own)) {
		remarks = append(remarks, fmt.Sprintf("the base does not load at %s, so what that deploys counts as new: %s", f.Location.Path, f.Message))
	}
	return remarks
}
