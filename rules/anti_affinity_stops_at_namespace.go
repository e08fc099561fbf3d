package rules

import (
	"fmt"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

var antiAffinityStopsAtNamespace = rule{
	id:         "anti-affinity-stops-at-namespace",
	summary:    "An anti-affinity term does not apply to matching pods in other namespaces.",
	severities: onlyNote,
	explanation: `
		Without 'namespaces' or 'namespaceSelector', a term applies only to its own namespace. Copies of one
		application in several namespaces can share a node and fail together. That is often fine, for example for
		staging and production.

		With an inventory, this is reported only if the pods do end up together.`,
	example: example{documents: documents{
		app{namespace: "tenant-a", pod: onePerNode + "\n        namespaceSelector: {} #+"},
		app{namespace: "tenant-b", pod: onePerNode + "\n        namespaceSelector: {} #+"},
	}},
	check: checkTermNamespaces,
}

func checkTermNamespaces(p *pass) {
	// The first copy of an application stands for the others.
	alreadyReported := map[*cluster.Workload]bool{}
	for _, w := range p.Accepted() {
		for _, term := range p.AvoidsItself(w, withinRevision) {
			namesNamespaces := len(term.Declared.Namespaces) > 0 || term.NamespaceSelector != nil
			if alreadyReported[w] || namesNamespaces {
				continue
			}
			unseen := matchesInOtherNamespaces(p, w, term)
			if len(unseen) == 0 {
				continue
			}
			for _, other := range unseen {
				alreadyReported[other] = true
			}
			p.report(unseenPodsDraft(w, term, unseen))
		}
	}
}

// matchesInOtherNamespaces lists the workloads that a term would match if it looked in every namespace. With an
// inventory, only those count whose pods were placed in a domain with this workload's.
func matchesInOtherNamespaces(p *pass, w *cluster.Workload, term *podspec.Term) []*cluster.Workload {
	everywhere := &selectors.Scope{Selector: term.Selector, NamespaceSelector: labels.Everything()}
	return lists.Filter(p.Matching(everywhere), func(other *cluster.Workload) bool {
		if other.Ref.Namespace == w.Ref.Namespace {
			return false
		}
		return !p.HasInventory || p.analysis.ShareDomain(w, other, term.Key())
	})
}

func unseenPodsDraft(w *cluster.Workload, term *podspec.Term, unseen []*cluster.Workload) draft {
	message := fmt.Sprintf("the anti-affinity of %s applies only to its own namespace, "+
		"so its pods can share a %s with %s and fail together",
		w.Ref, domainNoun(term.Key()), podsOf(unseen...))
	return draft{
		at:      inTerm(w, term, "labelSelector", "applies only to namespace "+w.Ref.Namespace),
		related: namesOf(unseen, "matches, but is in another namespace"),
		message: message,
		remedy:  "add a namespaceSelector to the term, if they should be kept apart",
	}
}
