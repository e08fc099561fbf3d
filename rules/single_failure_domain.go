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
	example: example{documents: documents(app{spec: "replicas: 3", pod: `
topologySpreadConstraints: #+
  - maxSkew: 1 #+
    topologyKey: topology.kubernetes.io/zone #+
    whenUnsatisfiable: ScheduleAnyway #+
    labelSelector: {matchLabels: {app: web}} #+`})},
	word: func(_ *pass, f *analysis.Fault) draft {
		w := f.Workload
		d := draft{
			at:     replicasOf(w),
			remedy: "add a topologySpreadConstraint on " + f.Cause().Key,
			message: fmt.Sprintf(
				"only the scheduler's default preference keeps the %d replicas of %s apart",
				w.Replicas,
				w.Ref,
			),
		}
		if f.Cause().Reason == analysis.OneDomain {
			d.message = fmt.Sprintf(
				"the %d replicas of %s all land in %s %s, although others could take them, so one failure takes the workload down",
				f.Size,
				w.Ref,
				f.Event.Kind.Scope(),
				f.Event.Target,
			)
		}
		if where := f.Event.Kind.Scope() + " " + f.Event.Target; w.Live && f.Size < f.Desired {
			d.message = fmt.Sprintf(
				"%d of the %d replicas of %s share %s, although other nodes have none",
				f.Size,
				f.Desired,
				w.Ref,
				where,
			)
		} else if w.Live {
			d.message = fmt.Sprintf(
				"the %d replicas of %s all run in %s, although others are open to them, so one failure takes the workload down",
				f.Size,
				w.Ref,
				where,
			)
		}
		if w.Live {
			d.remedy = "nothing moves a running pod: restart the workload, and keep its pods apart with a topologySpreadConstraint on " + f.Cause().Key
		}
		return d
	},
}
