package run

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/disk"
	basefiles "github.com/schedlint/schedlint/internal/disk/base"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/triage"
	"github.com/schedlint/schedlint/loader"
)

// base is the input as it was before the change.
type base struct {
	*workspace
	difference basefiles.Difference
	// files is the disk as the base has it.
	files disk.FS
	pairing
}

// findBase comes before the loading, so that a wrong revision is reported at once.
func (w *workspace) findBase() (*base, error) {
	if slices.Contains(w.Load.Paths, "-") {
		return nil, errors.New("--base compares files, and standard input has no base; write the manifests to a folder")
	}
	difference, err := basefiles.Of(w.Base, w.given.Load.Paths, w.confinement())
	if err != nil {
		return nil, fmt.Errorf("--base %w", err)
	}
	if difference.Folder != "" {
		w.Load.Exclude = append(w.Load.Exclude, config.LiteralGlob(difference.Folder))
	}
	return w.newBase(difference), nil
}

func (w *workspace) newBase(difference basefiles.Difference) *base {
	return &base{difference: difference, files: disk.New(w.confinement(), difference.Replace, difference.Absent...)}
}

func (b *base) hasPath(path string) bool { return b.files.Exists(b.files.Abs(path)) }

// open prepares to read the base. It leaves out the paths and values files that the
// change has brought, and reads again the inventories that the change has edited.
func (b *base) open(in Input, settings *config.Config, ofChange inventories) (err error) {
	in.Base = ""
	in.Config = settings
	in.Load.Replace = b.difference.Replace
	in.Load.Absent = b.difference.Absent
	in.Load.Paths = lists.Filter(in.Load.Paths, b.hasPath)
	in.Load.Values = lists.Filter(in.Load.Values, b.hasPath)

	b.workspace, err = prepareWith(in, ofChange)
	return err
}

// loadBase reads the base with its own config and lock.
func (w *workspace) loadBase() error {
	b := w.base
	settings := w.baseConfig(b)
	if err := b.open(w.given, settings, w.inventories); err != nil {
		return err
	}
	// What the change excludes still runs, so it must not count as removed.
	for _, glob := range w.Config.Exclude {
		if !slices.Contains(settings.Exclude, glob) {
			b.Load.Exclude = append(b.Load.Exclude, glob)
			remark := fmt.Sprintf("the change excludes %s, so that is not checked", b.files.Show(glob))
			w.remarks = append(w.remarks, remark)
		}
	}
	allPathsAreNew := len(w.given.Load.Paths) > 0 && len(b.given.Load.Paths) == 0
	allEnvironmentsAreNew := len(w.Environments) > 0 && len(w.Load.Selected)+len(b.Load.Environments) == 0
	if !allPathsAreNew && !allEnvironmentsAreNew {
		if err := w.readBase(); err != nil {
			return err
		}
		if err := w.requireWhatLoaded(); err != nil {
			return err
		}
	}
	w.displacePods()
	b.pairUnits(w)
	w.remarks = append(w.remarks, b.remarksOnLoadErrors(w.problems())...)
	return nil
}

func (w *workspace) readBase() (err error) {
	b := w.base
	if w.Fetch {
		lock, err := b.ownLock()
		if err != nil {
			lock, _ = w.confinement().ReadFile(b.Load.Lock) // Without any lock, everything is resolved anew.
		}
		b.trust = w.trust
		if _, err := b.fetchWithLock(lock); err != nil {
			return err
		}
	}
	b.loaded, err = b.read(nil, w.progress("Rendering the base"))
	return err
}

// requireWhatLoaded loads the change again if it has broken a chart or an overlay that nothing deploys.
// That would be excused, had it not loaded in the base.
func (w *workspace) requireWhatLoaded() (err error) {
	w.Load.Required = w.loaded.BrokenSince(w.base.loaded)
	if len(w.Load.Required) > 0 {
		w.loaded, err = w.read(nil, w.progress("Rendering"))
	}
	return err
}

// baseConfig gives the work tree's own config, unless the change has edited that.
func (w *workspace) baseConfig(b *base) *config.Config {
	path := cmp.Or(w.Config.Path, config.FileName)
	data, isEdited := b.files.Replace[b.files.Abs(path)]
	if !isEdited {
		// A config that the change brings says how to read the base too.
		return w.Config
	}
	settings, err := config.Parse(w.Dir, path, data, RuleIDs())
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		w.remarkOnce("the config of the base does not load, so today's was used for it: " + reason)
		return w.Config
	}
	return settings
}

func (b *base) ownLock() ([]byte, error) { return b.files.Read(b.files.Abs(b.Load.Lock)) }

// fetchWithLock gets the base's sources by a temporary lock with these contents, and leaves the
// work tree's lock alone. What the temporary one ends up with becomes the lock of the base.
func (b *base) fetchWithLock(contents []byte) (loader.Fetched, error) {
	folder, err := os.MkdirTemp("", "schedlint-")
	if err != nil {
		return loader.Fetched{}, err
	}
	defer os.RemoveAll(folder)
	temporary := filepath.Join(folder, LockFile)
	if len(contents) > 0 {
		if err := os.WriteFile(temporary, contents, 0o600); err != nil {
			return loader.Fetched{}, err
		}
	}
	lock := b.Load.Lock
	b.Load.Lock = temporary
	b.Load.Confinement = new(b.confinement().Exempting(folder))
	fetched, err := b.fetch(false)
	b.Load.Lock = lock
	if data, err := os.ReadFile(temporary); err == nil {
		b.Load.Replace[b.files.Abs(lock)] = data
		b.Load.Absent = lists.Without(b.Load.Absent, b.files.Abs(lock))
	}
	return fetched, err
}

// remarksOnLoadErrors words the failures to load that only the base has.
func (b *base) remarksOnLoadErrors(now []finding.Finding) (remarks []string) {
	own := lists.Filter(b.problems(), func(f finding.Finding) bool {
		isSame := func(other finding.Finding) bool {
			return other.Identity().InAnyRevision() == f.Identity().InAnyRevision()
		}
		return isLoadError(f) && !slices.ContainsFunc(now, isSame)
	})
	for _, f := range triage.Fold(own) {
		const remark = "the base does not load at %s, so what that deploys counts as new: %s"
		remarks = append(remarks, fmt.Sprintf(remark, f.Location.Path, f.Message))
	}
	return remarks
}
