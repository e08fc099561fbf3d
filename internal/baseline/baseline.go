// Package baseline records the findings that a team has decided to live with,
// so that only new ones fail a run.
package baseline

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
)

// fault is what a finding is about. It holds no line and, if it has an object,
// no message, so that it survives edits and rewording.
type fault struct {
	Rule     string `json:"rule"`
	Object   string `json:"object,omitempty"`
	Group    string `json:"group,omitempty"`
	Field    string `json:"field,omitempty"`
	Scenario string `json:"scenario,omitempty"`
	Message  string `json:"message,omitempty"`
}

// entry is one line of the file.
type entry struct {
	Unit string `json:"unit"`
	// Path defines the object. It is relative to the baseline's folder.
	Path string `json:"path"`
	fault
	Severity finding.Severity `json:"severity"`
	// Size is how many pods may suffer; 0 is any number.
	Size int `json:"size,omitempty"`
}

// Baseline is a set of recorded findings. It is safe for concurrent use.
type Baseline struct {
	path string
	// dir is where path, and the paths of findings, start.
	dir disk.Dir
	// folder holds the baseline, and is absolute.
	folder string

	mutex   sync.Mutex
	entries map[fault][]entry
	matched map[entry]bool
	// replaced is the baseline that this one is recorded over, if there is one.
	replaced *Baseline
}

// New returns an empty baseline that belongs at path.
func New(dir disk.Dir, path string) *Baseline {
	return &Baseline{
		path:    path,
		dir:     dir,
		folder:  filepath.Dir(dir.Abs(path)),
		entries: map[fault][]entry{},
		matched: map[entry]bool{},
	}
}

func (b *Baseline) entryOf(f finding.Finding) entry {
	id := f.Identity()
	e := entry{Unit: f.Unit, Path: f.Location.Path, Severity: f.Severity, Size: f.Size, fault: fault{
		Rule: id.Rule, Group: id.Object.Group, Field: id.Field, Scenario: id.Scenario, Message: id.Message,
	}}
	if f.Object != (finding.Object{}) {
		e.Object = f.Object.String()
	}
	if relative, err := filepath.Rel(b.folder, b.dir.Abs(e.Path)); err == nil {
		e.Path = filepath.ToSlash(relative)
	}
	return e
}

// Add records a finding of one unit. Units is as for Covers.
func (b *Baseline) Add(f finding.Finding, units map[string]bool) {
	if b.replaced != nil {
		b.replaced.Covers(f, units)
	}
	e := b.entryOf(f)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for i, other := range b.entries[e.fault] {
		other.Size = e.Size
		if other == e {
			b.entries[e.fault][i].Size = max(b.entries[e.fault][i].Size, e.Size)
			return
		}
	}
	b.entries[e.fault] = append(b.entries[e.fault], e)
}

// Covers reports whether a finding of one unit was recorded, and has not become
// an error, or grown, since. Units holds the names of those in this run, and of the
// config's environments.
func (b *Baseline) Covers(f finding.Finding, units map[string]bool) bool {
	now := b.entryOf(f)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	covered := false
	for _, e := range b.entries[now.fault] {
		// A unit's name depends on the paths given and on the working folder,
		// so when no unit has the recorded name, the file decides.
		// What was accepted of a chart holds with the values files beside it too.
		sameUnit := (e.Unit == now.Unit || strings.HasPrefix(now.Unit, e.Unit+"[")) &&
			(e.Object != "" || e.Path == now.Path)
		if sameUnit || !units[e.Unit] && (e.Path == now.Path || b.isGone(e)) && !b.isSibling(e, now) {
			b.matched[e] = true
			covered = covered ||
				(now.Severity != finding.Error || e.Severity == finding.Error) && (e.Size == 0 || now.Size <= e.Size)
		}
	}
	return covered
}

// isSibling reports whether a finding is of another overlay on the base that
// the entry's overlay builds on, so that the shared file proves nothing.
func (b *Baseline) isSibling(recorded, now entry) bool {
	overlay := filepath.Join(b.folder, recorded.Unit)
	if inside, err := filepath.Rel(
		overlay,
		filepath.Join(b.folder, recorded.Path),
	); err != nil ||
		filepath.IsLocal(inside) {
		return false
	}
	then, thenErr := os.Stat(overlay)
	current, currentErr := os.Stat(b.dir.Abs(now.Unit))
	return thenErr == nil && currentErr == nil && !os.SameFile(then, current)
}

func (b *Baseline) isGone(e entry) bool {
	_, err := os.Stat(filepath.Join(b.folder, e.Path))
	return err != nil
}

// Stale describes the entries that Covers never met, although their file is
// gone or checked says that their rule ran on their unit.
func (b *Baseline) Stale(checked func(unit, rule string) bool) []string {
	var stale []string
	for _, e := range b.sorted() {
		if !b.matched[e] && (checked(e.Unit, e.Rule) || b.isGone(e)) {
			stale = append(stale, fmt.Sprintf("%s on %s", e.Rule, cmp.Or(e.Object, e.Path)))
		}
	}
	return stale
}

// KeepUnchecked takes over the entries of the replaced baseline that this run could not
// have met, as those of other folders. It returns their number.
func (b *Baseline) KeepUnchecked(checked func(unit, rule string) bool) (kept int) {
	if b.replaced == nil {
		return 0
	}
	for _, e := range b.replaced.sorted() {
		if !b.replaced.matched[e] && !checked(e.Unit, e.Rule) && !b.isGone(e) {
			b.entries[e.fault] = append(b.entries[e.fault], e)
			kept++
		}
	}
	return kept
}

func (b *Baseline) sorted() []entry {
	var entries []entry
	for _, same := range b.entries {
		entries = append(entries, same...)
	}
	order := func(e entry) []string {
		return []string{e.Unit, e.Path, e.Object, e.Group, e.Rule, e.Field, e.Scenario, e.Message, string(e.Severity)}
	}
	slices.SortFunc(entries, func(a, b entry) int { return slices.Compare(order(a), order(b)) })
	return entries
}
