package analysis

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// outageFaults weighs the pods that lost nodes leave Pending. Removing a node mostly
// repeats its failure, and so does losing a zone of one node: those are left out.
func (a *Analysis) outageFaults(budgetFaults []Fault) []Fault {
	type story struct {
		workload      *cluster.Workload
		reason        Reason
		severity      finding.Severity
		pending       int
		oneNode, spot bool
	}
	var faults []Fault
	blocked := blocking(budgetFaults)
	told := map[story]scenario.Kind{}
	harms := slices.DeleteFunc(a.harmsWith(Pending), func(h *harm) bool { return !h.Event.Kind.Outage() })
	// The loss of a zone tells a fault of a zone constraint best.
	slices.SortStableFunc(
		harms,
		func(a, b *harm) int { return first(a.spreadsOverLostZone(), b.spreadsOverLostZone()) },
	)
	for _, h := range harms {
		f, reason := h.Fault, h.Cause().Reason
		f.Severity, f.Pool = finding.Note, a.poolOf(&f)
		switch {
		case h.total || reason == TooFewDomains:
		case h.below != nil && !blocked[h.below.Object]:
			f.Severity = finding.Warning
			f.Budget = h.below
		case reason == UnusableDomain && h.hasRoom, reason == VolumeElsewhere && f.Running == 0:
			f.Severity = finding.Warning
		}
		key := story{
			workload: f.Workload,
			reason:   reason,
			severity: f.Severity,
			spot:     f.Event.Kind == scenario.RemovePool,
		}
		// One edit mends an unusable domain, whatever was lost and however many pods wait.
		if reason != UnusableDomain {
			key.pending, key.oneNode = f.Pending, !slices.ContainsFunc(f.Targets, func(target string) bool {
				return len(a.sim.NodesOf(scenario.Event{Kind: f.Event.Kind, Target: target})) > 1
			})
		}
		if kind, known := told[key]; !known || kind == f.Event.Kind {
			told[key] = f.Event.Kind
			faults = append(faults, f)
		}
	}
	return faults
}

func (h *harm) spreadsOverLostZone() bool {
	spread := h.Cause().Spread
	return spread != nil && h.Event.Kind.Scope() == "zone" &&
		(spread.Key() == corev1.LabelTopologyZone || spread.Key() == corev1.LabelFailureDomainBetaZone)
}
