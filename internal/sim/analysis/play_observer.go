package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// observation is a fault as one simulation shows it, before anything is proved. It has no severity
// yet, and at most one cause: the diagnosis of a Pending pod, or a quota.
type observation struct {
	Fault
	state *scenario.WorkloadState
	// preempted are the workload's pods that the event preempted or, if the effect is Preempts, its victims.
	preempted []scenario.PreemptedPod
	// refusal is set if the effect is Undrained.
	refusal *scenario.EvictionRefusal
	// unmetBudget is one that ends with fewer healthy pods than it asks for.
	unmetBudget *cluster.Budget
	// hasRoom is set if a node that the Pending pod may use has the resources for it.
	hasRoom bool
	// losesAllNodes is set if the event leaves no node at all.
	losesAllNodes bool
}

// observationKey is equal for observations that differ only in the event's target.
type observationKey struct {
	state   *scenario.WorkloadState
	kind    scenario.Kind
	effect  Effect
	pending int

	hasUnmetBudget, hasRoom, isDown, breaksBudget bool
}

func (o *observation) key() observationKey {
	return observationKey{
		state:          o.state,
		kind:           o.Event.Kind,
		effect:         o.Effect,
		pending:        o.Pending,
		hasUnmetBudget: o.unmetBudget != nil,
		hasRoom:        o.hasRoom,
		isDown:         o.Running == 0,
		breaksBudget:   o.BrokenBudget != nil,
	}
}

// observer plays events on one simulation, and records what they do to the unit's workloads.
type observer struct {
	sim *scenario.Simulation
	// earlyExit is nil if every event is played to its end.
	earlyExit *earlyExit

	// These tell how the workloads stand once the unit is applied, which is where every event starts.
	lackedPods         map[*scenario.WorkloadState]bool
	resourceLackedPods map[*manifest.Object]bool
	preemptionsBefore  map[*scenario.WorkloadState]preemptionCounts

	observations []*observation
	byKey        map[observationKey]*observation
	// halts and addedNodes become the Halts and the Added of the analysis.
	halts      []*scenario.EvictionRefusal
	addedNodes map[scenario.Kind][]*cluster.Node
}

// preemptionCounts are the lengths of a workload's Preempted and Victims.
type preemptionCounts struct{ preempted, victims int }

// newObserver starts with the observations of applying the unit.
func newObserver(sim *scenario.Simulation, options Options) *observer {
	o := &observer{
		sim:                sim,
		lackedPods:         map[*scenario.WorkloadState]bool{},
		resourceLackedPods: map[*manifest.Object]bool{},
		preemptionsBefore:  map[*scenario.WorkloadState]preemptionCounts{},
		byKey:              map[observationKey]*observation{},
		addedNodes:         map[scenario.Kind][]*cluster.Node{},
	}
	for _, state := range sim.States {
		if state.Simulated() {
			o.observe(scenario.Event{Kind: scenario.Applied}, state, false)
		}
		if state.Simulated() && state.Sample != "" {
			o.observeSample(state)
		}
		if sim.LacksPods(state) {
			o.lackedPods[state] = true
			o.resourceLackedPods[state.Object] = state.Part != ""
		}
		o.preemptionsBefore[state] = preemptionCounts{preempted: len(state.Preempted), victims: len(state.Victims)}
	}
	if !options.Exhaustive {
		o.earlyExit = newEarlyExit(sim)
	}
	return o
}

// observeKeptPods finds the templates that could not run, but whose outdated pods stay until someone deletes them.
func (o *observer) observeKeptPods() {
	for _, state := range o.sim.States {
		if state.KeptPods == 0 || !state.Simulated() || o.lackedPods[state] {
			continue
		}
		o.sim.WhatIf(func() {
			o.sim.ReplaceKeptPods(state)
			f := Fault{Effect: Pending, Workload: state.Workload, Event: scenario.Event{Kind: scenario.Applied}}
			f.Running = state.Running()
			f.Pending = o.sim.Pending(state)
			f.OnlyOnFreshInstall = true
			if f.Pending > 0 {
				o.record(observation{Fault: f, state: state})
			}
		})
	}
}

