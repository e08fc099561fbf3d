package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/source"
)

var volumeBlocksRollout = rule{
	id:         "volume-blocks-rollout",
	summary:    "A Deployment surges while it uses a claim that only one node or pod can mount.",
	severities: errorOrWarning,
	explanation: `
		The scheduler does not enforce 'ReadWriteOnce'. If it puts the new pod on another node, the volume cannot be
		attached there while the old pod uses it, and the old pod is not removed until the new one is Ready. So the
		rollout sometimes works and sometimes hangs. With 'ReadWriteOncePod' the new pod always stays Pending, so that
		is an error.

		'ReadWriteOnce' is not reported if the volume or the pod is tied to one node.

		The 'Recreate' strategy works too, but server-side apply refuses the switch on a running Deployment, because
		the 'rollingUpdate' that the API server filled in stays. With several replicas, 'maxSurge: 0' does not help:
		the other old pods still hold the volume.`,
	example: example{documents: documents{plain(`
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 10Gi}}`), app{
		spec: "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}} #+",
		pod:  "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]",
	}}},
	otherReasons: []analysis.Reason{analysis.SurgeNeedsVolume},
	word:         wordSurgeOnVolume,
}

func wordSurgeOnVolume(_ *pass, f *analysis.Fault) draft {
	w := f.Workload
	mount := f.Cause().Mount
	outcome := "ReadWriteOnce, so the rollout hangs whenever the new pod is scheduled on another node"
	if mount.Has(corev1.ReadWriteOncePod) {
		outcome = "ReadWriteOncePod, so the rollout hangs"
	}
	message := fmt.Sprintf("a rollout of %s starts the new pod while the old one still mounts claim %s, which is %s",
		w.Ref, mount.Ref.Name, outcome)
	accessModes := inObject(mount.Object, source.Field{"spec", "accessModes"}, "cannot be shared")
	d := draft{
		at:      inObject(w.Object, mount.Field, ""),
		related: []fieldRef{accessModes, rolloutLimitsOf(w)},
		message: message,
		remedy:  "use a StatefulSet, which gives each pod its own claim, or a ReadWriteMany claim",
	}
	// With more replicas, the other old pods would still hold the volume.
	if w.Replicas == 1 && !w.Strategy.KeepsStable {
		d.remedy = noSurgeAdvice(w) + "; or use a ReadWriteMany claim"
		d.proposals = proposeNoSurge(w)
	}
	return d
}
