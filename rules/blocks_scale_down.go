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
		documents: documents{app{pod: `
volumes:
  - {name: cache, emptyDir: {}} #-
  - {name: cache, emptyDir: {medium: Memory}} #+`}},
	},
	check: checkScaleDown,
}

func checkScaleDown(p *pass) {
	for _, w := range p.Accepted() {
		if w.RunsToCompletion() || w.Controller == cluster.DaemonSet {
			continue
		}
		for _, node := range p.analysis.Hosts(w) {
			if d, blocks := scaleDownObstacle(p, w, node.Pool); blocks {
				d.message = fmt.Sprintf("each pod of %s keeps its node in pool %s from being removed: %s",
					w.Ref, node.Pool.Name, d.message)
				p.report(d)
				break
			}
		}
	}
}

// scaleDownObstacle says why the pool's autoscaler will not evict the pods, if it will not.
func scaleDownObstacle(p *pass, w *cluster.Workload, pool *cluster.Pool) (d draft, blocks bool) {
	annotations := w.Template.Annotations
	if consolidates(pool) && annotations[doNotDisrupt] == "true" {
		return annotationObstacle(w, doNotDisrupt), true
	}
	hasClusterAutoscaler := pool.Autoscaled && !pool.Elastic
	alwaysEvictable := w.Pod.Expendable() || annotations[safeToEvict] == "true"
	if !hasClusterAutoscaler || alwaysEvictable {
		return draft{}, false
	}
	if annotations[safeToEvict] == "false" {
		return annotationObstacle(w, safeToEvict), true
	}
	if w.Controller == cluster.BarePod {
		return draft{at: nameOf(w, ""), message: "it has no controller", remedy: "run it as a Deployment"}, true
	}
	if p.Provider.Name != "" && !p.Provider.KeepsLocalStorage {
		return draft{}, false
	}
	return localVolumeObstacle(w)
}

func annotationObstacle(w *cluster.Workload, key string) draft {
	return draft{
		at:      inObject(w.Object, podAnnotationField(w, key), ""),
		message: fmt.Sprintf("it has %s: %q", key, w.Template.Annotations[key]),
		remedy:  "remove the annotation, or run it in a pool of fixed size",
	}
}

const safeToEvictVolumes = safeToEvict + "-local-volumes"

// localVolumeObstacle names the first local volume that is not marked as safe to evict, and proposes to mark them all.
func localVolumeObstacle(w *cluster.Workload) (d draft, blocks bool) {
	volumes := w.Template.Spec.Volumes
	safe := strings.Split(w.Template.Annotations[safeToEvictVolumes], ",")
	first := -1
	for i, volume := range slices.Backward(volumes) {
		if isOnLocalDisk(volume) && !slices.Contains(safe, volume.Name) {
			safe = append(safe, volume.Name)
			first = i
		}
	}
	if first < 0 {
		return draft{}, false
	}
	const tradeoff = "what is in those volumes is lost when the pool shrinks"
	annotation := strings.TrimPrefix(strings.Join(safe, ","), ",")
	return draft{
		at:        inPod(w, source.Field{"volumes"}.Index(first), "is on the node"),
		message:   "the cluster autoscaler by default spares its local volume " + volumes[first].Name,
		remedy:    "if the data can go, list the volume under " + safeToEvictVolumes,
		proposals: proposeAnnotation(w, safeToEvictVolumes, annotation, tradeoff),
	}, true
}

func isOnLocalDisk(volume corev1.Volume) bool {
	isDiskEmptyDir := volume.EmptyDir != nil && volume.EmptyDir.Medium != corev1.StorageMediumMemory
	return volume.HostPath != nil || isDiskEmptyDir
}
