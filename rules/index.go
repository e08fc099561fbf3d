package rules

import (
	"github.com/schedlint/schedlint/internal/sim/analysis"
)

// index finds the rule of a fault and the explainer of a cause, from what the rules declare.
type index struct {
	rules    []*rule
	byReason map[analysis.Reason]*rule
	// takers are the rules that claim faults by effect or event.
	takers []*rule
}

// catalogueIndex is made from the rules, so a rule that named it would be an initialization cycle. Rules reach it
// through their pass.
var catalogueIndex = newIndex(catalogue)

func newIndex(groups []group) *index {
	x := &index{byReason: map[analysis.Reason]*rule{}}
	for _, g := range groups {
		x.rules = append(x.rules, g.rules...)
	}
	for _, r := range x.rules {
		for _, reason := range r.reasons() {
			x.byReason[reason] = r
		}
		if r.takes != nil {
			x.takers = append(x.takers, r)
		}
	}
	return x
}

// ruleOf returns the rule that takes the fault, or else the rule of its main cause.
func (x *index) ruleOf(f *analysis.Fault) *rule {
	for _, r := range x.takers {
		if r.takes(f) {
			return r
		}
	}
	return x.byReason[f.Cause().Reason]
}

// explainerOf falls back on the most general explainer for a reason that has none.
func (x *index) explainerOf(reason analysis.Reason) explainer {
	if explain := x.byReason[reason].explains[reason]; explain != nil {
		return explain
	}
	return x.byReason[analysis.SeveralReasons].explains[analysis.SeveralReasons]
}
