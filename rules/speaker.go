package rules

import (
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
)

// speakerOf is the one place that says which rule words a fault.
func speakerOf(f *analysis.Fault) *rule {
	reason := f.Cause().Reason
	switch {
	case f.Effect == analysis.Refused:
		return &podRefused
	case f.Effect == analysis.Stalled && reason != analysis.SurgesOnClaim:
		return &rolloutDeadlock
	case (f.Effect == analysis.Preempted || f.Effect == analysis.Preempts) && f.Budget != nil:
		return &budgetBrokenByPreemption
	case f.Effect != analysis.Pending:
	case f.Event.Kind.Evicts():
		return &drainStalls
	case f.Event.Kind.Outage() && reason != analysis.VolumeElsewhere:
		return &outageLeavesPending
	case reason == analysis.NoRoom && f.Workload.Controller == cluster.DaemonSet:
		return &daemonSetStarved
	}
	if r := speakers[reason]; r != nil {
		return r
	}
	return &podUnschedulable
}

// speakers holds the rule for a cause, where the event does not decide.
var speakers = map[analysis.Reason]*rule{
	analysis.NoNodeMatches:    &noMatchingNode,
	analysis.Tainted:          &taintNotTolerated,
	analysis.TooLarge:         &podTooLarge,
	analysis.NoRoom:           &insufficientCapacity,
	analysis.AttachLimit:      &insufficientCapacity,
	analysis.Majority:         &quorumLost,
	analysis.Oversubscribed:   &insufficientCapacity,
	analysis.PortTaken:        &hostPortConflict,
	analysis.DaemonPort:       &hostPortConflict,
	analysis.VolumeElsewhere:  &volumePinsPod,
	analysis.ClaimInUse:       &volumePinsPod,
	analysis.SurgesOnClaim:    &volumeBlocksRollout,
	analysis.OwnAntiAffinity:  &antiAffinityExceedsDomains,
	analysis.CatchesOthers:    &antiAffinityCatchesOthers,
	analysis.Contradiction:    &affinityUnsatisfiable,
	analysis.PartnerElsewhere: &affinityUnsatisfiable,
	analysis.NoPartner:        &affinityUnsatisfiable,
	analysis.PartnerWaits:     &affinityUnsatisfiable,
	analysis.TooFewDomains:    &spreadMinDomains,
	analysis.UnusableDomain:   &spreadCountsUnusableNodes,
	analysis.Skewed:           &spreadUnsatisfiable,
	analysis.KeyMissing:       &topologyKeyUnknown,
	analysis.IdleKey:          &topologyKeyUnknown,
	analysis.SelectsNothing:   &selectorMissesOwnPods,
	analysis.OneDomain:        &singleFailureDomain,
	analysis.Unconstrained:    &singleFailureDomain,
	analysis.BudgetAllowsNone: &budgetBlocksDrain,
	analysis.BudgetUnscalable: &budgetUnscalableOwner,
	analysis.BudgetsOverlap:   &budgetOverlap,
	analysis.BudgetSpent:      &drainStalls,
	analysis.Priority:         &workloadPreempted,
	analysis.DefaultPriority:  &priorityDefaultPreempts,
}
