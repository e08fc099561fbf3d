package fix

import (
	"cmp"
	"errors"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/parallel"
)

// maxRounds ends fixes that undo each other. A round makes one fix in each
// document, so this is also the most that one document can get.
const maxRounds = 500

// Applied is a fix that was made, and the finding that it removed.
type Applied struct {
	Finding finding.Finding
	Fix     finding.Fix
	// Paths are the files that it changed.
	Paths []string
}

// Apply makes, in memory, every fix that can be written, those that trade a
// guarantee away only if asked. It goes on until none is left, since one fix
// can reveal a finding or clear the way for another, and returns that state.
func (f *Fixer) Apply(tradeoffs bool) (*Fixer, []Applied, error) {
	var applied []Applied
	for range maxRounds {
		batch := f.independentOffers(tradeoffs)
		if len(batch) == 0 {
			return f, applied, nil
		}
		next, made := f.applyTogether(batch)
		for _, o := range made {
			var paths []string
			for _, edit := range o.edits {
				paths = append(paths, edit.path)
			}
			slices.Sort(paths)
			applied = append(applied, Applied{o.target.Finding, o.fix, slices.Compact(paths)})
		}
		f = next
	}
	return nil, nil, errors.New("the fixes do not settle, so none was made")
}

// independentOffers returns writable offers of which no two touch the same
// region or object. The others wait for a later round, with fresh proposals.
func (f *Fixer) independentOffers(tradeoffs bool) []*offer {
	queues := f.queueByRegion(tradeoffs)
	heads := make([][]*candidate, len(f.Loaded.Units))
	for _, queue := range queues {
		if !f.isSlow(queue[0].target) {
			heads[queue[0].target.index] = append(heads[queue[0].target.index], &queue[0])
		}
	}
	parallel.Each(len(heads), nil, func(i int) { f.clear(heads[i]) })
	offers := make([]*offer, len(queues))
	parallel.Each(len(queues), f.Progress, func(i int) {
		for _, c := range queues[i] {
			if o := f.try(c); o != nil && o.fix.Manual == "" {
				offers[i] = o
				return
			}
		}
	})
	regions := map[region]bool{}
	objects := map[finding.Object]bool{}
	return slices.DeleteFunc(offers, func(o *offer) bool {
		if o == nil ||
			slices.ContainsFunc(o.edits, func(e textEdit) bool { return regions[e.region()] || objects[e.Object] }) {
			return true
		}
		for _, edit := range o.edits {
			regions[edit.region()] = true
			objects[edit.Object] = true
		}
		return false
	})
}

// smallestGroup is the size below which a joint trial saves too little.
const smallestGroup = 8

// clear tries many candidates of one unit at once, since a check for each takes
// minutes in a large unit. A group that has any side effect is halved.
func (f *Fixer) clear(group []*candidate) {
	if len(group) < smallestGroup {
		return
	}
	var (
		edits   []finding.Edit
		targets []target
	)
	for _, c := range group {
		edits = append(edits, c.proposal.Edits...)
		targets = append(targets, c.target)
	}
	if changed, err := withEdits(f.Loaded.Units[targets[0].index], edits); err == nil {
		if warnings, works := f.trial(changed, targets...); works && len(warnings) == 0 {
			for _, c := range group {
				c.cleared = true
			}
			return
		}
	}
	f.clear(group[:len(group)/2])
	f.clear(group[len(group)/2:])
}

// queueByRegion lines up the candidates that compete for one region, so that
// only as many are tried as it takes to find one that works.
func (f *Fixer) queueByRegion(tradeoffs bool) [][]candidate {
	var queues [][]candidate
	place := map[region]int{}
	for _, t := range f.targets() {
		unit, queue := f.Loaded.Units[t.index], -1
		for _, proposal := range byPreference(&t.Finding) {
			// In a slow unit, the check of the whole batch is the only one.
			c := candidate{target: t, proposal: proposal, cleared: f.isSlow(t), batched: f.isSlow(t)}
			if proposal.Tradeoff != "" && !tradeoffs || !canEdit(unit, proposal) || f.failed[c.attempt()] {
				continue
			}
			d := trace(unit, proposal)
			if cmp.Or(d.manual, f.unwritable[t.Statement()]) != "" {
				continue
			}
			if queue < 0 {
				var known bool
				queue, known = place[d.edits[0].region()]
				if !known {
					queue, place[d.edits[0].region()] = len(queues), len(queues)
					queues = append(queues, nil)
				}
			}
			queues[queue] = append(queues[queue], c)
		}
	}
	return queues
}

// applyTogether verifies offers from the edited text. Fixes that work alone may
// clash, as two that need the same room do, so it halves the batch until it
// works. One that fails even alone is never tried again.
func (f *Fixer) applyTogether(batch []*offer) (*Fixer, []*offer) {
	for len(batch) > 0 {
		next, missed := f.verifyTogether(batch)
		if next != nil {
			return next, batch
		}
		missed = slices.DeleteFunc(missed, func(o *offer) bool { return !f.isSlow(o.target) })
		switch {
		case len(missed) > 0:
			for _, o := range missed {
				f.failed[o.attempt()] = true
			}
			batch = slices.DeleteFunc(batch, func(o *offer) bool { return f.failed[o.attempt()] })
			continue
		case len(batch) == 1 && f.isSlow(batch[0].target):
			f.failed[batch[0].attempt()] = true
		case len(batch) == 1:
			f.unwritable[batch[0].target.Finding.Statement()] = missesItsAim(batch[0])
		}
		batch = batch[:len(batch)/2]
	}
	return f, nil
}

// verifyTogether gives the next state, or else the offers that miss their aim, if that is the fault.
func (f *Fixer) verifyTogether(batch []*offer) (next *Fixer, missed []*offer) {
	var edits []textEdit
	for _, o := range batch {
		edits = append(edits, o.edits...)
	}
	files, err := f.rewrite(edits)
	if err == nil {
		next, err = f.with(files)
	}
	if err != nil {
		return nil, nil
	}
	missed = slices.DeleteFunc(slices.Clone(batch), func(o *offer) bool { return f.achieves(next, o) })
	warnings, harmful := sideEffects(f.allFindings(), next.allFindings())
	if harmful || len(missed) > 0 {
		return nil, missed
	}
	if first := slices.IndexFunc(batch, func(o *offer) bool { return f.isSlow(o.target) }); first >= 0 {
		batch[first].fix.NewWarnings = warnings
	}
	return next, nil
}
