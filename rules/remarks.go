package rules

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/text"
)

// remarks are what a reader should know although it is no fault.
func remarks(c *cluster.Cluster, found *analysis.Analysis) []string {
	if c.HasInventory {
		remarks := growthRemarks(found.Added)
		for _, stop := range found.Halts {
			remarks = append(
				remarks,
				fmt.Sprintf(
					"an upgrade of pool %s stops at %s, so its later nodes are not checked: %s",
					stop.Node.Pool.Name,
					stopOf(stop),
					stop,
				),
			)
		}
		return remarks
	}
	var remarks []string
	for _, key := range []string{corev1.LabelHostname, corev1.LabelTopologyZone} {
		if remark := greatestNeed(c, key); remark != "" {
			remarks = append(remarks, remark)
		}
	}
	return remarks
}

// greatestNeed names the workload that needs the most domains of a key.
func greatestNeed(c *cluster.Cluster, key string) string {
	// Any cluster worth checking has two nodes.
	most, remark := 2, ""
	for _, w := range c.Accepted() {
		exclusion := c.Exclusion(w, false)
		if exclusion == nil || exclusion.Key() != key || w.Controller == cluster.DaemonSet {
			continue
		}
		need, purpose := w.Replicas, "to run"
		if w.MostReplicas() > need {
			need = w.MostReplicas()
			purpose = "at its autoscaler's maximum"
		} else if w.MustSurge() && c.Exclusion(w, true) != nil {
			need, purpose = need+1, "to roll out"
		}
		if need > most {
			most, remark = need, fmt.Sprintf(
				"%s needs %s %s; no other workload needs more",
				w.Ref,
				text.Count(need, domainNoun(key)),
				purpose,
			)
		}
	}
	return remark
}

func growthRemarks(added map[scenario.Kind][]*cluster.Node) []string {
	var remarks []string
	noun := "node"
	for _, d := range scenario.Definitions {
		if nodes := added[d.Kind]; len(nodes) > 0 && d.Growth != "" {
			remarks = append(
				remarks,
				fmt.Sprintf("autoscalers would add %s %s (%s)", text.Count(len(nodes), noun), d.Growth, byPool(nodes)),
			)
		}
		if len(added[scenario.Applied]) > 0 {
			noun = "further node"
		}
	}
	return remarks
}

func byPool(nodes []*cluster.Node) string {
	counts := map[string]int{}
	for _, node := range nodes {
		counts[node.Pool.Name]++
	}
	var pools []string
	for _, pool := range slices.Sorted(maps.Keys(counts)) {
		pools = append(pools, fmt.Sprintf("%d in pool %s", counts[pool], pool))
	}
	return text.List(pools)
}
