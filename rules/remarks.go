package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/proof"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
	"github.com/schedlint/schedlint/internal/text"
)

// remarks are what a reader should know although it is no fault.
func (p *pass) remarks() []string {
	if p.survey != nil {
		return p.growthRemarks()
	}
	var remarks []string
	for _, key := range []string{corev1.LabelHostname, corev1.LabelTopologyZone} {
		if remark := p.greatestNeed(key); remark != "" {
			remarks = append(remarks, remark)
		}
	}
	return remarks
}

// greatestNeed names the workload that needs the most domains of a key.
func (p *pass) greatestNeed(key string) string {
	// Any cluster worth checking has two nodes.
	most, remark := 2, ""
	for _, w := range p.Accepted() {
		exclusion := proof.Excludes(p.Cluster, w, false)
		if exclusion == nil || exclusion.Key() != key || w.Controller == cluster.DaemonSet {
			continue
		}
		need, purpose := w.Replicas, "to run"
		if w.MostReplicas() > need {
			need, purpose = w.MostReplicas(), "at its autoscaler's maximum"
		} else if proof.MustSurge(w) && proof.Excludes(p.Cluster, w, true) != nil {
			need, purpose = need+1, "to roll out"
		}
		if need > most {
			most, remark = need, fmt.Sprintf("%s needs %s %s; no other workload needs more", w.Ref, text.Count(need, domainNoun(key)), purpose)
		}
	}
	return remark
}

func (p *pass) growthRemarks() []string {
	var remarks []string
	noun := "node"
	for _, d := range scenario.Definitions {
		if nodes := p.survey.Added[d.Kind]; len(nodes) > 0 && d.Growth != "" {
			remarks = append(remarks, fmt.Sprintf("autoscalers would add %s %s (%s)", text.Count(len(nodes), noun), d.Growth, byPool(nodes)))
		}
		if len(p.survey.Added[scenario.Applied]) > 0 {
			noun = "further node"
		}
	}
	return remarks
}

func byPool(nodes []*scheduler.Node) string {
	var pools []string
	counts := map[string]int{}
	for _, node := range nodes {
		if counts[node.Pool.Name]++; counts[node.Pool.Name] == 1 {
			pools = append(pools, node.Pool.Name)
		}
	}
	slices.Sort(pools)
	for i, pool := range pools {
		pools[i] = fmt.Sprintf("%d in pool %s", counts[pool], pool)
	}
	return text.List(pools)
}
