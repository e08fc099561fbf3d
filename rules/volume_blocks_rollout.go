package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/proof"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/source"
)

var volumeBlocksRollout = rule{
	id:         "volume-blocks-rollout",
	summary:    "A Deployment surges while it holds a claim that only one node or pod can mount.",
	severities: onlyWarning,
	explanation: `
		The scheduler does not enforce 'ReadWriteOnce'. If it puts the new pod on another node, the volume cannot attach there
		while the old pod has it, and the old pod waits for the new one. So the rollout works on some days and hangs on others.
		With 'ReadWriteOncePod' the new pod always stays Pending.

		A volume that is tied to one node, or a pod that is, is spared for 'ReadWriteOnce'.`,
	example: example{documents: documents(plain(`
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 10Gi}}`), app{spec: "strategy: {type: Recreate} #+", pod: "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"})},
	check: func(p *pass) {
		for _, w := range p.Accepted() {
			if w.Controller != cluster.Deployment || !w.Simulated() || !proof.MustSurge(w) {
				continue
			}
			for _, mount := range p.Storage.Mounts(w, w.Pod, 0) {
				if consequence := blocksSurge(w, mount); consequence != "" {
					if mount.Has(corev1.ReadWriteOncePod) {
						p.claim(w.Object, rollout)
					}
					p.report(draft{at: spot{w.Object, mount.Field, ""}, scenario: string(scenario.Rollout),
						related:   []spot{{mount.Object, source.Field{"spec", "accessModes"}, "cannot be shared"}, surgeSpot(w)},
						message:   fmt.Sprintf("a rollout of %s starts the new pod while the old one holds claim %s, %s", w.Ref, mount.Ref.Name, consequence),
						remedy:    "use strategy: {type: Recreate}, or a StatefulSet",
						proposals: withoutSurge(w)})
					break
				}
			}
		}
	},
}

func blocksSurge(w *cluster.Workload, mount cluster.Mount) string {
	_, pinned := w.Pod.Spec.NodeSelector[corev1.LabelHostname]
	besideOld := slices.ContainsFunc(w.Pod.Terms, func(t *cluster.Term) bool { return t.Required && !t.Anti && t.Key() == corev1.LabelHostname })
	local := mount.PinKey == corev1.LabelHostname || mount.Volume != nil && (mount.Volume.Spec.Local != nil || mount.Volume.Spec.HostPath != nil || mount.Volume.Spec.NFS != nil)
	switch {
	case mount.Own || mount.Shareable():
	case mount.Has(corev1.ReadWriteOncePod):
		return "which is ReadWriteOncePod, so the rollout hangs"
	case mount.Has(corev1.ReadWriteOnce) && !pinned && !besideOld && !local && w.Pod.Spec.NodeName == "":
		return "which is ReadWriteOnce, so the rollout hangs whenever the new pod lands on another node"
	}
	return ""
}
