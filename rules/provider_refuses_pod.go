package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/cluster/admission"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

var providerRefusesPod = rule{
	id:         "provider-refuses-pod",
	summary:    "GKE Autopilot or Fargate does not run a pod of this kind.",
	severities: errorOrWarning,
	explanation: `
		Fargate has no host network, host ports, privileged containers or GPUs, and runs only the pods that a profile
		selects. Any other pod stays Pending, unless no profile selects it and the cluster has other nodes.

		Autopilot refuses a pod that selects a node pool. In its default compute class it also refuses more than 30 CPUs,
		110Gi of memory or 10Gi of ephemeral storage, a GPU without an accelerator selector, and pod anti-affinity below
		500m of CPU. Those are warnings, as is a privileged container, since a cluster's settings can allow them.
		In any GKE cluster, the compute class 'autopilot' of a pod or its namespace brings those limits for certain.`,
	example: example{inventory: `
apiVersion: schedlint/v1
kind: Inventory
provider: eks
fargateProfiles: [{namespace: "*"}]`, documents: documents{app{pod: `
hostNetwork: true #-
hostNetwork: false #+`}}},
	check: checkProviderLimits,
}

func checkProviderLimits(p *pass) {
	for w, refusal := range p.refusals(admission.NotOnFargate) {
		p.report(draft{
			scenario: string(scenario.Applied),
			at:       inObject(w.Object, refusal.Field, ""),
			message:  fmt.Sprintf("%s will stay Pending: %s", podsOf(w), refusal.Reason),
			remedy:   refusal.Remedy,
		})
	}
	for w, refusal := range p.refusals(admission.Autopilot) {
		message := fmt.Sprintf("Autopilot will refuse %s: %s", podsOf(w), refusal.Reason)
		if refusal.Doubtful {
			message = fmt.Sprintf("Autopilot refuses %s, %s: %s", podsOf(w), refusal.Unless, refusal.Reason)
		}
		p.report(draft{
			severity: errorIf(!refusal.Doubtful),
			scenario: admissionScenario,
			at:       inObject(w.Object, refusal.Field, ""),
			message:  message,
			remedy:   refusal.Remedy,
		})
	}
}
