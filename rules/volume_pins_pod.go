package rules

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

var volumePinsPod = rule{
	id:             "volume-pins-pod",
	summary:        "A volume's zone or node contradicts the pod's constraints, or strands it in an outage.",
	severities:     anySeverity,
	needsInventory: true,
	explanation: `
		A disk lives in one zone, and a local volume on one node. Once a claim is bound, its pod and every replacement must run
		there, whatever their node selection says, and if that place is lost they wait until it returns.

		In an outage this is a warning when no replica is left or a budget is broken, and otherwise a note.`,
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

func explainVolumeElsewhere(_ *pass, c *analysis.Cause) draft {
	mount := c.Mount
	d := draft{at: inObject(c.Workload.Object, mount.Field, "")}
	switch {
	case c.Volume != nil:
		d.related = []fieldRef{inObject(c.Volume.Object, source.Field{"spec", "nodeAffinity"}, "the volume's place")}
		d.message = fmt.Sprintf("claim %s is bound to a volume %s, where no node can take it",
			mount.Ref.Name, volumeLocation(c.Volume))
		d.remedy = "keep nodes that it may use where the volume is, or use storage that is replicated across zones"
	case mount.StorageClass != nil:
		topologies := inObject(mount.StorageClass, source.Field{"allowedTopologies"}, "where volumes can be made")
		d.related = []fieldRef{topologies}
		d.message = fmt.Sprintf("%s makes volumes only where no node can take it", mount.StorageClass.Ref)
		d.remedy = "widen allowedTopologies, or let the pods use nodes there"
	default:
		d.message = fmt.Sprintf("no free volume for claim %s is on a node that it may use", mount.Ref.Name)
		d.remedy = "add a PersistentVolume on such a node"
	}
	return d
}

func explainClaimInUse(_ *pass, c *analysis.Cause) draft {
	return draft{
		at:      inObject(c.Workload.Object, c.Mount.Field, ""),
		message: fmt.Sprintf("claim %s is ReadWriteOncePod, and another pod holds it", c.Mount.Ref.Name),
		remedy:  "use a StatefulSet, which gives each pod a claim of its own",
	}
}

// volumeLocation writes "in zone a", if the volume's node affinity is that simple.
func volumeLocation(volume *cluster.PersistentVolume) string {
	const somewhere = "in one place"
	affinity := volume.NodeAffinity
	if affinity == nil || len(affinity.NodeSelectorTerms) != 1 {
		return somewhere
	}
	requirements := affinity.NodeSelectorTerms[0].MatchExpressions
	if len(requirements) == 0 || requirements[0].Operator != corev1.NodeSelectorOpIn {
		return somewhere
	}
	return fmt.Sprintf("in %s %s", domainNoun(requirements[0].Key), strings.Join(requirements[0].Values, " or "))
}
