package fix

import (
	"reflect"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/parallel"
)

// Suggest returns a verified fix for each finding that has one. It leaves out the
// findings that the applied fixes already remove.
func (f *Fixer) Suggest(applied []Applied) map[finding.Statement]*finding.Fix {
	isFixed := map[finding.Statement]bool{}
	for _, a := range applied {
		isFixed[a.Finding.Statement()] = true
	}
	targets := lists.Filter(f.targets(), func(t target) bool { return !isFixed[t.Statement()] })
	passed := f.trySlowTargets(lists.Filter(targets, f.isSlow))
	f.tryFirstProposalsTogether(targets, passed)

	offers := make([]*offer, len(targets))
	parallel.Each(len(targets), f.Progress, func(i int) {
		offers[i] = f.bestOffer(targets[i], passed)
		if offers[i] != nil {
			f.describe(offers[i])
		}
	})
	fixes := map[finding.Statement]*finding.Fix{}
	for _, o := range lists.Without(offers, nil) {
		fixes[o.target.Statement()] = &o.fix
	}
	return fixes
}

// tryFirstProposalsTogether spares most targets a trial of their own, as Apply does.
func (f *Fixer) tryFirstProposalsTogether(targets []target, passed map[proposalKey]bool) {
	var queues [][]candidate
	isQueued := map[finding.Object]bool{}
	for _, t := range targets {
		// Of two fixes of one object, either might owe its success to the other.
		if first := t.candidates()[0]; !isQueued[t.Object] && f.isWorthTrying(first) {
			isQueued[t.Object] = true
			queues = append(queues, []candidate{first})
		}
	}
	f.tryHeadsTogether(queues)
	for _, queue := range queues {
		if queue[0].skipTrial {
			passed[queue[0].key()] = true
		}
	}
}

// bestOffer prefers a fix that is no trade-off, and then one that can be written. In a slow
// unit it considers only the proposals that have passed a joint trial. It may return nil.
func (f *Fixer) bestOffer(t target, passed map[proposalKey]bool) *offer {
	var firstManual *offer
	for _, c := range t.candidates() {
		c.skipTrial = passed[c.key()]
		if !c.skipTrial && f.isSlow(t) {
			continue
		}
		if firstManual != nil && !firstManual.isTradeoff() && c.isTradeoff() {
			break
		}
		o := f.try(c)
		if o != nil && o.isWritable() {
			return o
		}
		if firstManual == nil {
			firstManual = o
		}
	}
	return firstManual
}

// trySlowTargets finds a proposal that works for each target, with few checks. It tries the first
// proposals of all the targets together, then the second proposals of those that are left, and so on.
func (f *Fixer) trySlowTargets(targets []target) (passed map[proposalKey]bool) {
	passed = map[proposalKey]bool{}
	for rank := 0; len(targets) > 0; rank++ {
		byUnit := make([][]candidate, len(f.Loaded.Units))
		for _, t := range targets {
			if c := t.candidates()[rank]; f.isWorthTrying(c) {
				byUnit[t.unitIndex] = append(byUnit[t.unitIndex], c)
			}
		}
		for _, group := range byUnit {
			f.trySlowGroup(group, passed)
		}
		targets = lists.Filter(targets, func(t target) bool {
			hasMore := rank+1 < len(t.Proposals)
			return hasMore && !passed[t.candidates()[rank].key()]
		})
	}
	return passed
}

// trySlowGroup makes the edits of several candidates of one unit at once, and records in passed
// whose findings are then gone. If the edits do harm, it tries each half of the group.
func (f *Fixer) trySlowGroup(group []candidate, passed map[proposalKey]bool) {
	if len(group) == 0 {
		return
	}
	first := group[0].target
	if edited, err := withEdits(f.unitOf(first), distinctEdits(group)); err == nil {
		before := f.findings[first.unitIndex]
		after, _ := f.Check(edited)
		if _, harmful := sideEffects(before, after); !harmful {
			for _, c := range group {
				passed[c.key()] = isGone(c.target.Finding, before, after)
			}
			return
		}
	}
	if half := len(group) / 2; half > 0 {
		f.trySlowGroup(group[:half], passed)
		f.trySlowGroup(group[half:], passed)
	}
}

// distinctEdits lists each edit once, although two findings may ask for the same one.
func distinctEdits(group []candidate) (edits []finding.Edit) {
	for _, c := range group {
		for _, edit := range c.proposal.Edits {
			isSame := func(other finding.Edit) bool { return reflect.DeepEqual(other, edit) }
			if !slices.ContainsFunc(edits, isSame) {
				edits = append(edits, edit)
			}
		}
	}
	return edits
}
