package analysis

import (
	"cmp"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// pendingFaults gathers, for each workload, all that keeps its pods from running when it is applied or
// scaled: what its manifest shows, what the simulation shows, and what a bound proves.
func (a *Analysis) pendingFaults() []Fault {
	onApply := map[*cluster.Workload]*observation{}
	var onScaling []Fault
	for _, seen := range a.observed(Pending) {
		switch seen.Event.Kind {
		case scenario.Applied:
			onApply[seen.Workload] = seen
		case scenario.HPAMax:
			if f, isFault := a.provePending(seen); isFault {
				onScaling = append(onScaling, f)
			}
		}
	}
	// If not all the new pods of a stalled rollout could ever run, that is the fault, and no strategy mends it.
	for _, seen := range a.observed(Stalled) {
		if seen.Event.Kind == scenario.Applied && seen.Pending > 0 {
			pending := *seen
			pending.Effect = Pending
			if f, _ := a.provePending(&pending); f.Cause().Certain {
				onApply[seen.Workload] = &pending
			}
		}
	}
	faults := append(a.pendingOnApply(onApply), a.gatedPods()...)
	if a.sim != nil {
		a.proveOversubscription(faultsOnApply(faults))
	}
	return append(faults, onScaling...)
}

// gatedPods finds the workloads whose pods are held by scheduling gates in the inventory.
func (a *Analysis) gatedPods() (faults []Fault) {
	for _, w := range a.cluster.Accepted() {
		if w.GatedPods == 0 {
			continue
		}
		f := newFault(Pending, w, scenario.Applied, Cause{Reason: Gated})
		f.Size = w.GatedPods
		f.Pending = w.GatedPods
		f.Running = len(w.Inherited)
		f.Desired = max(f.Desired, f.Running+f.Pending)
		faults = append(faults, f)
	}
	return faults
}

// pendingOnApply looks at every workload, since a manifest can show a fault that was not simulated.
func (a *Analysis) pendingOnApply(observed map[*cluster.Workload]*observation) (faults []Fault) {
	accepted := a.cluster.Accepted()
	holdsPorts := func(w *cluster.Workload) bool { return len(w.Pod.Ports) > 0 && w.Simulated() }
	portHolders := lists.Filter(accepted, holdsPorts)
	inReportedCycle := map[*cluster.Workload]bool{}
	for _, w := range accepted {
		f := Fault{Effect: Pending, Workload: w, Event: scenario.Event{Kind: scenario.Applied}}
		f.Desired = max(a.desiredPods(w), w.Replicas)
		isFault := false
		if seen := observed[w]; seen != nil {
			f, isFault = a.provePending(seen)
		}

		cause := cmp.Or(a.unsatisfiableAffinity(w), a.unmetClaim(w))
		if cause == nil {
			cause = a.portHeldByDaemonSet(&f, portHolders)
		}
		switch {
		case cause == nil:
			if noPods, found := a.daemonSetWithoutPods(w); found {
				faults = append(faults, noPods)
			}
		case cause.Reason == PartnerWaits && inReportedCycle[w]:
			// The first workload of a cycle stands for the rest, unless those have an error of their own.
			isFault = isFault && f.Cause().Certain
		default:
			f.OnlyOnFreshInstall = f.OnlyOnFreshInstall || observed[w] == nil && a.keepsAllPods(w)
			f.addManifestCause(*cause)
			isFault = true
			if cause.Reason == PartnerWaits {
				for _, partner := range cause.Others {
					inReportedCycle[partner] = true
				}
			}
		}
		if isFault {
			faults = append(faults, f)
		}
	}
	return faults
}

// keepsAllPods reports whether the pods that a workload wants run already, and are not replaced.
func (a *Analysis) keepsAllPods(w *cluster.Workload) bool {
	return len(w.Inherited) > 0 && a.stayingCount(w) == a.desiredPods(w)
}

// provePending looks for a bound behind observed Pending pods. Those that are Pending only
// because they were preempted are no fault of their own.
func (a *Analysis) provePending(seen *observation) (f Fault, isFault bool) {
	f = seen.Fault
	f.Causes = slices.Clone(f.Causes)
	f.BrokenBudget = nil // A broken budget belongs to the preemption's fault.
	w := f.Workload
	// An autoscaler may never reach its maximum, so only what happens on apply can be certain.
	isOnApply := f.Event.Kind == scenario.Applied

	// No more than most pods can run, and the workload cannot do with fewer than needed.
	most := f.Desired
	needed := neededPods(w)
	switch {
	case isDaemonSet(w):
		if unfit := podsUnfitForTheirNode(seen.state); len(unfit) > 0 && isOnApply {
			most = f.Desired - len(unfit)
			needed = f.Desired - w.KeptPods
			f.Causes[0] = Diagnose(a.sim, unfit[0])
		}
	case namesNode(w.Pod):
		if a.sim.Scheduler.Node(w.Pod.Spec.NodeName) == nil {
			most = 0
		}
	case !w.ReplicasUnknown:
		cause := a.tightestBound(w, false)
		if cause.Bound.MaxPods < f.Desired {
			most = cause.Bound.MaxPods
			f.Causes = mergeCauses(*f.Cause(), cause)
		}
	}

	// The pods that are too many would never be Pending if a quota refused them.
	quotaMayRefuseExcess := most != 0 && a.quotas.mayRefuse(w)
	if isOnApply && most < needed && !quotaMayRefuseExcess {
		f.markCertain(needed - most)
	}
	f.updateSeverity()
	return f, most < f.Desired || len(seen.preempted) == 0
}

// diagnosedAs gives, for each reason that the manifests can show, what Diagnose calls the same thing.
var diagnosedAs = map[Reason]Reason{
	ContradictorySelection: NoNodeMatches,
	NoPartner:              PartnerElsewhere,
	PartnerWaits:           PartnerElsewhere,
	PortTakenByDaemonSet:   PortTaken,
	ClaimUndefined:         ClaimUndefined,
	ClaimOverQuota:         ClaimOverQuota,
	NeverBound:             NeverBound,
}

// addManifestCause adds a cause that the manifests show. It comes before all that are no more certain,
// and replaces such a diagnosis of the same thing.
func (f *Fault) addManifestCause(cause Cause) {
	cause.Workload = f.Workload
	cause.Certain = cause.Certain && neededPods(f.Workload) > 0
	others := lists.Filter(f.Causes, func(other Cause) bool {
		isMoreCertain := other.Certain && !cause.Certain
		return other.Reason != diagnosedAs[cause.Reason] || isMoreCertain
	})
	f.Causes = slices.Insert(others, 0, cause)
	f.updateSeverity()
	if f.Cause().Reason == cause.Reason {
		// Unlike a bound, it holds for all the Pending pods, which without a simulation are all the desired ones.
		f.Size = cmp.Or(f.Pending, f.Desired)
		f.SizeIsMinimum = false
		if cause.Bound != nil {
			f.Size = min(f.Size, f.Desired-cause.Bound.MaxPods)
		}
	}
	if f.Cause().Reason == PortTakenByDaemonSet {
		f.Rivals = cause.Others
	}
}

// daemonSetWithoutPods finds a DaemonSet that no node is eligible for, nor any that could be added.
func (a *Analysis) daemonSetWithoutPods(w *cluster.Workload) (f Fault, found bool) {
	if a.sim == nil || !isDaemonSet(w) || !w.Simulated() {
		return Fault{}, false
	}
	view := a.viewOf(w)
	if a.desiredPods(w) > 0 || len(view.Eligibility().Templates) > 0 {
		return Fault{}, false
	}
	selected := slices.IndexFunc(a.inventoryNodes(), view.Selects)
	if selected < 0 {
		// It is usual to deploy a DaemonSet for a kind of node that this cluster lacks.
		f = newFault(NoPods, w, scenario.Applied, Cause{Reason: NoNodeMatches})
		f.Severity = finding.Note
		return f, true
	}
	node := a.cluster.Nodes[selected]
	taint := w.Pod.Untolerated(node.Spec.Taints)
	if taint == nil {
		return Fault{}, false
	}
	// A NoSchedule taint takes away no pod that runs already.
	cause := Cause{Reason: Tainted, Certain: len(w.StayingPods()) == 0, Taint: *taint, Node: node}
	return newFault(NoPods, w, scenario.Applied, cause), true
}
