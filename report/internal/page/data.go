package page

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// mapData is the JSON that the script draws.
type mapData struct {
	Units  []unit                `json:"units"`
	Events []scenario.Definition `json:"events"`
	// Links has an entry for each finding, in the page's order.
	Links []link `json:"links"`
}

// unit has its nodes and workloads as they are at the start, before any event.
type unit struct {
	Name      string         `json:"name"`
	Nodes     []outcome.Node `json:"nodes,omitempty"`
	Workloads []workload     `json:"workloads,omitempty"`
	Tiers     []outcome.Tier `json:"tiers,omitempty"`
	// Scenarios are changes to the start. The first is the start itself, and changes nothing.
	Scenarios []mappedScenario `json:"scenarios"`
	// Unmapped counts, by kind, the scenarios that are left out.
	Unmapped map[string]int `json:"unmapped,omitempty"`
	// Shown is the scenario that the map opens on.
	Shown string `json:"shown"`
	// shownWorkloads are the workloads at the end of Shown.
	shownWorkloads []outcome.Workload
}

// mappedScenario lists only the nodes and workloads that may differ from the start.
type mappedScenario struct {
	Name  string         `json:"scenario"`
	Nodes []outcome.Node `json:"nodes,omitempty"`
	// In Workloads, Nodes holds gains and losses, which is far shorter for a workload with many pods.
	Workloads []workload `json:"workloads,omitempty"`
	// Totals are those of all workloads.
	Totals outcome.Totals `json:"totals"`
	// Harmed lists the workloads that it leaves worse off.
	Harmed []workloadID `json:"harmed,omitempty"`
	// Tone is an error if it makes a workload fail, a warning if it only preempts, and else empty.
	Tone finding.Severity `json:"tone,omitempty"`
}

type workload struct {
	outcome.Workload
	Conditions []outcome.Condition `json:"conditions,omitempty"`
}

func newWorkload(w outcome.Workload) workload {
	return workload{Workload: w, Conditions: w.Health().Conditions()}
}

// workloadID tells a workload from the others of its unit.
type workloadID struct {
	finding.Object
	Part string `json:"part,omitempty"`
}

func idOf(w outcome.Workload) workloadID { return workloadID{Object: w.Object, Part: w.Part} }

// link says where on the map a finding shows.
type link struct {
	// Unit is the one of Units that the message speaks of.
	Unit     string           `json:"unit"`
	Units    []string         `json:"units,omitempty"`
	Scenario string           `json:"scenario"`
	Target   string           `json:"target,omitempty"`
	Objects  []finding.Object `json:"objects"`
}

func newMapData(page Page) mapData {
	data := mapData{Units: []unit{}, Events: scenario.Definitions, Links: []link{}}
	for _, c := range page.Clusters {
		if len(c.Workloads) > 0 || len(page.Clusters) == 1 {
			data.Units = append(data.Units, newUnit(c))
		}
	}
	for _, f := range page.Findings {
		data.Links = append(data.Links, newLink(f.Finding))
	}
	return data
}

func newUnit(shown outcome.Cluster) unit {
	start := shown
	if shown.Start != nil {
		start = *shown.Start
	}
	first := mappedScenario{Name: cmp.Or(start.Scenario, string(scenario.Applied)), Totals: outcome.TotalsOf(start)}
	u := unit{
		Name:           start.Unit,
		Nodes:          start.Nodes,
		Tiers:          start.Tiers,
		Unmapped:       start.Unmapped,
		Shown:          cmp.Or(shown.Scenario, first.Name),
		shownWorkloads: shown.Workloads,
	}
	atStart := make(map[workloadID]outcome.Workload, len(start.Workloads))
	for _, w := range start.Workloads {
		atStart[idOf(w)] = w
		u.Workloads = append(u.Workloads, newWorkload(w))
		first.noteHarm(w, outcome.Health{})
	}
	u.Scenarios = []mappedScenario{first}
	for _, whatIf := range start.WhatIfs {
		u.Scenarios = append(u.Scenarios, newScenario(whatIf, atStart))
	}
	return u
}

func newScenario(whatIf outcome.WhatIf, atStart map[workloadID]outcome.Workload) mappedScenario {
	s := mappedScenario{Name: whatIf.Scenario, Nodes: whatIf.Nodes}
	isListed := map[workloadID]bool{}
	for _, w := range whatIf.Workloads {
		before := atStart[idOf(w)]
		isListed[idOf(w)] = true
		s.noteHarm(w, before.Health())
		s.Totals.Add(w)
		w.Nodes = difference(w.Nodes, before.Nodes)
		s.Workloads = append(s.Workloads, newWorkload(w))
	}
	for id, w := range atStart {
		if !isListed[id] {
			s.Totals.Add(w)
		}
	}
	return s
}

// noteHarm records a workload if the scenario leaves it worse off than before.
func (s *mappedScenario) noteHarm(w outcome.Workload, before outcome.Health) {
	health := w.Health()
	switch {
	case health.FailsMoreThan(before):
		s.Tone = finding.Error
	case health.Preempted > before.Preempted:
		s.Tone = cmp.Or(s.Tone, finding.Warning)
	default:
		return
	}
	s.Harmed = append(s.Harmed, idOf(w))
}

// difference has the nodes on which the number of pods has changed, and by how much.
func difference(after, before map[string]int) map[string]int {
	changes := map[string]int{}
	for _, nodes := range []map[string]int{after, before} {
		for node := range nodes {
			if change := after[node] - before[node]; change != 0 {
				changes[node] = change
			}
		}
	}
	return changes
}

func newLink(f finding.Finding) link {
	l := link{Unit: f.Unit, Units: finding.UnitsOf(f), Scenario: f.Scenario, Objects: []finding.Object{f.Object}}
	if len(f.Targets) > 0 {
		l.Target = f.Targets[0]
	}
	for _, related := range f.Related {
		if related.Object != (finding.Object{}) && !slices.Contains(l.Objects, related.Object) {
			l.Objects = append(l.Objects, related.Object)
		}
	}
	return l
}
