package fix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// candidate is a proposal to try.
type candidate struct {
	target   target
	proposal finding.Proposal
	// cleared is set when it has worked in memory, in a trial with others.
	cleared bool
	// batched is set when its text will be verified with that of others.
	batched bool
}

// offer is a candidate that has been verified.
type offer struct {
	candidate
	// intended is the unit with the proposal applied in memory.
	intended *manifest.Unit
	edits    []textEdit
	fix      finding.Fix
}

// try verifies a candidate, and returns nil if it does not help or does harm.
func (f *Fixer) try(c candidate) *offer {
	t := c.target
	proposal := c.proposal
	unit := f.Loaded.Units[c.target.index]
	intended, err := withEdits(unit, proposal.Edits)
	if err != nil || !canEdit(unit, proposal) {
		return nil
	}
	var warnings []string
	if !c.cleared {
		var works bool
		warnings, works = f.trial(intended, t)
		if !works {
			return nil
		}
	}
	d := trace(unit, proposal)
	o := &offer{candidate: c, intended: intended, edits: d.edits, fix: finding.Fix{
		Title: proposal.Title, Tradeoff: proposal.Tradeoff, NewWarnings: warnings,
		Manual: cmp.Or(d.manual, f.unwritable[t.Statement()]),
	}}
	if o.edits != nil && !f.tryText(o) {
		return nil
	}
	if o.fix.Diff == "" {
		o.fix.Diff = objectDiff(unit, intended, proposal.Edits)
	}
	return o
}

// trial checks a changed unit, which should have lost all the targets.
func (f *Fixer) trial(changed *manifest.Unit, targets ...target) (newWarnings []string, works bool) {
	before := f.findings[targets[0].index]
	after, _ := f.Check(changed)
	newWarnings, harmful := sideEffects(before, after)
	return newWarnings, !harmful &&
		!slices.ContainsFunc(targets, func(t target) bool { return !isGone(t.Finding, before, after) })
}

func canEdit(unit *manifest.Unit, proposal finding.Proposal) bool {
	return len(proposal.Edits) > 0 &&
		!slices.ContainsFunc(
			proposal.Edits,
			func(edit finding.Edit) bool { return findObject(unit, edit.Object) == nil },
		)
}

// tryText makes the offer's change in the user's text. If that cannot be done,
// or misses its aim, the offer becomes one to show. The result is false if the
// change harms any unit that the files feed.
func (f *Fixer) tryText(o *offer) bool {
	files, err := f.rewrite(o.edits)
	if err != nil {
		o.fix.Manual = cmp.Or(o.fix.Manual, err.Error())
		return true
	}
	if !f.feedsOnlyItsObjects(o) && !o.batched {
		next, err := f.with(files)
		if err != nil || !f.achieves(next, o) {
			o.fix.Manual = cmp.Or(o.fix.Manual, missesItsAim(o))
			return true
		}
		warnings, harmful := sideEffects(f.allFindings(), next.allFindings())
		if harmful {
			return false
		}
		o.fix.NewWarnings = warnings
	}
	f.describe(o, files)
	return true
}

func missesItsAim(o *offer) string {
	return "editing " + o.edits[0].path + " alone does not have this effect"
}

// feedsOnlyItsObjects reports whether the edits are to plain manifests that a
// single unit reads, so that the trial in memory has said all there is to say.
func (f *Fixer) feedsOnlyItsObjects(o *offer) bool {
	return !slices.ContainsFunc(o.edits, func(edit textEdit) bool {
		written, _ := findObject(f.Loaded.Units[o.target.index], edit.Object).Document()
		data, _ := f.read(edit.path)
		return written.Path != edit.path || f.readers[edit.path] != 1 ||
			!strings.Contains(source.Text(data), written.Text)
	})
}

// achieves reports whether next, which was loaded from edited text, has the
// offer's change and has lost its finding.
func (f *Fixer) achieves(next *Fixer, o *offer) bool {
	index := slices.IndexFunc(
		next.Loaded.Units,
		func(unit *manifest.Unit) bool { return unit.Name() == o.intended.Name() },
	)
	return index >= 0 && tookEffect(o.proposal.Edits, o.intended, next.Loaded.Units[index]) &&
		isGone(o.target.Finding, f.findings[o.target.index], next.findings[index])
}
