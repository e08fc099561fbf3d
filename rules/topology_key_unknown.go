package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
)

var topologyKeyUnknown = rule{
	id:         "topology-key-unknown",
	summary:    "No node has a topology key, or it is a misspelt or deprecated form of a well-known one.",
	severities: errorOrWarning,
	explanation: `
		A hard spread constraint or required affinity on a key that no node has leaves every pod Pending.
		Anti-affinity and preferences on such a key fail the other way: they have no effect, and the pods can all end
		up together.

		Without an inventory, the rule recognizes misspellings of the hostname, zone and region labels, and the
		deprecated 'failure-domain.beta' labels, which nodes may no longer have.`,
	example: example{documents: documents{app{spec: "replicas: 3", pod: `
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: failure-domain.beta.kubernetes.io/zone #-
    topologyKey: topology.kubernetes.io/zone #+
    whenUnsatisfiable: ScheduleAnyway
    labelSelector: {matchLabels: {app: web}}`}}},
	explains:     explainers{analysis.TopologyKeyMissing: explainMissingKey},
	otherReasons: []analysis.Reason{analysis.UnknownTopologyKey},
	word:         wordTopologyKey,
}

func wordTopologyKey(p *pass, f *analysis.Fault) draft {
	if f.Effect == analysis.Pending {
		return wordPending(p, f)
	}
	w := f.Workload
	key := f.Cause().Key
	d := topologyKeyDraft(p, f.Cause())
	switch {
	case p.HasInventory:
		d.message = fmt.Sprintf("%s uses the topology key %s, which no node has, so it has no effect", w.Ref, key)
	case selectors.DeprecatedKeys[key] != "":
		d.message = fmt.Sprintf("%s uses the topology key %s, a deprecated label that nodes may no longer have",
			w.Ref, key)
	default:
		d.message = fmt.Sprintf("%s uses the topology key %s, which Kubernetes does not set", w.Ref, key)
	}
	return d
}

func explainMissingKey(p *pass, c pendingCause) draft {
	d := topologyKeyDraft(p, c.Cause)
	isDaemonSet := c.Workload.Controller == cluster.DaemonSet
	nodes := "no eligible node has"
	switch {
	case isDaemonSet && c.isOnePod:
		nodes = "its node lacks"
	case isDaemonSet:
		nodes = "their nodes lack"
	}
	d.message = fmt.Sprintf("%s the label %s, which is the topology key of a hard constraint", nodes, c.Key)
	return d
}

// topologyKeyDraft has everything but the message.
func topologyKeyDraft(p *pass, c *analysis.Cause) draft {
	w := c.Workload
	d := draft{remedy: "use a label that the nodes have, or add this label to them"}
	if c.Spread != nil {
		d.at = inSpread(w, c.Spread, "topologyKey", "")
	} else {
		d.at = inTerm(w, c.Term, "topologyKey", "")
	}
	intended := selectors.MeantKey(c.Key)
	// The API server refuses two constraints with the same key and the same whenUnsatisfiable.
	isTwin := func(s *podspec.Spread) bool { return s.Key() == intended && s.Hard() == c.Spread.Hard() }
	switch {
	case intended == "":
	case c.Spread != nil && slices.ContainsFunc(w.Pod.Spreads, isTwin):
		d.remedy = "remove this constraint, since there is one on " + intended + " already"
	case p.HasInventory && !p.HasLabel(intended):
		d.remedy = "use " + intended + ", and add that label to the nodes, which lack it too"
	default:
		d.remedy = "use " + intended
		d.proposals = propose(d.remedy, "", set(w.Object, d.at.field, intended))
	}
	return d
}
