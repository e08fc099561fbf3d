package analysis

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// outageKey is equal for outages that repeat each other. Removing a node mostly does the same
// as its failure, and so does losing a zone that has one node.
type outageKey struct {
	workload *cluster.Workload
	reason   Reason
	severity finding.Severity
	pending  int

	losesOneNode, losesSpotNodes bool
}

// outageFaults finds the pods that stay Pending when nodes are lost. Of the kinds of
// outage that repeat each other, it reports the first.
func (a *Analysis) outageFaults(budgetFaults []Fault) (faults []Fault) {
	outages := lists.Filter(a.observed(Pending), func(seen *observation) bool { return seen.Event.Kind.IsOutage() })
	// The loss of a zone is the clearest way to show a fault of a constraint on zones.
	slices.SortStableFunc(outages, func(a, b *observation) int {
		return trueFirst(a.spreadsOverLostZone(), b.spreadsOverLostZone())
	})
	reportedBudgets := objectsBlamedBy(budgetFaults)
	reportedFor := map[outageKey]scenario.Kind{}
	for _, seen := range outages {
		f := a.outageFault(seen, reportedBudgets)
		key := a.outageKeyOf(&f)
		if kind, isReported := reportedFor[key]; isReported && kind != f.Event.Kind {
			continue
		}
		reportedFor[key] = f.Event.Kind
		faults = append(faults, f)
	}
	return faults
}

// outageFault is a note, since an outage may well cost some pods, unless the user evidently meant to do better.
func (a *Analysis) outageFault(seen *observation, reportedBudgets map[*manifest.Object]bool) Fault {
	f := seen.Fault
	f.Severity = finding.Note
	f.Pool = a.poolOfTargets(&f)
	reason := f.Cause().Reason
	// No manifest survives the loss of all nodes, and minDomains asks for pods to wait when a domain is gone.
	if seen.losesAllNodes || reason == TooFewDomains {
		return f
	}
	if budget := seen.unmetBudget; budget != nil && !reportedBudgets[budget.Object] {
		f.Severity = finding.Warning
		f.BrokenBudget = budget
		return f
	}
	waitsOnlyForLostDomain := reason == UnusableDomain && seen.hasRoom
	isDownWithItsVolume := reason == VolumeElsewhere && f.Running == 0
	if waitsOnlyForLostDomain || isDownWithItsVolume {
		f.Severity = finding.Warning
	}
	return f
}

func (a *Analysis) outageKeyOf(f *Fault) outageKey {
	key := outageKey{
		workload:       f.Workload,
		reason:         f.Cause().Reason,
		severity:       f.Severity,
		losesSpotNodes: f.Event.Kind == scenario.RemovePool,
	}
	if key.reason == UnusableDomain {
		return key // One edit mends it, whatever was lost and however many pods wait.
	}
	key.pending = f.Pending
	key.losesOneNode = lists.All(f.Targets, func(target string) bool {
		return len(a.sim.NodesOf(scenario.Event{Kind: f.Event.Kind, Target: target})) <= 1
	})
	return key
}

func (o *observation) spreadsOverLostZone() bool {
	spread := o.Cause().Spread
	if spread == nil || o.Event.Kind.Scope() != "zone" {
		return false
	}
	return spread.Key() == corev1.LabelTopologyZone || spread.Key() == corev1.LabelFailureDomainBetaZone
}
