package fix

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/parallel"
)

// offersForRound returns writable offers of which no two touch the same
// region or object. The others wait for a later round, with fresh proposals.
func (f *Fixer) offersForRound(tradeoffs bool) []*offer {
	queues := f.queueByRegion(tradeoffs)
	f.tryHeadsTogether(queues)
	for _, queue := range queues {
		// What has worked together is loaded together too, when the batch is verified.
		queue[0].skipReload = queue[0].skipTrial
	}
	offers := make([]*offer, len(queues))
	parallel.Each(len(queues), f.Progress, func(i int) { offers[i] = f.firstWritable(queues[i]) })
	return f.withoutOverlaps(lists.Without(offers, nil))
}

// queueByRegion lines up the candidates that compete for one region, so that
// only as many are tried as it takes to find one that works.
func (f *Fixer) queueByRegion(tradeoffs bool) (queues [][]candidate) {
	queueOf := map[region]int{}
	for _, t := range f.targets() {
		candidates, firstRegion := f.writableCandidates(t, tradeoffs)
		if len(candidates) == 0 {
			continue
		}
		if i, exists := queueOf[firstRegion]; exists {
			queues[i] = append(queues[i], candidates...)
		} else {
			queueOf[firstRegion] = len(queues)
			queues = append(queues, candidates)
		}
	}
	return queues
}

// writableCandidates lists the candidates of a target that Apply may write, and gives the
// region that the first of them edits.
func (f *Fixer) writableCandidates(t target, tradeoffs bool) (candidates []candidate, firstRegion region) {
	if f.unwritable[t.Statement()] != "" {
		return nil, region{}
	}
	for _, c := range t.candidates() {
		isAllowed := tradeoffs || !c.isTradeoff()
		if !isAllowed || !f.isWorthTrying(c) {
			continue
		}
		edits, manual := trace(f.unitOf(t), c.proposal)
		if manual != "" {
			continue
		}
		if len(candidates) == 0 {
			firstRegion = f.regionOf(edits[0])
		}
		if f.isSlow(t) {
			// The check of the whole batch is the only one that it gets.
			c.skipTrial = true
			c.skipReload = true
		}
		candidates = append(candidates, c)
	}
	return candidates, firstRegion
}

// tryHeadsTogether gives the first candidates of the queues one trial for each unit, since a trial
// for each candidate takes minutes in a large unit.
func (f *Fixer) tryHeadsTogether(queues [][]candidate) {
	byUnit := make([][]*candidate, len(f.Loaded.Units))
	for _, queue := range queues {
		head := &queue[0]
		if t := head.target; !f.isSlow(t) {
			byUnit[t.unitIndex] = append(byUnit[t.unitIndex], head)
		}
	}
	parallel.Each(len(byUnit), nil, func(i int) { f.tryTogether(byUnit[i]) })
}

// smallestGroup is the size below which a joint trial saves too little.
const smallestGroup = 8

// tryTogether sets skipTrial on candidates of one unit that work together. If any of them
// fails or has a side effect, it tries each half of the group.
func (f *Fixer) tryTogether(group []*candidate) {
	if len(group) < smallestGroup {
		return
	}
	if f.workWithoutSideEffects(group) {
		for _, c := range group {
			c.skipTrial = true
		}
		return
	}
	half := len(group) / 2
	f.tryTogether(group[:half])
	f.tryTogether(group[half:])
}

func (f *Fixer) workWithoutSideEffects(group []*candidate) bool {
	var (
		edits   []finding.Edit
		targets []target
	)
	for _, c := range group {
		edits = append(edits, c.proposal.Edits...)
		targets = append(targets, c.target)
	}
	edited, err := withEdits(f.unitOf(targets[0]), edits)
	if err != nil {
		return false
	}
	warnings, works := f.trial(edited, targets...)
	return works && len(warnings) == 0
}

func (f *Fixer) firstWritable(queue []candidate) *offer {
	for _, c := range queue {
		if o := f.try(c); o != nil && o.isWritable() {
			return o
		}
	}
	return nil
}

// withoutOverlaps drops each offer that edits a region or an object that an earlier one does.
func (f *Fixer) withoutOverlaps(offers []*offer) (kept []*offer) {
	regions := map[region]bool{}
	objects := map[finding.Object]bool{}
	overlaps := func(edit textEdit) bool { return regions[f.regionOf(edit)] || objects[edit.Object] }
	for _, o := range offers {
		if slices.ContainsFunc(o.edits, overlaps) {
			continue
		}
		kept = append(kept, o)
		for _, edit := range o.edits {
			regions[f.regionOf(edit)] = true
			objects[edit.Object] = true
		}
	}
	return kept
}

// region is the part of a file within which one edit can renumber the fields
// of another: a document, an item of a List, or an entry.
type region struct {
	document
	item string
}

func (f *Fixer) regionOf(e textEdit) region {
	if _, isInEntry := f.open(e.path).entryOf(e); isInEntry || len(e.Field) > entryDepth && e.Field[0] == "items" {
		return region{document: e.document, item: e.Field[:entryDepth].String()}
	}
	return region{document: e.document}
}