// observeSample tries one pod. Nobody knows what runs beside it, so only what no other pod decides is a fault.
func (o *observer) observeSample(state *scenario.WorkloadState) {
	isTwin := func(seen *observation) bool {
		asksTheSame := slices.Equal(seen.Workload.Pod.Requests.Amounts(), state.Pod.Requests.Amounts()) &&
			seen.Workload.Pod.NodeSelectionKey() == state.Pod.NodeSelectionKey()
		return seen.Workload.Object == state.Object && asksTheSame
	}
	if slices.ContainsFunc(o.observations, isTwin) {
		return
	}
	o.sim.WhatIf(func() {
		o.sim.ForbidPreemption()
		o.sim.Scale(state, 1)
		if pod := state.OldestPending(); pod != nil && Diagnose(o.sim, pod).Reason.FitsNoNode() {
			o.observe(scenario.Event{Kind: scenario.Applied}, state, false)
		}
	})
}

// play observes one event, and takes it back.
func (o *observer) play(event scenario.Event) {
	sim := o.sim
	addedBefore := len(sim.Added())
	losesAllNodes := event.Kind.IsOutage() && len(sim.NodesOf(event)) >= len(sim.Cluster.Nodes)+addedBefore
	sim.WhatIf(func() {
		sim.PlayUntil(event, o.earlyExit.testFor(event.Kind))
		var halt *scenario.EvictionRefusal
		if event.Kind == scenario.UpgradePool {
			halt = sim.FirstEvictionRefusal()
		}
		for _, state := range sim.Touched() {
			if o.isWorthObserving(state, halt != nil) {
				o.observe(event, state, losesAllNodes)
			}
		}
		if halt != nil && o.getsNoDrainFault(halt.Workload) {
			o.halts = append(o.halts, halt)
		}
		if added := len(sim.Added()) - addedBefore; added > len(o.addedNodes[event.Kind]) {
			o.addedNodes[event.Kind] = sim.AddedModelNodes()[addedBefore:]
		}
	})
}

// getsNoDrainFault reports whether a workload that blocks an upgrade is not the unit's, or has a fault already.
func (o *observer) getsNoDrainFault(blocker *cluster.Workload) bool {
	return blocker.Existing || !blocker.Live && o.lackedPods[o.sim.StateOf(blocker)]
}

// isWorthObserving reports whether what an event has done to a workload is a fault of its own.
func (o *observer) isWorthObserving(state *scenario.WorkloadState, upgradeHalted bool) bool {
	switch {
	case !state.Simulated() || state.ReplicasUnknown:
		return false
	case o.lackedPods[state]:
		// It has its fault already. In a running cluster, it still matters that it blocks a drain.
		return state.Live && state.Undrained != nil
	case o.resourceLackedPods[state.Object]:
		// It would only lose its place to a Pending pod of another part.
		return state.Undrained != nil
	case upgradeHalted:
		// What the others suffer in a half-done upgrade is the fault of the one that blocks it.
		return state.Undrained != nil
	}
	return true
}

// observe records each effect that an event has had on a workload.
func (o *observer) observe(event scenario.Event, state *scenario.WorkloadState, losesAllNodes bool) {
	if state.IsHeld() {
		o.sim.WhatIfReleased(state, func() { o.observe(event, state, losesAllNodes) })
		return
	}
	now := o.sim.Harm(state)
	record := func(effect Effect, preempted []scenario.PreemptedPod) {
		f := Fault{Effect: effect, Workload: state.Workload, Event: event}
		f.Running = state.Running()
		f.Pending = now.Pending
		o.record(observation{Fault: f, state: state, preempted: preempted, losesAllNodes: losesAllNodes})
	}

	before := o.preemptionsBefore[state]
	preempted := state.Preempted[before.preempted:]
	if len(preempted) > 0 {
		record(Preempted, preempted)
	}
	// A victim within the unit is observed from its own side, as Preempted.
	isExisting := func(victim scenario.PreemptedPod) bool { return victim.Pod.Owner.Existing }
	if victims := lists.Filter(state.Victims[before.victims:], isExisting); len(victims) > 0 {
		record(Preempts, victims)
	}

	// After a drain or an outage, the preemption's fault also covers the pods that it leaves Pending.
	isCoveredByPreemption := len(preempted) > 0 && event.Target != ""
	switch {
	case now.Stalled:
		record(Stalled, nil)
	case now.Undrained:
		record(Undrained, nil)
	case now.Pending > 0 && !isCoveredByPreemption:
		record(Pending, preempted)
	}
}

