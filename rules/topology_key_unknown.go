package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
)

var topologyKeyUnknown = rule{
	id:         "topology-key-unknown",
	summary:    "No node has a topology key, or it is a misspelt or deprecated form of a well-known one.",
	severities: errorOrWarning,
	explanation: `
		A hard spread constraint or required affinity on a key that no node has leaves every pod Pending. Anti-affinity and
		preferences on such a key fail the other way: they do nothing, and the pods can all land together.

		Without an inventory, the rule knows near misses of the hostname, zone and region labels, and the 'failure-domain.beta'
		labels, which nodes no longer need to carry.`,
	example: example{documents: documents{app{spec: "replicas: 3", pod: `
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: failure-domain.beta.kubernetes.io/zone #-
    topologyKey: topology.kubernetes.io/zone #+
    whenUnsatisfiable: ScheduleAnyway
    labelSelector: {matchLabels: {app: web}}`}}},
	explains:     explainers{analysis.KeyMissing: explainMissingKey},
	otherReasons: []analysis.Reason{analysis.IdleKey},
	word:         wordTopologyKey,
}

func wordTopologyKey(p *pass, f *analysis.Fault) draft {
	if f.Effect == analysis.Pending {
		return wordPending(p, f)
	}
	w := f.Workload
	key := f.Cause().Key
	d := topologyKeyDraft(f.Cause())
	switch {
	case p.HasInventory:
		d.message = fmt.Sprintf("no node has the label %s, so that constraint of %s has no effect", key, w.Ref)
	case cluster.DeprecatedKeys[key] != "":
		d.message = fmt.Sprintf("%s spreads by %s, a deprecated label that nodes may no longer have", w.Ref, key)
	default:
		d.message = fmt.Sprintf("%s spreads by %s, which is not a label that Kubernetes sets", w.Ref, key)
	}
	return d
}

func explainMissingKey(_ *pass, c *analysis.Cause) draft {
	d := topologyKeyDraft(c)
	if c.Workload.Controller == cluster.DaemonSet {
		d.message = fmt.Sprintf("their nodes lack the label %s, which its hard constraint needs", c.Key)
	} else {
		d.message = fmt.Sprintf("no node that it may use has the label %s, which its hard constraint needs", c.Key)
	}
	return d
}

// topologyKeyDraft has everything but the message.
func topologyKeyDraft(c *analysis.Cause) draft {
	w := c.Workload
	d := draft{remedy: "use a label that the nodes have, or give them this one"}
	if c.Spread != nil {
		d.at = inSpread(w, c.Spread, "topologyKey", "")
	} else {
		d.at = inTerm(w, c.Term, "topologyKey", "")
	}
	if intended := cluster.MeantKey(c.Key); intended != "" {
		d.remedy = "use " + intended
		d.proposals = propose(d.remedy, "", set(w.Object, d.at.field, intended))
	}
	return d
}
