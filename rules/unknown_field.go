package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

var unknownField = rule{
	id:          "unknown-field",
	summary:     "A field of a workload, budget, autoscaler or PriorityClass is misspelt or misplaced.",
	severities:  errorOrWarning,
	sharedCause: "fields that come from this line are not known to the API server",
	explanation: `
		kubectl refuses an object with a field that its kind does not have. Tools that validate less strictly drop the
		field instead, and the constraint that it was meant to set silently never applies.

		Helm 3 is such a tool, and Helm 4 is not, so in a chart it is a warning. The field is dropped in the simulation too.

		A field that is close to no known one may come from a Kubernetes newer than schedlint knows, so it is only a warning.`,
	example: example{documents: documents(app{pod: `
nodeSelecter: {disk: ssd} #-
nodeSelector: {disk: ssd} #+`})},
	check: func(p *pass) { p.reportFaults(manifest.UnknownField) },
}

// reportFaults words what validation found, for the three rules that share it.
func (p *pass) reportFaults(kind manifest.FaultKind) {
	for _, object := range p.Objects {
		for _, fault := range p.Faults[object] {
			if fault.Kind != kind {
				continue
			}
			d := draft{at: fieldRef{object: object, field: fault.Field}, remedy: fault.Remedy, scenario: admission}
			switch {
			case fault.Tolerated:
				d.severity = finding.Warning
				d.scenario = ""
				d.message = fmt.Sprintf("in %s, %s", object.Ref, fault.Message)
			case fault.PodsOnly:
				d.message = fmt.Sprintf("the API server will refuse the pods of %s: %s", object.Ref, fault.Message)
			default:
				d.message = fmt.Sprintf("the API server will refuse %s: %s", object.Ref, fault.Message)
			}
			if len(fault.Meant) > 0 {
				d.proposals = propose(moveTitle(fault.Field, fault.Meant), "",
					finding.Edit{Object: object.Ref, Operation: finding.Move, Field: fault.Field, To: fault.Meant})
			}
			p.report(d)
		}
	}
}

func moveTitle(from, to source.Field) string {
	if last := len(from) - 1; len(to) == len(from) && to.Within(from[:last]) {
		return fmt.Sprintf("rename %s to %s", from[last], to[last])
	}
	return fmt.Sprintf("move %s to %s", from[len(from)-1], to)
}
