package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/cluster"

	"github.com/schedlint/schedlint/internal/sim/analysis"
)

var singleFailureDomain = rule{
	id:         "single-failure-domain",
	summary:    "All replicas are scheduled on one node or in one zone, or nothing keeps them apart.",
	severities: warningOrNote,
	explanation: `
		By default the scheduler tries to spread replicas, but that is one score among seven, and an emptier or
		preferred node outweighs it. Declaring any spread constraint turns the default off, and spreading across nodes
		does not spread across zones.

		This is a warning if the simulation puts all replicas on one node or in one zone although others could take
		them. It is a note for several replicas with neither anti-affinity nor a spread constraint.`,
	example: example{documents: documents{app{spec: "replicas: 3", pod: `
topologySpreadConstraints: #+
  - maxSkew: 1 #+
    topologyKey: topology.kubernetes.io/zone #+
    whenUnsatisfiable: ScheduleAnyway #+
    labelSelector: {matchLabels: {app: web}} #+`}}},
	otherReasons: []analysis.Reason{analysis.OneDomain, analysis.Unconstrained},
	word:         wordUnspread,
}

func wordUnspread(_ *pass, f *analysis.Fault) draft {
	w := f.Workload
	d := draft{at: replicasOf(w), message: unspreadText(f), remedy: spreadRemedy(w, f.Cause().Key)}
	if w.Live {
		d.remedy = "running pods are never rebalanced: " + liveSpreadRemedy(w, f.Cause().Key)
	}
	return d
}

func spreadRemedy(w *cluster.Workload, key string) string {
	spread := spreadOver(w, key)
	if spread == nil {
		return "add a topologySpreadConstraint on " + key
	}

	makeRoom := "make room for it in another " + domainNoun(key)
	if tighter := tighterSpread(spread); tighter != "" {
		return makeRoom + ", or " + tighter + ", which leaves a pod Pending when there is none"
	}
	return "let its spread constraint on " + key + " select only its own pods, and " + makeRoom
}

func liveSpreadRemedy(w *cluster.Workload, key string) string {
	if spreadsOver(w, key) {
		noun := domainNoun(key)
		return "restart the workload while another " + noun + " has room, so that its spread constraint applies"
	}
	return "restart the workload, and spread its pods with a topologySpreadConstraint on " + key
}

func unspreadText(f *analysis.Fault) string {
	const risk = ", so one failure takes the workload down"
	w := f.Workload
	place := "in zone " + f.Event.Target
	if f.Event.Kind.Scope() == "node" {
		place = "on node " + f.Event.Target
	}
	switch {
	case w.Live && f.Size < f.Desired:
		return fmt.Sprintf("%d of the %d replicas of %s run %s, although other nodes have none",
			f.Size, f.Desired, w.Ref, place)
	case w.Live:
		return fmt.Sprintf("the %d replicas of %s all run %s, although others could take them"+risk,
			f.Size, w.Ref, place)
	case f.Cause().OthersAreFull:
		return fmt.Sprintf("the %d replicas of %s are all scheduled %s, because other pods fill the rest"+risk,
			f.Size, w.Ref, place)
	case f.Cause().Reason == analysis.OneDomain:
		return fmt.Sprintf("the %d replicas of %s are all scheduled %s, although others could take them"+risk,
			f.Size, w.Ref, place)
	}
	return fmt.Sprintf("only the scheduler's default spreading keeps the %d replicas of %s apart", w.Replicas, w.Ref)
}
