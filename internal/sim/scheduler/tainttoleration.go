package scheduler

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// anonymousTaintsSince is the release whose message no longer names the taint.
const anonymousTaintsSince kube.Version = 34

// shunnedTaints counts the PreferNoSchedule taints that the pod does not tolerate.
func shunnedTaints(pod *cluster.Pod, node *cluster.Node) int32 {
	var count int32
	for i := range node.Spec.Taints {
		if taint := &node.Spec.Taints[i]; taint.Effect == corev1.TaintEffectPreferNoSchedule &&
			!cluster.Tolerates(pod.Spec.Tolerations, taint) {
			count++
		}
	}
	return count
}

func scoreTaints(c *cycle, feasible []candidate, plugin int) {
	scaleToHighest(feasible, plugin, c.view.shunned)
	for i := range feasible {
		feasible[i].scores[plugin] = topScore - feasible[i].scores[plugin]
	}
}

func (c *cycle) taintWording(node *Node) string {
	if taint := c.pod.Untolerated(node.Taints()); taint != nil && c.cluster.Version < anonymousTaintsSince {
		return fmt.Sprintf("node(s) had untolerated taint {%s: %s}", taint.Key, taint.Value)
	}
	_, text := Tainted.wording()
	return text
}
