package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/text"
)

var rolloutDeadlock = rule{
	id:         "rollout-deadlock",
	summary:    "A rollout's new pod cannot start, and no old pod may leave.",
	severities: anySeverity,
	explanation: `
		By default 'maxUnavailable' is 25% rounded down, which is 0 for up to three replicas. The rollout must then start one
		pod more before any old one goes. If anti-affinity, a host port, a GPU, a spread constraint, a quota or plain lack of
		room leaves no place for it, the rollout hangs, although the first deployment went well. A DaemonSet that surges needs
		two of its pods on one node. Budgets play no part in a rollout.

		With '--base', the real step is played too, in which the old pods keep their own size, ports and anti-affinity.

		Without an inventory, the rule says how many nodes the rollout takes, as a note, or as a warning if it takes more than
		three zones.`,
	example: example{inventory: threeNodes, documents: documents(app{pod: onePerNode, spec: `
replicas: 3
strategy: #+
  rollingUpdate: {maxSurge: 0, maxUnavailable: 1} #+`})},
	word: func(p *pass, f *analysis.Fault) draft {
		w, c := f.Workload, f.Cause()
		if c.Reason == analysis.SurgesBeyond {
			obstacle, at := exclusionText(w, c)
			need := text.Count(w.Replicas+1, domainNoun(c.Key))
			return draft{
				at:        surgeSpot(w),
				related:   []fieldRef{at},
				proposals: withoutSurge(w),
				message: fmt.Sprintf(
					"%s needs %s to roll out: %s, and none of its %s may leave before a new one runs",
					w.Ref,
					need,
					obstacle,
					text.Count(w.Replicas, "pod"),
				),
				remedy: fmt.Sprintf("make sure that %s can take it, or %s", need, noSurgeRemedy),
			}
		}
		d, verb := p.explainStall(w, c), "hangs"
		if f.Proved {
			verb = "will hang"
		}
		if c.Term != nil && c.TermOwner == w && w.Set != nil && w.Set.AvoidsStable != nil &&
			w.Fields.Implies(c.Term.Item()) {
			d = draft{
				message: "a new pod stays Pending, as the strategy's antiAffinity keeps it off each node that has a stable pod",
				remedy:  "make that antiAffinity preferred, or add a node",
				related: []fieldRef{inPod(w, c.Term.Item(), "required")},
			}
		} else if w.Before != nil && c.Reason == analysis.OwnAntiAffinity &&
			p.Exclusion(w, true) == nil {
			d = draft{
				message: fmt.Sprintf(
					"a new pod stays Pending, as the old pods' anti-affinity keeps it out of each %s that has one of them",
					domainNoun(c.Term.Key()),
				),
				remedy: fmt.Sprintf(
					"add a %s until the old pods are gone, or use the strategy Recreate this once",
					domainNoun(c.Term.Key()),
				),
			}
		}
		d.at = surgeSpot(w)
		d.related = slices.DeleteFunc(
			d.related,
			func(s fieldRef) bool { return s.object == w.Object && slices.Equal(s.field, d.at.field) },
		)
		d.message = fmt.Sprintf("rollout of %s %s: %s", w.Ref, verb, d.message)
		if f.Event.Kind == scenario.Change {
			d.message = "this change's " + d.message
		} else {
			d.message = "a " + d.message
		}
		if w.Strategy.KeepsStable {
			d.message += "; the stable pods all stay until the new ones are whole, which takes room for twice the replicas"
		} else if w.MustSurge() {
			d.message += "; no old pod may leave first"
			d.remedy = strings.TrimSuffix(noSurgeRemedy+"; or "+d.remedy, "; or ")
			d.proposals = append(withoutSurge(w), d.proposals...)
		}
		return d
	},
}

func exclusionText(w *cluster.Workload, e *analysis.Cause) (string, fieldRef) {
	if e.Port != nil {
		return fmt.Sprintf(
				"only one pod on a node can hold host port %s",
				e.Port,
			), inPod(
				w,
				e.Port.Field,
				"held by the old pod",
			)
	}
	noun := domainNoun(e.Key)
	return "its anti-affinity allows one pod in each " + noun, keyOfTerm(w, e.Term, "counts old and new pods alike")
}

// explainStall gives the clause with the cause, and the way to remove that cause.
func (p *pass) explainStall(w *cluster.Workload, c *analysis.Cause) draft {
	switch c.Reason {
	case analysis.Unknown:
		return draft{
			message: "a pod never becomes ready",
			remedy:  "see how it ends with `schedlint simulate --scenario rollout`",
		}
	case analysis.OverQuota:
		return draft{message: "the new pod is refused, as " + c.Clause, remedy: "raise the quota by one pod",
			related: []fieldRef{{c.Quota.Object, c.Quota.Field(), "no room for one pod more"}}}
	case analysis.SurgesOnNode:
		obstacle, at := exclusionText(w, c)
		return draft{message: "the new pod must start on the old one's node, but " + obstacle, related: []fieldRef{at}}
	}
	d := p.explain(c)
	d.message = "a new pod stays Pending, as " + d.message
	d.related = append([]fieldRef{d.at}, d.related...)
	if exclusion := p.Exclusion(w, true); exclusion != nil && w.Controller == cluster.DaemonSet && w.MustSurge() {
		// No node helps a DaemonSet whose pods exclude each other.
		d.remedy = ""
	} else if exclusion != nil && len(c.Others) == 0 && (c.Reason == analysis.OwnAntiAffinity || c.Reason == analysis.PortTaken) {
		d.remedy = "add a " + domainNoun(exclusion.Key())
	}
	return d
}

const noSurgeRemedy = "set maxSurge: 0 and maxUnavailable: 1"

// surgeSpot is the strategy where it is written, and else the replica count
// from which the default is worked out.
func surgeSpot(w *cluster.Workload) fieldRef {
	surge, unavailable := w.RollingLimits(w.Replicas)
	switch {
	case w.Controller == cluster.DaemonSet:
		return strategyOf(w, "")
	case w.Strategy.KeepsStable:
		return fieldRef{w.Object, w.Fields.Strategy, "keeps every stable pod"}
	case w.Controller != cluster.Deployment || w.Strategy.Kind != cluster.Rolling:
		return replicasOf(w)
	case w.Strategy.Declared:
		return strategyOf(w, fmt.Sprintf("%d extra and %d unavailable", surge, unavailable))
	}
	at := replicasOf(w)
	at.label += fmt.Sprintf(": the default strategy allows %d extra and %d unavailable", surge, unavailable)
	return at
}

func withoutSurge(w *cluster.Workload) []finding.Proposal {
	if len(w.Fields.Rolling) == 0 {
		return nil
	}
	tradeoff := ""
	switch {
	case w.Replicas == 1 && w.Controller != cluster.DaemonSet:
		tradeoff = "the only pod is down during each rollout"
	case strings.TrimSuffix(w.Strategy.MaxUnavailable.String(), "%") == "0":
		tradeoff = "one pod is down at a time during a rollout"
	}
	return propose(
		noSurgeRemedy,
		tradeoff,
		set(w.Object, w.Fields.Rolling.Key("maxSurge"), "0"),
		set(w.Object, w.Fields.Rolling.Key("maxUnavailable"), "1"),
	)
}
