package rules

import (
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/cluster"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
	"github.com/schedlint/schedlint/internal/source"
)

var volumePinsPod = rule{
	id:             "volume-pins-pod",
	summary:        "A volume's zone or node conflicts with the pod's constraints, or strands the pod in an outage.",
	severities:     anySeverity,
	needsInventory: true,
	explanation: `
		A disk is in one zone, and a local volume is on one node. Once a claim is bound, its pod and every replacement
		must run there, whatever nodes they select. If that zone or node is lost, they stay Pending until it returns.

		In an outage, this is a warning if no replica is left or a budget is broken, and otherwise a note.`,
	example: example{inventory: threeNodes, documents: documents{plain(`
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: disk.example.com
volumeBindingMode: WaitForFirstConsumer
allowedTopologies:
  - matchLabelExpressions:
      - {key: topology.kubernetes.io/zone, values: [d]} #-
      - {key: topology.kubernetes.io/zone, values: [a, b, c]} #+`), app{pod: `
volumes:
  - name: scratch
    ephemeral:
      volumeClaimTemplate:
        spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`}}},
	explains: explainers{
		analysis.VolumeElsewhere: explainVolumeElsewhere,
		analysis.ClaimInUse:      explainClaimInUse,
	},
	word: wordOutage,
}

func explainVolumeElsewhere(_ *pass, c pendingCause) draft {
	mount := c.Mount
	d := draft{at: inObject(c.Workload.Object, mount.Field, "")}
	switch {
	case c.Volume != nil:
		d.related = []fieldRef{inObject(c.Volume.Object, source.Field{"spec", "nodeAffinity"}, "where the volume is")}
		d.message = fmt.Sprintf("claim %s is bound to a volume %s, where no node can run the pod",
			mount.Ref.Name, volumeLocation(c.Volume))
		d.remedy = "keep eligible nodes where the volume is, or use storage that is replicated across zones"
		if len(mount.InAnyOrder) > 1 {
			d.message += "; which volume it gets depends on the order in which the claims are created"
			d.remedy = "set volumeName on the claim, or use a class with volumeBindingMode: WaitForFirstConsumer"
		}
	case mount.Capacity != nil && (mount.AllowedTopologies == nil || mount.Capacity.Largest < mount.Bytes):
		size := func(bytes int64) string { return resources.Format(corev1.ResourceStorage, bytes) }
		d.message = fmt.Sprintf("claim %s asks for %s, and %s has that much on no eligible node",
			mount.Ref.Name, size(mount.Bytes), mount.StorageClass.Ref)
		d.message += "; the most that it has anywhere is " + size(mount.Capacity.Largest)
		d.remedy = "ask for less, or add storage to those nodes"
	case mount.StorageClass != nil:
		topologies := inObject(mount.StorageClass, source.Field{"allowedTopologies"}, "where volumes can be created")
		d.related = []fieldRef{topologies}
		d.message = fmt.Sprintf("%s provisions volumes only where no node can run the pod", mount.StorageClass.Ref)
		d.remedy = "widen allowedTopologies, or let the pods use nodes there"
	default:
		d.message = fmt.Sprintf("no eligible node has an available volume for claim %s", mount.Ref.Name)
		d.remedy = "add a PersistentVolume on such a node"
	}
	return d
}

func explainClaimInUse(_ *pass, c pendingCause) draft {
	w := c.Workload
	d := draft{
		at:      inObject(w.Object, c.Mount.Field, ""),
		message: fmt.Sprintf("claim %s is ReadWriteOncePod, and another pod is using it", c.Mount.Ref.Name),
		remedy:  "use a StatefulSet, which gives each pod its own claim",
	}
	switch {
	case w.Replicas == 1:
		d.remedy = "give it a claim of its own"
	case w.Controller == cluster.StatefulSet:
		d.remedy = "use volumeClaimTemplates, which give each pod its own claim"
	}
	return d
}

// volumeLocation writes "in zone a", if the volume's node affinity is that simple.
func volumeLocation(volume *storage.PersistentVolume) string {
	const somewhere = "in a fixed location"
	affinity := volume.NodeAffinity
	if affinity == nil || len(affinity.NodeSelectorTerms) != 1 {
		return somewhere
	}
	requirements := affinity.NodeSelectorTerms[0].MatchExpressions
	if len(requirements) == 0 || requirements[0].Operator != corev1.NodeSelectorOpIn {
		return somewhere
	}
	noun := domainNoun(requirements[0].Key)
	names := strings.Join(requirements[0].Values, " or ")
	if noun == "node" {
		return "on node " + names
	}
	return "in " + noun + " " + names
}
