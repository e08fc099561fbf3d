package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/source"
)

var limitEvictsPod = rule{
	id:         "limit-evicts-pod",
	summary:    "The kubelet evicts the pod before it can use the disk that it asks for.",
	severities: warningOrNote,
	explanation: `
		A pod's limit on ephemeral storage is the sum of its containers' limits, even if only one of them has a limit.
		Unlike with CPU and memory, a container without a limit is not unlimited. So a small limit on a sidecar, be it
		written or injected, caps the whole pod, and a limit of 0 evicts it as soon as it writes a log.

		That is a warning if the pod requests more than that sum. It is a note if the 'sizeLimit' of an 'emptyDir' on
		disk is above it.`,
	example: example{documents: documents{app{
		pod: `
initContainers:
  - {name: mount, image: shop/mount:1.0, restartPolicy: Always, resources: {limits: {ephemeral-storage: 1Gi}}}`,
		container: `
resources:
  requests: {ephemeral-storage: 50Gi}
  limits: {ephemeral-storage: 50Gi} #+`,
	}}},
	check: checkDiskLimits,
}

func checkDiskLimits(p *pass) {
	const disk = corev1.ResourceEphemeralStorage
	for _, w := range p.Accepted() {
		quantity, isLimited := resources.PodLimits(w.Pod.Spec)[disk]
		if !isLimited {
			continue
		}
		limit := resources.ValueOf(disk, quantity)
		d, isEvicted := diskBeyond(w, limit)
		if !isEvicted {
			continue
		}
		d.message = fmt.Sprintf("%s %s, but the kubelet evicts its pods once they use more than %s, "+
			"the sum of the containers' ephemeral-storage limits", w.Ref, d.message, quantityText(disk, limit))
		d.remedy = "give each container a limit on ephemeral-storage that covers what it needs, or give none a limit"
		for parent, stated := range resourcesIn(&w.Template.Spec) {
			if _, hasLimit := stated.Limits[disk]; hasLimit {
				d.related = append(
					d.related,
					inPod(w, parent.Key("resources", "limits", string(disk)), "caps the whole pod"),
				)
			}
		}
		if w.Unchecked.MayHideAmount(disk) {
			p.holdBack(w.Object, "a placeholder may stand for a limit on ephemeral-storage")
		} else {
			p.report(d)
		}
	}
}

// diskBeyond finds what shows that a workload's pods need more disk than a limit. Its message is only a clause.
func diskBeyond(w *cluster.Workload, limit int64) (d draft, found bool) {
	const disk = corev1.ResourceEphemeralStorage
	if requested := w.Pod.Requests.Get(disk); requested > limit {
		return draft{at: requestOf(w, disk), message: "requests " + amountText(disk, requested)}, true
	}
	if limit == 0 {
		return draft{at: nameOf(w, ""), message: "writes its logs to disk"}, true
	}
	for i, volume := range w.Template.Spec.Volumes {
		if !isOnLocalDisk(volume) || volume.EmptyDir == nil || volume.EmptyDir.SizeLimit == nil {
			continue
		}
		if size := resources.ValueOf(disk, *volume.EmptyDir.SizeLimit); size > limit {
			return draft{
				severity: finding.Note,
				at:       inPod(w, source.Field{"volumes"}.Index(i).Key("emptyDir", "sizeLimit"), ""),
				message:  fmt.Sprintf("allows %s for volume %s", quantityText(disk, size), volume.Name),
			}, true
		}
	}
	return draft{}, false
}
