package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/survey"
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
	example: example{documents: documents(app{spec: "replicas: 3", pod: `
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: failure-domain.beta.kubernetes.io/zone #-
    topologyKey: topology.kubernetes.io/zone #+
    whenUnsatisfiable: ScheduleAnyway
    labelSelector: {matchLabels: {app: web}}`})},
	check: func(p *pass) {
		fatal := map[*cluster.Workload]string{}
		for _, s := range p.stranded(survey.KeyMissing) {
			fatal[s.w] = s.Diagnosis.Key
			p.strandAsDiagnosed(s)
		}
		present := map[string]bool{}
		for _, w := range p.Accepted() {
			for _, use := range topologyKeys(w) {
				if _, asked := present[use.label]; !asked {
					present[use.label] = p.HasLabel(use.label)
				}
				if !present[use.label] && fatal[w] != use.label {
					p.reportIdleKey(w, use)
				}
			}
		}
	},
}

// topologyKeys lists where a workload names keys, with the key as the label.
func topologyKeys(w *cluster.Workload) []spot {
	var uses []spot
	for _, spread := range w.Pod.Spreads {
		uses = append(uses, inSpread(w, spread, "topologyKey", spread.Key()))
	}
	for _, term := range w.Pod.Terms {
		uses = append(uses, keyOfTerm(w, term, term.Key()))
	}
	return slices.DeleteFunc(uses, func(use spot) bool { return use.label == "" })
}

func (p *pass) reportIdleKey(w *cluster.Workload, use spot) {
	key, meant := use.label, cluster.MeantKey(use.label)
	d := draft{severity: finding.Warning, at: spot{w.Object, use.field, ""}}
	switch _, deprecated := cluster.DeprecatedKeys[key]; {
	case p.HasInventory:
		d.message = fmt.Sprintf("no node has the label %s, so that constraint of %s has no effect", key, w.Ref)
	case deprecated:
		d.message = fmt.Sprintf("%s spreads by %s, a deprecated label that nodes may no longer have", w.Ref, key)
	case meant != "":
		d.message = fmt.Sprintf("%s spreads by %s, which is not a label that Kubernetes sets", w.Ref, key)
	default:
		return
	}
	d.remedy, d.proposals = correctKey(d.at, key)
	p.claim(w.Object, clustering)
	p.report(d)
}

func correctKey(at spot, key string) (string, []finding.Proposal) {
	if meant := cluster.MeantKey(key); meant != "" {
		return "use " + meant, propose("use "+meant, "", set(at.object, at.field, meant))
	}
	return "use a label that the nodes have, or give them this one", nil
}

func (p *pass) explainKey(w *cluster.Workload, d *survey.Diagnosis) cause {
	why := cause{because: fmt.Sprintf("no node that it may use has the label %s, which its hard constraint needs", d.Key)}
	if d.Spread != nil {
		why.at = inSpread(w, d.Spread, "topologyKey", "")
	} else {
		why.at = keyOfTerm(w, d.Term, "")
	}
	why.remedy, why.proposals = correctKey(why.at, d.Key)
	return why
}
