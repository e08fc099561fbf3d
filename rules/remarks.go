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
	if !c.HasInventory {
		return clusterSizeRemarks(c)
	}
	all := growthRemarks(found.AddedNodes)
	for _, stop := range found.BlockedUpgrades {
		remark := fmt.Sprintf("an upgrade of pool %s stops at %s, so its remaining nodes are not checked: %s",
			stop.Node.Pool.Name, stopText(stop), stop)
		all = append(all, remark)
	}
	return all
}

// clusterSizeRemarks say how many nodes and zones the unit needs.
func clusterSizeRemarks(c *cluster.Cluster) []string {
	var all []string
	for _, key := range []string{corev1.LabelHostname, corev1.LabelTopologyZone} {
		if remark := greatestNeed(c, key); remark != "" {
			all = append(all, remark)
		}
	}
	return all
}

// greatestNeed names the workload that needs the most domains of a key, or is empty.
func greatestNeed(c *cluster.Cluster, key string) string {
	// Any cluster worth checking has two nodes.
	most := 2
	remark := ""
	for _, w := range c.Accepted() {
		exclusion := c.Exclusion(w, withinRevision)
		if exclusion == nil || exclusion.Key() != key || w.Controller == cluster.DaemonSet {
			continue
		}
		if need, purpose := domainsNeeded(c, w); need > most {
			most = need
			remark = fmt.Sprintf("%s needs %s %s; no other workload needs more",
				w.Ref, text.Count(need, domainNoun(key)), purpose)
		}
	}
	return remark
}

// domainsNeeded is for a workload that allows one pod per domain.
func domainsNeeded(c *cluster.Cluster, w *cluster.Workload) (count int, purpose string) {
	switch {
	case w.MostReplicas() > w.Replicas:
		return w.MostReplicas(), "at its autoscaler's maximum"
	case w.MustSurge() && c.Exclusion(w, acrossRevisions) != nil:
		return w.Replicas + 1, "to roll out"
	}
	return w.Replicas, "to run"
}

// growthRemarks say how many nodes the autoscalers would add for each kind of scenario.
func growthRemarks(added map[scenario.Kind][]*cluster.Node) []string {
	var all []string
	for _, event := range scenario.Definitions {
		nodes := added[event.Kind]
		if len(nodes) == 0 || event.ScaleUpClause == "" {
			continue
		}
		noun := "node"
		if event.Kind != scenario.Applied && len(added[scenario.Applied]) > 0 {
			noun = "more node"
		}
		count := text.Count(len(nodes), noun)
		all = append(
			all,
			fmt.Sprintf("autoscalers would add %s %s (%s)", count, event.ScaleUpClause, countByPool(nodes)),
		)
	}
	return all
}

func countByPool(nodes []*cluster.Node) string {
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
