package analysis

import (
	"testing"

	"github.com/schedlint/schedlint/internal/testing/fixture"
)

func TestTightestBound(t *testing.T) {
	const (
		general = "name: n, count: 4, zones: [a, b], allocatable: {cpu: 4, memory: 8Gi}"
		tainted = `name: kept, count: 1, zones: [c], taints: ["a:NoSchedule"], allocatable: {cpu: 4, memory: 8Gi}`
	)
	spread := func(more string) string {
		return "topologySpreadConstraints: [{maxSkew: 2, topologyKey: topology.kubernetes.io/zone, " +
			"whenUnsatisfiable: DoNotSchedule, " + more + " labelSelector: {matchLabels: {app: web}}}],"
	}
	pools := fixture.Pools(general, tainted)
	withPodOf := func(app string) string { return pools + existingPod{name: "p", app: app, cpu: "3"}.yaml() }
	for name, test := range map[string]struct {
		pod, nodes      string
		acrossRevisions bool
		reason          Reason
		most            int
	}{
		"no node":                    {pod: "nodeSelector: {a: b},", nodes: pools, reason: SeveralReasons},
		"resources":                  {nodes: pools, reason: NoRoom, most: 16},
		"resources less a fixed pod": {nodes: withPodOf("old"), reason: NoRoom, most: 13},
		"a pod that may be preempted takes no room": {
			pod: "priorityClassName: system-cluster-critical,", nodes: withPodOf("old"),
			reason: NoRoom, most: 16,
		},
		"one pod per node": {pod: fixture.Apart("web", hostname), nodes: pools, reason: OwnAntiAffinity, most: 4},
		"one pod per node, with those that may be added": {
			pod: fixture.Apart("web", hostname), nodes: fixture.Pools(general + ", maxCount: 7"),
			reason: OwnAntiAffinity, most: 7,
		},
		"a key that the nodes lack": {pod: fixture.Apart("web", "rack"), nodes: pools, reason: NoRoom, most: 16},
		"an unusable zone":          {pod: spread(""), nodes: pools, reason: Skewed, most: 4},
		"an unusable zone that is left out": {
			pod: spread("nodeTaintsPolicy: Honor,"), nodes: pools,
			reason: NoRoom, most: 16,
		},
		"a spread that counts other pods too": {pod: spread(""), nodes: withPodOf("web"), reason: NoRoom, most: 13},
		"a spread that counts each revision alone": {
			pod: spread("matchLabelKeys: [pod-template-hash],"), nodes: pools, acrossRevisions: true,
			reason: NoRoom, most: 16,
		},
	} {
		c := fixture.Cluster(t, fixture.Workload("Deployment", "web", "1", "", test.pod), test.nodes)
		cause := analyseCluster(c, Options{}).tightestBound(c.Workloads[0], test.acrossRevisions)
		if reason, most := cause.Reason, cause.Bound.MaxPods; reason != test.reason || most != test.most {
			t.Errorf("%s: got reason %d and %d pods, want reason %d and %d", name, reason, most, test.reason, test.most)
		}
	}
}
