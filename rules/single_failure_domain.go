package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/analysis"
)

var singleFailureDomain = rule{
	id:         "single-failure-domain",
	summary:    "All replicas land on one node or in one zone, or nothing keeps them apart.",
	severities: warningOrNote,
	explanation: `
		The scheduler spreads replicas a little by default, but that is one score among seven, and an emptier or preferred node
		outweighs it. Declaring any spread constraint switches the default off, and keeping pods apart by node says nothing
		about zones.

		It is a warning when the simulation puts all replicas in one place although two or more could take them, and a note
		for several replicas with neither anti-affinity nor a spread constraint.`,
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
	constraint := "topologySpreadConstraint on " + f.Cause().Key
	d := draft{at: replicasOf(f.Workload), message: unspreadText(f), remedy: "add a " + constraint}
	if f.Workload.Live {
		d.remedy = "nothing moves a running pod: restart the workload, and keep its pods apart with a " + constraint
	}
	return d
}

func unspreadText(f *analysis.Fault) string {
	const risk = ", so one failure takes the workload down"
	w := f.Workload
	domain := f.Event.Kind.Scope() + " " + f.Event.Target
	switch {
	case w.Live && f.Size < f.Desired:
		return fmt.Sprintf("%d of the %d replicas of %s share %s, although other nodes have none",
			f.Size, f.Desired, w.Ref, domain)
	case w.Live:
		return fmt.Sprintf("the %d replicas of %s all run in %s, although others are open to them"+risk,
			f.Size, w.Ref, domain)
	case f.Cause().Reason == analysis.OneDomain:
		return fmt.Sprintf("the %d replicas of %s all land in %s, although others could take them"+risk,
			f.Size, w.Ref, domain)
	}
	return fmt.Sprintf("only the scheduler's default preference keeps the %d replicas of %s apart", w.Replicas, w.Ref)
}