// record adds the event's target to an equal observation if there is one. Only a new observation is
// diagnosed, since that costs a pass over all nodes.
func (o *observer) record(seen observation) {
	if seen.Effect == Undrained {
		seen.refusal = seen.state.Undrained
	}
	pending := o.podToDiagnose(seen.Effect, seen.state)
	if pending != nil {
		seen.hasRoom = o.sim.Scheduler.HasRoom(&pending.Pod)
		seen.unmetBudget = o.unmetBudget(seen.state)
	}
	seen.BrokenBudget = firstBrokenBudget(seen.preempted)

	key := seen.key()
	if equal := o.byKey[key]; equal != nil {
		equal.Targets = append(equal.Targets, seen.Event.Target)
		return
	}
	kept := new(seen) // Only this copy is allocated.
	o.addDetails(kept, pending)
	o.byKey[key] = kept
	o.observations = append(o.observations, kept)
}

// addDetails fills in what must be read before the event is taken back. The Pending pod may be nil.
func (o *observer) addDetails(seen *observation, pending *scenario.Pod) {
	seen.Desired = o.sim.Desired(seen.state)
	seen.Size = seen.Pending
	seen.preempted = slices.Clone(seen.preempted)
	if seen.Event.Target != "" {
		seen.Targets = []string{seen.Event.Target}
	}
	if pending != nil {
		if seen.Effect != Preempted {
			seen.Causes = []Cause{Diagnose(o.sim, pending)}
		}
		seen.SchedulerMessage = o.sim.Scheduler.Message(&pending.Pod)
	} else if charge, clause := o.sim.OverQuota(seen.state); charge != nil {
		seen.Causes = []Cause{{Reason: OverQuota, Workload: seen.Workload, Quota: charge.Limit, Clause: clause}}
		seen.Cause().Others = o.othersRefusedBy(charge.Limit, seen.state)
	}
}

// othersRefusedBy lists the other workloads that wait for room under a limit, and may take what is added to it.
func (o *observer) othersRefusedBy(limit *quotas.Limit, except *scenario.WorkloadState) (others []*cluster.Workload) {
	for _, state := range o.sim.States {
		if charge, _ := o.sim.OverQuota(state); charge != nil && charge.Limit == limit && state != except {
			others = append(others, state.Workload)
		}
	}
	return others
}

// podToDiagnose returns the Pending pod that explains an effect, or nil.
func (o *observer) podToDiagnose(effect Effect, state *scenario.WorkloadState) *scenario.Pod {
	if effect == Preempts {
		return nil
	}
	if pod := state.OldestPending(); pod != nil || effect != Undrained {
		return pod
	}
	// The budget that blocks the drain may be used up by another workload's Pending pod.
	for _, w := range state.Undrained.Budgets[0].Workloads {
		if other := o.sim.StateOf(w); other != nil && other.OldestPending() != nil {
			return other.OldestPending()
		}
	}
	return nil
}

// unmetBudget leaves out the budgets that operators make, which the user did not ask for.
func (o *observer) unmetBudget(state *scenario.WorkloadState) *cluster.Budget {
	for _, budget := range state.Budgets {
		counts := o.sim.BudgetCounts(budget)
		if budget.OfOperator == nil && counts.Healthy < budget.Desired(counts) {
			return budget
		}
	}
	return nil
}

func firstBrokenBudget(preempted []scenario.PreemptedPod) *cluster.Budget {
	for _, pod := range preempted {
		if len(pod.ViolatedBudgets) > 0 {
			return pod.ViolatedBudgets[0]
		}
	}
	return nil
}
