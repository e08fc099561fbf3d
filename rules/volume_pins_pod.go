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
	example: example{inventory: threeNodes, documents: documents(plain(`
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
        spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`})},
	word: wordOutage,
}

func explainVolume(w *cluster.Workload, d *analysis.Cause) draft {
	mount := d.Mount
	why := draft{
		at:     fieldRef{w.Object, mount.Field, ""},
		remedy: "keep nodes that it may use where the volume is, or use storage that is replicated across zones",
	}
	switch {
	case d.Reason == analysis.ClaimInUse:
		why.message = fmt.Sprintf("claim %s is ReadWriteOncePod, and another pod holds it", mount.Ref.Name)
		why.remedy = "use a StatefulSet, which gives each pod a claim of its own"
	case d.Volume != nil:
		why.message = fmt.Sprintf(
			"claim %s is bound to a volume %s, where no node can take it",
			mount.Ref.Name,
			volumePlace(d.Volume),
		)
		why.related = []fieldRef{{d.Volume.Object, source.Field{"spec", "nodeAffinity"}, "the volume's place"}}
	case mount.StorageClass != nil:
		why.message = fmt.Sprintf("%s makes volumes only where no node can take it", mount.StorageClass.Ref)
		why.related = []fieldRef{{mount.StorageClass, source.Field{"allowedTopologies"}, "where volumes can be made"}}
		why.remedy = "widen allowedTopologies, or let the pods use nodes there"
	default:
		why.message = fmt.Sprintf("no free volume for claim %s is on a node that it may use", mount.Ref.Name)
		why.remedy = "add a PersistentVolume on such a node"
	}
	return why
}

func volumePlace(volume *cluster.PersistentVolume) string {
	if reach := volume.NodeAffinity; reach != nil && len(reach.NodeSelectorTerms) == 1 &&
		len(reach.NodeSelectorTerms[0].MatchExpressions) > 0 {
		if demand := reach.NodeSelectorTerms[0].MatchExpressions[0]; demand.Operator == corev1.NodeSelectorOpIn {
			return fmt.Sprintf("in %s %s", domainNoun(demand.Key), strings.Join(demand.Values, " or "))
		}
	}
	return "in one place"
}
