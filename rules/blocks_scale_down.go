package rules

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

var blocksScaleDown = rule{
	id:             "blocks-scale-down",
	summary:        "A pod keeps its node from being removed, in a pool that can shrink.",
	severities:     onlyNote,
	needsInventory: true,
	explanation: `
		The cluster autoscaler keeps a node for a pod that is marked not safe to evict, has no controller, or has a 'hostPath'
		or an 'emptyDir' on disk. GKE and AKS do not mind the volumes. Karpenter keeps one for a pod that is marked
		'karpenter.sh/do-not-disrupt'. A few such pods, spread over a pool, keep all of it.

		Jobs and DaemonSets are spared. A budget that allows nothing is 'budget-blocks-drain'.`,
	example: example{
		inventory: strings.Replace(threeNodes, "count: 3", "count: 3, maxCount: 9", 1),
		documents: documents(app{pod: `
volumes:
  - {name: cache, emptyDir: {}} #-
  - {name: cache, emptyDir: {medium: Memory}} #+`}),
	},
	check: func(p *pass) {
		for _, w := range p.Accepted() {
			if w.RunsToCompletion() || w.Controller == cluster.DaemonSet {
				continue
			}
			for _, node := range p.analysis.Hosts(w) {
				if d := p.keepsNode(w, node.Pool); d.message != "" {
					d.message = fmt.Sprintf(
						"each pod of %s keeps its node in pool %s from being removed: %s",
						w.Ref,
						node.Pool.Name,
						d.message,
					)
					p.report(d)
					break
				}
			}
		}
	},
}

const (
	safeToEvict  = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	doNotDisrupt = "karpenter.sh/do-not-disrupt"
)

// keepsNode has no message if the pool's autoscaler may move the pods.
func (p *pass) keepsNode(w *cluster.Workload, pool *cluster.Pool) draft {
	notes := w.Template.Annotations
	marked := func(key string) draft {
		return draft{
			at:      fieldRef{w.Object, podMetadata(w).Key("annotations", key), ""},
			message: fmt.Sprintf("it has %s: %q", key, notes[key]),
			remedy:  "remove the annotation, or run it in a pool of fixed size",
		}
	}
	switch {
	case pool.Karpenter != nil && pool.Karpenter.Consolidates && notes[doNotDisrupt] == "true":
		return marked(doNotDisrupt)
	case pool.Elastic || !pool.Autoscaled || w.Pod.Expendable() || notes[safeToEvict] == "true":
		return draft{}
	case notes[safeToEvict] == "false":
		return marked(safeToEvict)
	case w.Controller == cluster.BarePod:
		return draft{at: named(w, ""), message: "it has no controller", remedy: "run it as a Deployment"}
	case p.Provider.Name != "" && !p.Provider.KeepsLocalStorage:
		return draft{}
	}
	const safeVolumes = safeToEvict + "-local-volumes"
	safe := strings.Split(notes[safeVolumes], ",")
	d := draft{}
	for i, volume := range slices.Backward(w.Template.Spec.Volumes) {
		if (volume.HostPath != nil || volume.EmptyDir != nil && volume.EmptyDir.Medium != corev1.StorageMediumMemory) &&
			!slices.Contains(safe, volume.Name) {
			safe = append(safe, volume.Name)
			d = draft{
				at:      inPod(w, source.Field{"volumes"}.Index(i), "is on the node"),
				message: "the cluster autoscaler by default spares its local volume " + volume.Name,
				remedy:  "if the data can go, list the volume under " + safeVolumes,
			}
		}
	}
	d.proposals = annotate(
		w,
		safeVolumes,
		strings.TrimPrefix(strings.Join(safe, ","), ","),
		"what is in those volumes is lost when the pool shrinks",
	)
	return d
}
