package page

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// unit is the map of one unit. Its own picture is the start: the unit is applied, or the change is made.
type unit struct {
	Name string `json:"name"`
	picture
	IsLive bool `json:"isLive,omitempty"`
	// Before is the base, if there is one.
	Before *picture `json:"before,omitempty"`
	// ChangedPools are those that differ from the base's.
	ChangedPools []string `json:"changedPools,omitempty"`
	// Scenarios are the base, the start, and then what follows from the start.
	Scenarios []mappedScenario `json:"scenarios"`
	// Unmapped counts, by kind, the scenarios that are left out.
	Unmapped map[string]int `json:"unmapped,omitempty"`
	// Start names the scenario of the picture, and Shown the one that the map opens on.
	Start string `json:"start"`
	Shown string `json:"shown"`

	shown outcome.Cluster
}

// mappedScenario lists only the nodes and workloads that may differ from its picture.
type mappedScenario struct {
	Name   string         `json:"name"`
	Nodes  []outcome.Node `json:"nodes,omitempty"`
	States []state        `json:"states,omitempty"`
	Tiles  []Tile         `json:"tiles"`
	// Harmed has the indexes of the workloads that it leaves worse off.
	Harmed []int `json:"harmed,omitempty"`
	// Tone is an error if it makes a workload fail, a warning if it only preempts, and else empty.
	Tone finding.Severity `json:"tone,omitempty"`

	// failsOwn and failsExisting say whose workloads it makes fail.
	failsOwn, failsExisting bool
}

func newUnit(shown outcome.Cluster, words Words) unit {
	start := *cmp.Or(shown.Start, &shown)
	u := unit{
		Name:     start.Unit,
		picture:  newPicture(start, words),
		IsLive:   start.IsLive,
		Unmapped: start.Unmapped,
		Start:    cmp.Or(start.Scenario, string(scenario.Applied)),
		shown:    shown,
	}
	u.Shown = cmp.Or(scenario.AfterStart(shown.Scenario), u.Start)
	if start.Before == nil {
		u.Scenarios = []mappedScenario{u.wholeScenario(u.Start, picture{}, words)}
	} else {
		u.addChange(*start.Before, words)
	}
	for _, whatIf := range start.WhatIfs {
		u.Scenarios = append(u.Scenarios, u.laterScenario(whatIf, words))
	}
	return u
}

func (u *unit) addChange(base outcome.Cluster, words Words) {
	u.Before = new(newPicture(base, words))
	change := u.wholeScenario(u.Start, *u.Before, words)
	for _, pool := range u.shown.Change.Pools {
		u.ChangedPools = append(u.ChangedPools, pool.Name)
	}
	if len(u.ChangedPools) > 0 {
		change.Nodes = addedAndRemoved(base.Nodes, u.Nodes)
	}
	u.Scenarios = []mappedScenario{u.Before.wholeScenario(outcome.BeforeChange, picture{}, words), change}
}

// addedAndRemoved marks the nodes that only one side of a change has.
func addedAndRemoved(before, after []outcome.Node) (marked []outcome.Node) {
	sides := map[string]int{}
	for _, node := range slices.Concat(before, after) {
		sides[node.Name]++
	}
	for _, node := range before {
		if sides[node.Name] == 1 {
			node.State = outcome.Removed
			marked = append(marked, node)
		}
	}
	for _, node := range after {
		if sides[node.Name] == 1 {
			node.Added = true
			marked = append(marked, node)
		}
	}
	return marked
}

// wholeScenario is the one that ends in this picture. Its harm is judged against an earlier picture.
func (p picture) wholeScenario(name string, earlier picture, words Words) mappedScenario {
	s := mappedScenario{Name: name}
	var totals outcome.Totals
	for i, w := range p.described {
		totals.Add(w)
		before := earlier.healthOf(w)
		// The rollout of a workload that lacks pods never counts as finished, whether or not a change touches it.
		before.Stalled = before.Fails()
		// Short of preemption, whatever ails the inventory's pods did so before the unit came.
		if !w.Existing || w.Preempted > 0 {
			s.noteHarm(i, w, before)
		}
	}
	s.Tiles = words.Tiles(totals)
	return s
}

// laterScenario is one that starts from this picture.
func (p picture) laterScenario(whatIf outcome.WhatIf, words Words) mappedScenario {
	s := mappedScenario{Name: whatIf.Scenario, Nodes: whatIf.Nodes}
	var totals outcome.Totals
	isListed := make([]bool, len(p.described))
	for _, w := range whatIf.Workloads {
		i := p.indexOf[idOf(w)]
		isListed[i] = true
		totals.Add(w)
		before := p.healthOf(w)
		// A further rollout that stalls is harm, although that of the change has stalled too.
		before.Stalled = before.Stalled && scenario.KindOf(s.Name) != scenario.Rollout
		s.noteHarm(i, w, before)
		s.States = append(s.States, newState(i, w, words))
	}
	for i, w := range p.described {
		if !isListed[i] {
			w.Gains = nil
			totals.Add(w)
		}
	}
	s.Tiles = words.Tiles(totals)
	return s
}

// noteHarm records a workload if the scenario leaves it worse off than before.
func (s *mappedScenario) noteHarm(index int, w outcome.Workload, before outcome.Health) {
	health := w.Health()
	switch {
	case health.FailsMoreThan(before):
		s.Tone = finding.Error
		s.failsOwn = s.failsOwn || !w.Existing
		s.failsExisting = s.failsExisting || w.Existing
	case health.Preempted > before.Preempted:
		s.Tone = cmp.Or(s.Tone, finding.Warning)
	default:
		return
	}
	s.Harmed = append(s.Harmed, index)
}
