package analysis

import (
	"fmt"
	"testing"

	"github.com/schedlint/schedlint/internal/testing/fixture"
)

func TestTightest(t *testing.T) {
	const (
		hostname = "kubernetes.io/hostname"
		general  = "name: n, count: 4, zones: [a, b], allocatable: {cpu: 4, memory: 8Gi}"
		tainted  = `name: kept, count: 1, zones: [c], taints: ["a:NoSchedule"], allocatable: {cpu: 4, memory: 8Gi}`
		resident = "---\n{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: default, labels: {app: %s}}, " +
			"spec: {nodeName: n-1, containers: [{name: c, resources: {requests: {cpu: 3}}}]}}"
	)
	spread := func(more string) string {
		return "topologySpreadConstraints: [{maxSkew: 2, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, " +
			more + " labelSelector: {matchLabels: {app: web}}}],"
	}
	nodes := fixture.Pools(general, tainted)
	for name, c := range map[string]struct {
		pod, nodes string
		across     bool
		reason     Reason
		most       int
	}{
		"no node":                             {pod: "nodeSelector: {a: b},", nodes: nodes, reason: Mixed},
		"resources":                           {nodes: nodes, reason: NoRoom, most: 16},
		"less a pod that cannot move":         {nodes: nodes + fmt.Sprintf(resident, "old"), reason: NoRoom, most: 13},
		"but not one that can":                {pod: "priorityClassName: system-cluster-critical,", nodes: nodes + fmt.Sprintf(resident, "old"), reason: NoRoom, most: 16},
		"one a node":                          {pod: fixture.Apart("web", hostname), nodes: nodes, reason: OwnAntiAffinity, most: 4},
		"with the nodes to come":              {pod: fixture.Apart("web", hostname), nodes: fixture.Pools(general + ", maxCount: 7"), reason: OwnAntiAffinity, most: 7},
		"a key that nodes lack binds nothing": {pod: fixture.Apart("web", "rack"), nodes: nodes, reason: NoRoom, most: 16},
		"an unusable zone":                    {pod: spread(""), nodes: nodes, reason: Skewed, most: 4},
		"unless it is left out":               {pod: spread("nodeTaintsPolicy: Honor,"), nodes: nodes, reason: NoRoom, most: 16},
		"or other pods count too":             {pod: spread(""), nodes: nodes + fmt.Sprintf(resident, "web"), reason: NoRoom, most: 13},
		"or each revision counts alone":       {pod: spread("matchLabelKeys: [pod-template-hash],"), nodes: nodes, across: true, reason: NoRoom, most: 16},
	} {
		a := analyseCluster(
			fixture.Cluster(t, fixture.Workload("Deployment", "web", "1", "", c.pod), c.nodes),
			Options{},
		)
		if got := a.tightest(a.sim.States[0], c.across); got.Reason != c.reason || got.Bound.Most != c.most {
			t.Errorf(
				"%s: got reason %d and %d pods, want reason %d and %d",
				name,
				got.Reason,
				got.Bound.Most,
				c.reason,
				c.most,
			)
		}
	}
}
