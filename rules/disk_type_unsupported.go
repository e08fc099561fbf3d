package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/source"
)

var diskTypeUnsupported = rule{
	id:             finding.DiskTypeUnsupported,
	summary:        "A machine family cannot attach the type of disk that a volume or a pool asks for.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		The scheduler does not know which disks a machine can attach. It places the pod, which then waits for its
		volume for ever. Google's fourth generation takes only Hyperdisk, older families take none, an Azure size
		without an s takes no premium disk, and Fargate takes no EBS volume.

		This is an error if no node that the pod may use can attach the disk, and a warning if some cannot, or if the
		class is one of the provider's that no file defines. A pool with such a boot disk cannot be created at all.`,
	example: example{inventory: `
apiVersion: schedlint/v1
kind: Inventory
pools: [{name: general, count: 3, zones: [a, b, c], machineType: n4-standard-4}]`, documents: documents{plain(`
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: pd.csi.storage.gke.io
volumeBindingMode: WaitForFirstConsumer
parameters: {type: pd-ssd} #-
parameters: {type: hyperdisk-balanced} #+`), app{pod: `
volumes:
  - name: scratch
    ephemeral:
      volumeClaimTemplate:
        spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 4Gi}}}`}}},
	check: checkDiskTypes,
}

func checkDiskTypes(p *pass) {
	for _, w := range p.Accepted() {
		if !p.HasInventory || !w.Simulated() {
			continue
		}
		for _, mount := range p.Storage.Mounts(w, w.Pod, w.Ordinal(0)) {
			if d, isFault := p.unsupportedDisk(w, mount); isFault {
				p.report(d)
				break
			}
		}
	}
}

func (p *pass) unsupportedDisk(w *cluster.Workload, mount storage.Mount) (d draft, isFault bool) {
	disk := mount.Disk(p.Provider)
	if disk.Type == "" {
		return d, false
	}
	nodes := p.analysis.Eligible(w)
	refusing := lists.Filter(nodes, func(node *cluster.Node) bool { return !node.CanAttach(disk.Type) })
	if len(refusing) == 0 {
		return d, false
	}

	d = draft{scenario: string(scenario.Applied), at: inObject(w.Object, mount.Field, "")}
	d.related = []fieldRef{inObject(mount.StorageClass, source.Field{"parameters"}, "the type of disk")}
	machine := refusing[0].Labels[corev1.LabelInstanceTypeStable]
	d.remedy = "use a class whose disks the machines take, or keep the pods off pool " + refusing[0].Pool.Name
	cause := fmt.Sprintf("claim %s is a disk of type %s, which %s cannot attach", mount.Ref.Name, disk.Type, machine)
	if refusing[0].Fargate() {
		cause = fmt.Sprintf("claim %s is an EBS volume, which Fargate cannot attach", mount.Ref.Name)
		d.remedy = "use EFS, or run the pods on a node group"
	}

	d.severity = errorIf(len(refusing) == len(nodes) && !disk.IsAssumed)
	switch {
	case len(refusing) < len(nodes):
		d.message = fmt.Sprintf("a pod of %s cannot start in pool %s: %s", w.Ref, refusing[0].Pool.Name, cause)
	case disk.IsAssumed:
		d.message = fmt.Sprintf("%s cannot start, if the class is the provider's own: %s", podsOf(w), cause)
	default:
		d.message = fmt.Sprintf("%s will not start: %s", podsOf(w), cause)
	}
	return d, true
}
