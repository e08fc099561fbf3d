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
	Units    []string         `json:"units"`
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
			data.Units = append(data.Units, u)
		}
	}
	for _, f := range page.Findings {
		data.Links = append(data.Links, newLink(f.Finding))
	}
	return data
}

func newUnit(cluster outcome.Cluster) unit {
	u, before := unit{Cluster: cluster, Hurt: map[string][]hurt{}}, map[id]outcome.Harm{}
	note := func(scenario string, w outcome.Workload) {
		if harm := outcome.HarmOf(w).Since(before[idOf(w)]); harm.Stuck() {
			u.Hurt[scenario] = append(u.Hurt[scenario], hurt{idOf(w), finding.Error})
		} else if harm.Preempted > 0 {
			u.Hurt[scenario] = append(u.Hurt[scenario], hurt{idOf(w), finding.Warning})
		}
	}
	for _, w := range cluster.Workloads {
		note(cluster.Scenario, w)
		before[idOf(w)] = outcome.HarmOf(w)
	}
	for _, whatIf := range cluster.WhatIfs {
		for _, w := range whatIf.Workloads {
			note(whatIf.Scenario, w)
		}
	}
	return u
}

func newLink(f finding.Finding) link {
	l := link{Units: append([]string{f.Unit}, f.Units...), Scenario: f.Scenario, Objects: []finding.Object{f.Object}}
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
