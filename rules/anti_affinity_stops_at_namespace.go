package rules

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/sim/cluster"
)

var antiAffinityStopsAtNamespace = rule{
	id:         "anti-affinity-stops-at-namespace",
	summary:    "An anti-affinity term does not see like pods in another namespace.",
	severities: onlyNote,
	explanation: `
		Without 'namespaces' or 'namespaceSelector', a term looks only at its own namespace. Copies of one application in
		several namespaces can share a node and fail together. That is often fine, as for staging beside production.

		With an inventory, the rule speaks only where the pods do end up together.`,
	example: example{documents: documents(
		app{namespace: "tenant-a", pod: onePerNode + "\n        namespaceSelector: {} #+"},
		app{namespace: "tenant-b", pod: onePerNode + "\n        namespaceSelector: {} #+"})},
	check: func(p *pass) {
		told := map[*cluster.Workload]bool{}
		for _, w := range p.Accepted() {
			for _, term := range p.AvoidsItself(w, false) {
				if told[w] || len(term.Declared.Namespaces) > 0 || term.NamespaceSelector != nil {
					continue
				}
				unseen := slices.DeleteFunc(
					p.Matching(&cluster.Scope{Selector: term.Selector, NamespaceSelector: labels.Everything()}),
					func(other *cluster.Workload) bool {
						return other.Ref.Namespace == w.Ref.Namespace ||
							p.HasInventory && !p.analysis.ShareDomain(w, other, term.Key())
					},
				)
				for _, other := range unseen {
					told[other] = true
				}
				if len(unseen) > 0 {
					p.report(
						draft{
							at: inPod(
								w,
								term.Field().Key("labelSelector"),
								"looks only in namespace "+w.Ref.Namespace,
							),
							related: allNamed(unseen, "matches, but is not seen"),
							message: fmt.Sprintf(
								"the anti-affinity of %s stops at its namespace, so its pods can share a %s with those of %s and fail together",
								w.Ref,
								domainNoun(term.Key()),
								refs(unseen),
							),
							remedy: "add a namespaceSelector to the term, if they should be kept apart",
						},
					)
				}
			}
		}
	},
}
