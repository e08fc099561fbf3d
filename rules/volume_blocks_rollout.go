package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/source"
)

var volumeBlocksRollout = rule{
	id:         "volume-blocks-rollout",
	summary:    "A Deployment surges while it holds a claim that only one node or pod can mount.",
	severities: errorOrWarning,
	explanation: `
		The scheduler does not enforce 'ReadWriteOnce'. If it puts the new pod on another node, the volume cannot attach there
		while the old pod has it, and the old pod waits for the new one. So the rollout works on some days and hangs on others.
		With 'ReadWriteOncePod' the new pod always stays Pending, so that is an error.

		A volume that is tied to one node, or a pod that is, is spared for 'ReadWriteOnce'.`,
	example: example{documents: documents(plain(`
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 10Gi}}`), app{spec: "strategy: {type: Recreate} #+", pod: "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"})},
	word: func(_ *pass, f *analysis.Fault) draft {
		w, mount := f.Workload, f.Cause().Mount
		consequence := "ReadWriteOnce, so the rollout hangs whenever the new pod lands on another node"
		if mount.Has(corev1.ReadWriteOncePod) {
			consequence = "ReadWriteOncePod, so the rollout hangs"
		}
		return draft{
			at:        fieldRef{w.Object, mount.Field, ""},
			proposals: withoutSurge(w),
			related: []fieldRef{
				{mount.Object, source.Field{"spec", "accessModes"}, "cannot be shared"},
				surgeSpot(w),
			},
			message: fmt.Sprintf(
				"a rollout of %s starts the new pod while the old one holds claim %s, which is %s",
				w.Ref,
				mount.Ref.Name,
				consequence,
			),
			remedy: "use strategy: {type: Recreate}, or a StatefulSet",
		}
	},
}
