package rules

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/sim/cluster"
)

var taintPolicy = rule{
	id:         "taint-policy",
	summary:    "A workload tolerates a taint that the config reserves for others.",
	severities: onlyError,
	explanation: `
		Any pod can tolerate any taint, so a taint alone reserves nothing. 'policy.taints' says which namespaces may
		tolerate a key, and which resource such a pod must request, so that expensive nodes run only the work that
		they are meant for.

		A toleration without a key counts too, except in a DaemonSet.`,
	example: example{
		config: `
version: 1
policy:
  taints:
    - {key: nvidia.com/gpu, namespaces: ["ml-*"], requiresResource: nvidia.com/gpu}`,
		documents: documents{app{namespace: "shop", pod: "tolerations: [{key: nvidia.com/gpu, operator: Exists}] #-"}},
	},
	check: checkTaintPolicy,
}

func checkTaintPolicy(p *pass) {
	for _, w := range p.Accepted() {
		for _, reserved := range p.options.Policy.Taints {
			checkReservedTaint(p, w, reserved)
		}
	}
}

func checkReservedTaint(p *pass, w *cluster.Workload, reserved policy.Taint) {
	i, mayTolerate := knownToleration(w, func(t corev1.Toleration) bool {
		coversEveryKey := t.Key == "" && w.Controller != cluster.DaemonSet
		return t.Key == reserved.Key || coversEveryKey
	})
	if !mayTolerate {
		return
	}
	doubt := ""
	if i < 0 {
		doubt = unknownToleration
	}

	d := draft{at: tolerationOf(w, i, "tolerates "+reserved.Key), remedy: "remove the toleration"}
	required := corev1.ResourceName(reserved.RequiresResource)
	lacksRequest := required != "" && w.Pod.Requests.Get(required) == 0
	switch {
	case !allowsNamespace(reserved.Namespaces, w.Ref.Namespace):
		d.message = fmt.Sprintf("%s tolerates the taint %s, which the policy reserves for %s",
			w.Ref, reserved.Key, namespacesText(reserved.Namespaces))
		p.reportUnless(doubt, d)
	case lacksRequest:
		d.message = fmt.Sprintf("%s tolerates the taint %s but does not request %s, which the policy requires",
			w.Ref, reserved.Key, required)
		d.remedy += ", or request " + reserved.RequiresResource
		for parent := range resourcesIn(&w.Template.Spec) {
			if mayHideRequest(w, parent, required) {
				doubt = unknownRequest
			}
		}
		p.reportUnless(doubt, d)
	}
}
