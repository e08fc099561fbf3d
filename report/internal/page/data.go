package page

import (
	"cmp"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/outcome"
)

// whatIfsKept bounds the page's size: a large cluster has thousands of
// scenarios, nearly all alike.
const whatIfsKept = 500

// mapData is the JSON that the script draws.
type mapData struct {
	Units []unit `json:"units"`
	// Links has an entry for each finding, in the page's order.
	Links []link `json:"links"`
}

// unit is a cluster whose WhatIfs give each workload's Nodes as gains and
// losses, which is far shorter for a workload with many pods.
type unit struct {
	outcome.Cluster
	OmittedScenarios int `json:"omittedScenarios"`
}

// link says where on the map a finding shows.
type link struct {
	Units    []string         `json:"units"`
	Scenario string           `json:"scenario"`
	Target   string           `json:"target,omitempty"`
	Objects  []finding.Object `json:"objects"`
}

func newMapData(page Page) mapData {
	data := mapData{Units: []unit{}, Links: []link{}}
	for _, cluster := range page.Clusters {
		if len(cluster.Workloads) > 0 || len(page.Clusters) == 1 {
			data.Units = append(data.Units, newUnit(cluster))
		}
	}
	for _, f := range page.Findings {
		data.Links = append(data.Links, newLink(f.Finding))
	}
	return data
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

func newUnit(cluster outcome.Cluster) unit {
	cluster.Scenario = cmp.Or(cluster.Scenario, "apply")
	cluster.Why = nil
	// Changes to the applied state cannot be drawn without that state.
	if cluster.Scenario != "apply" && !slices.ContainsFunc(cluster.WhatIfs, func(w outcome.WhatIf) bool { return w.Scenario == "apply" }) {
		cluster.WhatIfs = nil
	}
	before := make(map[finding.Object]outcome.Workload, len(cluster.Workloads))
	for _, w := range cluster.Workloads {
		before[w.Object] = w
	}
	kept := mostTelling(cluster.WhatIfs, before)
	for i := range kept {
		kept[i].Workloads = slices.Clone(kept[i].Workloads)
		for j, w := range kept[i].Workloads {
			kept[i].Workloads[j].Nodes = difference(w.Nodes, before[w.Object].Nodes)
		}
	}
	omitted := len(cluster.WhatIfs) - len(kept)
	cluster.WhatIfs = kept
	return unit{cluster, omitted}
}

// mostTelling copies up to whatIfsKept scenarios, keeping their order. Each
// kind of scenario gets its turn, and the harmful ones go first.
func mostTelling(whatIfs []outcome.WhatIf, before map[finding.Object]outcome.Workload) []outcome.WhatIf {
	type ranked struct{ index, harmless, turn int }
	var ranks []ranked
	turns := map[string]int{}
	for i, whatIf := range whatIfs {
		kind, _, _ := strings.Cut(whatIf.Scenario, "=")
		rank := ranked{index: i, turn: turns[kind]}
		turns[kind]++
		if rank.turn > 0 && !slices.ContainsFunc(whatIf.Workloads, func(w outcome.Workload) bool {
			return w.Stalled || w.Undrained || w.Pending > before[w.Object].Pending || w.Preempted > before[w.Object].Preempted
		}) {
			rank.harmless = 1
		}
		ranks = append(ranks, rank)
	}
	slices.SortStableFunc(ranks, func(a, b ranked) int { return cmp.Or(a.harmless-b.harmless, a.turn-b.turn) })
	ranks = ranks[:min(len(ranks), whatIfsKept)]
	slices.SortFunc(ranks, func(a, b ranked) int { return a.index - b.index })
	var kept []outcome.WhatIf
	for _, rank := range ranks {
		kept = append(kept, whatIfs[rank.index])
	}
	return kept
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
