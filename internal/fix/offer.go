package fix

import (
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
)

// offer is a candidate that has been verified.
type offer struct {
	candidate
	// intended is the unit with the proposal made on its objects.
	intended *manifest.Unit
	// edits is nil if the proposal cannot be expressed in the user's text.
	edits []textEdit
	// splices are those edits as they were made. They are nil if that failed, or had no effect.
	splices map[string][]splice
	fix     finding.Fix
}

func (o *offer) isWritable() bool { return o.fix.Manual == "" }

// makeManual turns the offer into one that is shown but not written. An earlier reason stays.
func (o *offer) makeManual(reason string) {
	if o.isWritable() {
		o.fix.Manual = reason
	}
}

func (o *offer) noEffectReason() string {
	return "editing " + o.edits[0].path + " alone does not have this effect"
}

// paths lists the files that the offer changes, sorted.
func (o *offer) paths() (paths []string) {
	for _, edit := range o.edits {
		paths = append(paths, edit.path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (f *Fixer) isWorthTrying(c candidate) bool {
	return !f.failed[c.key()] && canEdit(f.unitOf(c.target), c.proposal)
}

// canEdit reports whether a proposal has edits, and the unit has all of their objects.
func canEdit(unit *manifest.Unit, proposal finding.Proposal) bool {
	hasObject := func(edit finding.Edit) bool { return findObject(unit, edit.Object) != nil }
	return len(proposal.Edits) > 0 && lists.All(proposal.Edits, hasObject)
}

// try verifies a candidate, and returns nil if it does not help or does harm.
func (f *Fixer) try(c candidate) *offer {
	unit := f.unitOf(c.target)
	intended, err := withEdits(unit, c.proposal.Edits)
	if err != nil || !canEdit(unit, c.proposal) {
		return nil
	}
	o := &offer{
		candidate: c,
		intended:  intended,
		fix:       finding.Fix{Title: c.proposal.Title, Tradeoff: c.proposal.Tradeoff},
	}
	if !c.skipTrial {
		warnings, works := f.trial(intended, c.target)
		if !works {
			return nil
		}
		o.fix.NewWarnings = warnings
	}
	o.edits, o.fix.Manual = trace(unit, c.proposal)
	if reason := f.unwritable[c.target.Statement()]; reason != "" {
		o.makeManual(reason)
	}
	if o.edits != nil {
		if harmful := f.tryInText(o); harmful {
			return nil
		}
	}
	return o
}

// trial checks a unit whose objects have been edited. The edits work if they do no harm,
// and all the targets are gone.
func (f *Fixer) trial(edited *manifest.Unit, targets ...target) (newWarnings []string, works bool) {
	before := f.findings[targets[0].unitIndex]
	after, _ := f.Check(edited)
	newWarnings, harmful := sideEffects(before, after)
	isFixed := func(t target) bool { return isGone(t.Finding, before, after) }
	return newWarnings, !harmful && lists.All(targets, isFixed)
}

// tryInText makes the offer's edits in the text of the user's files, and reports whether that harms
// any unit that reads them. If they cannot be made, or have no effect, the offer becomes manual.
func (f *Fixer) tryInText(o *offer) (harmful bool) {
	splices, err := f.splicesFor(o.edits)
	if err != nil {
		o.makeManual(err.Error())
		return false
	}
	if f.needsReload(o) {
		next, err := f.withSplices(splices)
		if err != nil || !f.worksIn(next, o) {
			o.makeManual(o.noEffectReason())
			return false
		}
		warnings, harmful := sideEffects(f.allFindings(), next.allFindings())
		if harmful {
			return true
		}
		o.fix.NewWarnings = warnings
	}
	o.splices = splices
	return false
}

// needsReload reports whether the project must be loaded from the edited text to verify an offer.
// The trial on the objects is enough if each is a plain manifest that no other unit reads.
func (f *Fixer) needsReload(o *offer) bool {
	isPlainAndUnshared := func(edit textEdit) bool {
		written, _ := findObject(f.unitOf(o.target), edit.Object).Document()
		file := f.open(edit.path)
		isInFile := written.Path == edit.path && strings.Contains(file.text[file.offsetOf(written.Line):], written.Text)
		return isInFile && f.readers[edit.path] == 1
	}
	return !o.skipReload && !lists.All(o.edits, isPlainAndUnshared)
}

// worksIn reports whether the next state, which was loaded from edited text, has the
// offer's change and has lost its finding.
func (f *Fixer) worksIn(next *Fixer, o *offer) bool {
	isSameUnit := func(unit *manifest.Unit) bool { return unit.Name() == o.intended.Name() }
	i := slices.IndexFunc(next.Loaded.Units, isSameUnit)
	if i < 0 || !tookEffect(o.proposal.Edits, o.intended, next.Loaded.Units[i]) {
		return false
	}
	return isGone(o.target.Finding, f.findings[o.target.unitIndex], next.findings[i])
}
