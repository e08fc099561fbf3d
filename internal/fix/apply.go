package fix

import (
	"errors"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
)

// maxRounds stops fixes that undo each other. A round makes one fix in each
// document, so this is also the most that one document can get.
const maxRounds = 500

// Applied is a fix that was made, and the finding that it removed. The fix has no diff.
type Applied struct {
	Finding finding.Finding
	Fix     finding.Fix
	// Paths are the files that it changed.
	Paths []string
}

// Apply makes, in memory, every fix that can be written, and returns the resulting state. It makes
// trade-offs only if asked. It goes on until no fix is left, since one fix can reveal a finding or
// clear the way for another.
func (f *Fixer) Apply(tradeoffs bool) (*Fixer, []Applied, error) {
	var applied []Applied
	state := f
	for range maxRounds {
		batch := state.offersForRound(tradeoffs)
		if len(batch) == 0 {
			return state, applied, nil
		}
		var made []*offer
		state, made = state.applyBatch(batch)
		for _, o := range made {
			applied = append(applied, Applied{Finding: o.target.Finding, Fix: o.fix, Paths: o.paths()})
		}
	}
	return nil, nil, errors.New("the fixes do not settle, so none was made")
}

// applyBatch returns the next state, and the offers that it holds. Fixes that work alone may clash,
// as when two need the same free capacity, so the batch shrinks until it works.
func (f *Fixer) applyBatch(batch []*offer) (next *Fixer, made []*offer) {
	for len(batch) > 0 {
		next, ineffective := f.verifyBatch(batch)
		if next != nil {
			return next, batch
		}
		batch = f.shrinkBatch(batch, ineffective)
	}
	return f, nil
}

// shrinkBatch picks the part of a failed batch to try next.
func (f *Fixer) shrinkBatch(batch, ineffective []*offer) []*offer {
	// An offer that has not been tried alone, and had no effect here, is dropped.
	if dropped := lists.Filter(ineffective, (*offer).isOnlyTriedInBatch); len(dropped) > 0 {
		for _, o := range dropped {
			f.giveUp(o)
		}
		return lists.Filter(batch, func(o *offer) bool { return !slices.Contains(dropped, o) })
	}
	if len(batch) == 1 {
		f.giveUp(batch[0])
	}
	return batch[:len(batch)/2]
}

// giveUp keeps an offer out of all later rounds.
func (f *Fixer) giveUp(o *offer) {
	if f.isSlow(o.target) {
		f.failed[o.key()] = true
	} else {
		f.unwritable[o.target.Statement()] = o.noEffectReason()
	}
}

// verifyBatch loads and checks the project with all the offers made in its text. It returns that
// state if each offer has had its effect and no harm is done. Otherwise next is nil.
func (f *Fixer) verifyBatch(batch []*offer) (next *Fixer, ineffective []*offer) {
	var edits []textEdit
	for _, o := range batch {
		edits = append(edits, o.edits...)
	}
	splices, err := f.splicesFor(edits)
	if err != nil {
		return nil, nil
	}
	next, err = f.withSplices(splices)
	if err != nil {
		return nil, nil
	}
	ineffective = lists.Filter(batch, func(o *offer) bool { return !f.worksIn(next, o) })
	warnings, harmful := sideEffects(f.allFindings(), next.allFindings())
	if harmful || len(ineffective) > 0 {
		return nil, ineffective
	}
	// It is not known which of those offers has brought a warning, so the first reports them all.
	if first := slices.IndexFunc(batch, (*offer).isOnlyTriedInBatch); first >= 0 {
		batch[first].fix.NewWarnings = warnings
	}
	return next, nil
}

func (o *offer) isOnlyTriedInBatch() bool { return o.skipReload }
