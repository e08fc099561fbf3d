package fix

import (
	"reflect"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
)

// attempt is one proposal for one finding.
type attempt struct {
	finding.Statement
	title string
}

func (c *candidate) attempt() attempt { return attempt{c.target.Statement(), c.proposal.Title} }

func (f *Fixer) isSlow(t target) bool { return f.Slow != nil && f.Slow(f.Loaded.Units[t.index]) }

// clearTogether finds the proposals that work for the targets in slow units, with
// one check for the first proposal of each, one for the second, and so on.
func (f *Fixer) clearTogether(targets []target) map[attempt]bool {
	cleared := map[attempt]bool{}
	waiting := slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return !f.isSlow(t) })
	for depth := 0; len(waiting) > 0; depth++ {
		groups := make([][]candidate, len(f.Loaded.Units))
		waiting = slices.DeleteFunc(waiting, func(t target) bool {
			proposals := byPreference(&t.Finding)
			if depth >= len(proposals) || depth > 0 && cleared[attempt{t.Statement(), proposals[depth-1].Title}] {
				return true
			}
			if c := (candidate{target: t, proposal: proposals[depth]}); !f.failed[c.attempt()] &&
				canEdit(f.Loaded.Units[t.index], c.proposal) {
				groups[t.index] = append(groups[t.index], c)
			}
			return false
		})
		for _, group := range groups {
			f.clearHarmless(group, cleared)
		}
	}
	return cleared
}

// clearHarmless notes the candidates that reach their aim. A group that does harm is halved.
func (f *Fixer) clearHarmless(group []candidate, cleared map[attempt]bool) {
	if len(group) == 0 {
		return
	}
	var edits []finding.Edit
	for _, c := range group {
		// Two findings may ask for the same edit.
		for _, edit := range c.proposal.Edits {
			if !slices.ContainsFunc(edits, func(other finding.Edit) bool { return reflect.DeepEqual(other, edit) }) {
				edits = append(edits, edit)
			}
		}
	}
	index := group[0].target.index
	if changed, err := withEdits(f.Loaded.Units[index], edits); err == nil {
		after, _ := f.Check(changed)
		if _, harmful := sideEffects(f.findings[index], after); !harmful {
			for _, c := range group {
				cleared[c.attempt()] = isGone(c.target.Finding, f.findings[index], after)
			}
			return
		}
	}
	if len(group) > 1 {
		f.clearHarmless(group[:len(group)/2], cleared)
		f.clearHarmless(group[len(group)/2:], cleared)
	}
}
