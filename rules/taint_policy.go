package rules

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

var taintPolicy = rule{
	id:         "taint-policy",
	summary:    "A workload tolerates a taint that the config keeps for others.",
	severities: onlyError,
	explanation: `
		Any pod may tolerate any taint, so a taint alone reserves nothing. 'policy.taints' says which namespaces may tolerate a
		key, and which resource such a pod must request, so that costly nodes go to the work they were bought for.

		A toleration without a key counts too, except in a DaemonSet.`,
	example: example{
		config:    "version: 1\npolicy:\n  taints:\n    - {key: nvidia.com/gpu, namespaces: [\"ml-*\"], requiresResource: nvidia.com/gpu}",
		documents: documents(app{namespace: "shop", pod: "tolerations: [{key: nvidia.com/gpu, operator: Exists}] #-"}),
	},
	check: func(p *pass) {
		for _, w := range p.Accepted() {
			for _, kept := range p.options.Policy.Taints {
				i := slices.IndexFunc(w.Template.Spec.Tolerations, func(t corev1.Toleration) bool {
					return t.Key == kept.Key || t.Key == "" && w.Controller != cluster.DaemonSet
				})
				if i < 0 || w.Undecided(w.InPod("tolerations")) {
					continue
				}
				d := draft{
					at:     inPod(w, source.Field{"tolerations"}.Index(i), "tolerates "+kept.Key),
					remedy: "remove the toleration",
				}
				switch needed := corev1.ResourceName(kept.RequiresResource); {
				case !allows(kept.Namespaces, w.Ref.Namespace):
					d.message = fmt.Sprintf(
						"%s tolerates the taint %s, which the policy keeps for the namespaces %s",
						w.Ref,
						kept.Key,
						strings.Join(kept.Namespaces, ", "),
					)
				case needed != "" && w.Pod.Requests.Get(needed) == 0 && len(w.Unchecked) == 0:
					d.message = fmt.Sprintf(
						"%s tolerates the taint %s without requesting %s, as the policy demands",
						w.Ref,
						kept.Key,
						needed,
					)
					d.remedy += ", or request " + kept.RequiresResource
				default:
					continue
				}
				p.report(d)
			}
		}
	},
}
