// Package baseline records the findings that a team has decided to live with, so that only new
// ones fail a run. entry.go says what is stored of a finding, and which entry stands for which
// finding. file.go reads and writes the JSON file.
package baseline

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
)

// Baseline is a set of recorded findings. Add and Covers are safe for concurrent use.
type Baseline struct {
	path string
	// dir is the working folder, at which path and the paths of findings start.
	dir disk.Dir
	// folder is the absolute path of the folder that holds the baseline.
	folder string
	// replaced is the baseline that this one is recorded over, if there is one.
	replaced *Baseline

	mutex   sync.Mutex
	entries map[identity][]entry
	// matched holds the entries for which Covers has met a finding.
	matched map[entry]bool
}

// New returns an empty baseline that belongs at path.
func New(dir disk.Dir, path string) *Baseline {
	return &Baseline{
		path:    path,
		dir:     dir,
		folder:  filepath.Dir(dir.Abs(path)),
		entries: map[identity][]entry{},
		matched: map[entry]bool{},
	}
}

func (b *Baseline) insert(e entry) { b.entries[e.identity] = append(b.entries[e.identity], e) }

// Add records a finding of one unit. Of findings that differ only in size, it keeps the largest.
// Units is as for Covers.
func (b *Baseline) Add(f finding.Finding, units map[string]bool) {
	if b.replaced != nil {
		// This marks the old entry as matched, so that KeepUnchecked does not keep it too.
		b.replaced.Covers(f, units)
	}
	added := b.entryOf(f)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	recorded := b.entries[added.identity]
	if i := slices.IndexFunc(recorded, added.equalsButForSize); i >= 0 {
		recorded[i].Size = max(recorded[i].Size, added.Size)
		return
	}
	b.insert(added)
}

// Covers reports whether a finding of one unit was recorded, and has not got worse since.
// Units holds the names of the units in this run, and of the config's environments.
func (b *Baseline) Covers(f finding.Finding, units map[string]bool) bool {
	current := b.entryOf(f)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	covered := false
	for _, recorded := range b.entries[current.identity] {
		if b.isSamePlace(recorded, current, units) {
			b.matched[recorded] = true
			covered = covered || !current.isWorseThan(recorded)
		}
	}
	return covered
}

// Stale describes the entries whose finding is gone. That is known of an entry that Covers
// has not matched if checked says that its rule ran on its unit, or if its file is gone.
func (b *Baseline) Stale(checked func(unit, rule string) bool) []string {
	var stale []string
	for _, e := range b.unmatched() {
		if checked(e.Unit, e.Rule) || b.isFileGone(e) {
			stale = append(stale, fmt.Sprintf("%s on %s", e.Rule, cmp.Or(e.Object, e.Path)))
		}
	}
	return stale
}

// KeepUnchecked takes over the entries of the replaced baseline that this run could not
// have matched, such as those of other folders. It returns their number.
func (b *Baseline) KeepUnchecked(checked func(unit, rule string) bool) (kept int) {
	if b.replaced == nil {
		return 0
	}
	for _, e := range b.replaced.unmatched() {
		if !checked(e.Unit, e.Rule) && !b.isFileGone(e) {
			b.insert(e)
			kept++
		}
	}
	return kept
}

func (b *Baseline) unmatched() []entry {
	return lists.Filter(b.sorted(), func(e entry) bool { return !b.matched[e] })
}

func (b *Baseline) sorted() []entry {
	var entries []entry
	for _, sameIdentity := range b.entries {
		entries = append(entries, sameIdentity...)
	}
	slices.SortFunc(entries, func(a, b entry) int { return slices.Compare(a.sortKey(), b.sortKey()) })
	return entries
}
