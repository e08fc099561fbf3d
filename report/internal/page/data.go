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

type unit struct {
	outcome.Cluster
	// Shown is the scenario that the map opens on.
	Shown string `json:"shown"`
	// Hurt lists, by scenario, the workloads that it leaves worse off.
	Hurt map[string][]hurt `json:"hurt"`
	// shown are the workloads at the end of Shown.
	shown []outcome.Workload
}

// id tells a workload from the others of its unit.
type id struct {
	finding.Object
	Part string `json:"part,omitempty"`
}

func idOf(w outcome.Workload) id { return id{w.Object, w.Part} }

type hurt struct {
	id
	Tone finding.Severity `json:"tone"`
}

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
	for _, cluster := range page.Clusters {
		if len(cluster.Workloads) > 0 || len(page.Clusters) == 1 {
			u := newUnit(compact(*cmp.Or(cluster.Start, &cluster)))
			u.Shown = cmp.Or(cluster.Scenario, u.Scenario)
			u.shown = cluster.Workloads
			data.Units = append(data.Units, u)
		}
	}
	for _, f := range page.Findings {
		data.Links = append(data.Links, newLink(f.Finding))
	}
	return data
}

func newUnit(cluster outcome.Cluster) unit {
	u := unit{Cluster: cluster, Hurt: map[string][]hurt{}}
	start := map[id]outcome.Workload{}
	note := func(scenario string, w, before outcome.Workload) {
		if tone := worsening(before, w); tone != "" {
			u.Hurt[scenario] = append(u.Hurt[scenario], hurt{idOf(w), tone})
		}
	}
	for _, w := range cluster.Workloads {
		note(cluster.Scenario, w, outcome.Workload{})
		start[idOf(w)] = w
	}
	for _, whatIf := range cluster.WhatIfs {
		for _, w := range whatIf.Workloads {
			note(whatIf.Scenario, w, start[idOf(w)])
		}
	}
	return u
}

// worsening is an error for harm that lasts, a warning for preemption, and else empty.
func worsening(before, after outcome.Workload) finding.Severity {
	switch harm := outcome.HarmOf(after).Since(outcome.HarmOf(before)); {
	case harm.Stuck(), after.Down > before.Down, after.QuorumLost && !before.QuorumLost:
		return finding.Error
	case harm.Preempted > 0:
		return finding.Warning
	}
	return ""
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

// compact gives each workload's Nodes in a WhatIf as gains and losses, which is
// far shorter for a workload with many pods.
func compact(cluster outcome.Cluster) outcome.Cluster {
	cluster.Scenario = cmp.Or(cluster.Scenario, "apply")
	cluster.Why = nil
	applied := make(map[id]map[string]int, len(cluster.Workloads))
	for _, w := range cluster.Workloads {
		applied[idOf(w)] = w.Nodes
	}
	cluster.WhatIfs = slices.Clone(cluster.WhatIfs)
	for i, whatIf := range cluster.WhatIfs {
		workloads := slices.Clone(whatIf.Workloads)
		for j, w := range workloads {
			workloads[j].Nodes = difference(w.Nodes, applied[idOf(w)])
		}
		cluster.WhatIfs[i].Workloads = workloads
	}
	return cluster
}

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
