package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/text"
)

var outageLeavesPending = rule{
	id:             "outage-leaves-pending",
	summary:        "After a node, a zone or a spot pool is lost, pods stay Pending.",
	severities:     warningOrNote,
	needsInventory: true,
	explanation: `
		A failed zone still counts for topology spread. Its nodes stay in the cluster as unreachable until their Node
		objects are deleted, so a hard spread constraint sees an empty domain there. The replacements then stay
		Pending although the healthy zones have room, unless the constraint has 'nodeTaintsPolicy: Honor'.

		That is a warning, and so is falling below a PodDisruptionBudget, which cannot prevent a failure. Pods that
		are Pending for lack of nodes are expected, so that is a note, as are pods that wait because of 'minDomains'.`,
	example: example{
		inventory: threeNodes,
		documents: documents{app{spec: "replicas: 3", pod: evenOverZones + "\n    nodeTaintsPolicy: Honor #+"}},
	},
	takes: func(f *analysis.Fault) bool {
		// A pod that waits for its volume is left to volume-pins-pod.
		return f.Effect == analysis.Pending && f.Event.Kind.IsOutage() && f.Cause().Reason != analysis.VolumeElsewhere
	},
	word: wordOutage,
}

// wordOutage words Pending pods, and adds what makes an outage a warning.
func wordOutage(p *pass, f *analysis.Fault) draft {
	d := wordPending(p, f)
	switch {
	case f.BrokenBudget != nil:
		d.related = append(d.related, settingOf(f.BrokenBudget, "cannot prevent a failure"))
		d.message += fmt.Sprintf("; that leaves %s running, which breaks %s (%s)",
			text.Count(f.Running, "pod"), f.BrokenBudget.Ref, settingText(f.BrokenBudget))
	case f.Cause().Reason == analysis.UnusableDomain && f.Severity == finding.Warning:
		// No outage is proved, so this severity does not depend on an assumption.
		d.message += ", although other nodes have room"
	}
	return d
}
