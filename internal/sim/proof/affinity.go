package proof

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// Partners lists the workloads whose pods match all the required affinity
// terms of w, and those terms. It lists no terms if w has none.
func Partners(c *cluster.Cluster, w *cluster.Workload) (partners []*cluster.Workload, terms []*cluster.Term) {
	for _, term := range w.Pod.Terms {
		if !term.Required || term.Anti {
			continue
		}
		matching := c.Matching(&term.Scope)
		if terms = append(terms, term); len(terms) == 1 {
			partners = matching
		} else {
			partners = slices.DeleteFunc(partners, func(p *cluster.Workload) bool { return !slices.Contains(matching, p) })
		}
	}
	return partners, terms
}

// WaitsForever reports whether w has partners, yet neither they nor theirs
// include one that can be placed first.
func WaitsForever(c *cluster.Cluster, w *cluster.Workload) bool {
	seen, cyclic := map[*cluster.Workload]bool{w: true}, false
	for queue := []*cluster.Workload{w}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		partners, terms := Partners(c, next)
		if next.Resident || !next.Simulated() || len(terms) == 0 || len(partners) == 0 || slices.Contains(partners, next) {
			return false
		}
		for _, partner := range partners {
			cyclic = cyclic || partner == w
			if !seen[partner] {
				seen[partner], queue = true, append(queue, partner)
			}
		}
	}
	return cyclic
}

// ContradictoryKey returns a label on which the pod's node selection
// contradicts itself in every term, or "" if some node could match.
func ContradictoryKey(spec *corev1.PodSpec) string {
	contradicted := ""
	for _, term := range cluster.NodeTerms(spec) {
		i := slices.IndexFunc(term, func(r corev1.NodeSelectorRequirement) bool { return !satisfiable(term, r.Key) })
		if i < 0 {
			return ""
		}
		contradicted = term[i].Key
	}
	return contradicted
}

func satisfiable(term []corev1.NodeSelectorRequirement, key string) bool {
	onKey := slices.DeleteFunc(slices.Clone(term), func(r corev1.NodeSelectorRequirement) bool { return r.Key != key })
	return len(onKey) == 1 || cluster.Satisfies(onKey, nil) || len(cluster.SatisfyingValues(onKey, []string{"some-unlisted-value"})) > 0
}
