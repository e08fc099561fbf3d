package outcome_test

import (
	"slices"
	"testing"

	"github.com/schedlint/schedlint/internal/sim/outcome"
)

func TestHealth(t *testing.T) {
	for name, c := range map[string]struct {
		health           outcome.Health
		lacksPods, fails bool
		down             int
	}{
		"all run":   {health: outcome.Health{Desired: 2, Running: 2}},
		"surging":   {health: outcome.Health{Desired: 2, Running: 3}},
		"preempted": {health: outcome.Health{Desired: 2, Running: 2, Harm: outcome.Harm{Preempted: 1}}},
		"ordinals behind a Pending pod": {
			health:    outcome.Health{Desired: 3, Harm: outcome.Harm{Pending: 1}},
			lacksPods: true,
			fails:     true,
			down:      2,
		},
		"over quota": {
			health:    outcome.Health{Desired: 3, Running: 1, Harm: outcome.Harm{Refused: true}},
			lacksPods: true,
			fails:     true,
		},
		"stranded":      {health: outcome.Health{Desired: 2, Running: 1, Stranded: 1}, fails: true, down: 1},
		"may be absent": {health: outcome.Health{Desired: 2, Running: 1, MayBeAbsent: true}, lacksPods: true},
		"not simulated": {health: outcome.Health{Desired: 2, NotSimulated: true}},
		"no quorum":     {health: outcome.Health{Desired: 2, Running: 2, QuorumLost: true}, fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			h := c.health
			if h.LacksPods() != c.lacksPods || h.Fails() != c.fails || h.Down() != c.down {
				t.Errorf("lacks pods: %t; fails: %t; down: %d", h.LacksPods(), h.Fails(), h.Down())
			}
			isFailure := func(condition outcome.Condition) bool { return condition != outcome.Preempted }
			if slices.ContainsFunc(h.Conditions(), isFailure) != c.fails {
				t.Errorf("the conditions are %v", h.Conditions())
			}
			var w outcome.Workload
			w.SetHealth(h)
			if h.Refused {
				w.Refused = "a reason"
			}
			if w.Fails() != c.fails || w.Health().Down() != c.down {
				t.Errorf("it is read back as %+v", w.Health())
			}
		})
	}
}
