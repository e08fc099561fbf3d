package rules

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

var blocksScaleDown = rule{
	id:             "blocks-scale-down",
	summary:        "A pod prevents an autoscaler from removing its node.",
	severities:     onlyNote,
	needsInventory: true,
	explanation: `
		The cluster autoscaler does not remove a node with a pod that is marked as not safe to evict, has no
		controller, or has a 'hostPath' or a disk-backed 'emptyDir'. On GKE and AKS, those volumes do not block it.
		Before 1.33, it also leaves alone a pod of 'kube-system' that no budget selects; later ones wait an hour.
		Karpenter does not remove a node with a pod that is marked 'karpenter.sh/do-not-disrupt'. A few such pods,
		spread across a pool, can keep the whole pool from scaling down.

		Jobs and DaemonSets are exempt. A budget that allows no eviction is reported by 'budget-blocks-drain'.`,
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
				d.message = fmt.Sprintf("%s blocks the scale-down of its nodes in pool %s: %s",
					w.Ref, node.Pool.Name, d.message)
				p.report(d)
				break
			}
		}
	}
}

// evictsSystemPodsSince is the release whose cluster autoscaler stops waiting for the pods of kube-system.
const evictsSystemPodsSince kube.Version = 33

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
	if w.Ref.Namespace == metav1.NamespaceSystem && len(w.Budgets) == 0 && p.Version < evictsSystemPodsSince {
		return draft{
			at:      nameOf(w, ""),
			message: "it runs in kube-system, where the cluster autoscaler evicts only pods that have a budget",
			remedy:  "give it a PodDisruptionBudget with maxUnavailable: 1",
		}, true
	}
	if p.Provider.Name != "" && !p.Provider.KeepsLocalStorage {
		return draft{}, false
	}
	return localVolumeObstacle(w)
}

func annotationObstacle(w *cluster.Workload, key string) draft {
	return draft{
		at:      inObject(w.Object, podAnnotationField(w, key), ""),
		message: fmt.Sprintf("its pods have %s: %q", key, w.Template.Annotations[key]),
		remedy:  "remove the annotation, or run it in a fixed-size pool",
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
	const tradeoff = "the data in those volumes is lost when the pool scales down"
	message := "volume " + volumes[first].Name + " is local storage, " +
		"and by default the cluster autoscaler does not evict such pods"
	annotation := strings.TrimPrefix(strings.Join(safe, ","), ",")
	return draft{
		at:        inPod(w, source.Field{"volumes"}.Index(first), "is local storage"),
		message:   message,
		remedy:    "if the data can be lost, list the volume under " + safeToEvictVolumes,
		proposals: proposeAnnotation(w, safeToEvictVolumes, annotation, tradeoff),
	}, true
}

func isOnLocalDisk(volume corev1.Volume) bool {
	isDiskEmptyDir := volume.EmptyDir != nil && volume.EmptyDir.Medium != corev1.StorageMediumMemory
	return volume.HostPath != nil || isDiskEmptyDir
}
