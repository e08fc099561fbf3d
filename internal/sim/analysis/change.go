package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// addChange plays the step from the base, on its own model, and adds what goes
// wrong. It takes the certainty from faults that the running pods contradict.
func (a *Analysis) addChange(c *cluster.Cluster) {
	// Over nothing, the change is the same as applying.
	if a.sim == nil || len(c.BaseWorkloads()) == 0 {
		return
	}
	sim := scenario.Apply(c, scheduler.Options{})
	event := scenario.Event{Kind: scenario.Change}
	p := newPlayer(sim, Options{})
	pending := map[*scenario.WorkloadState]int{}
	for run := range p.short {
		pending[run] = sim.Pending(run)
	}
	p.harms = nil
	added := len(sim.Added())
	sim.Play(event)
	whole := map[cluster.ID]bool{}
	for _, run := range sim.States {
		whole[run.ID()] = sim.Desired(run) == run.Running() && sim.Pending(run) == 0
		// One that was short already is no news, unless its pods are to be replaced.
		if before, short := pending[run]; run.NotSimulated == "" && !run.ReplicasUnknown &&
			(!short || run.Restarts || sim.Pending(run) > before) {
			p.observe(event, run, false)
		}
	}
	a.Played, a.Added[scenario.Change] = a.Played+1, sim.AddedNodes()[added:]
	for i := range a.Faults {
		f := &a.Faults[i]
		harmed := func(w *cluster.Workload) bool { return !whole[w.ID()] }
		if f.Event.Kind == scenario.Applied && f.Severity == finding.Error &&
			(f.Effect == Pending || f.Effect == Refused) &&
			!harmed(f.Workload) &&
			!slices.ContainsFunc(f.Rivals, harmed) {
			f.Severity = finding.Warning
			f.Contradicted = true
		}
	}
	for _, h := range p.harms {
		if f, news := a.weighChange(h); news {
			a.Faults = append(a.Faults, f)
		}
	}
}

func (a *Analysis) weighChange(h *harm) (f Fault, news bool) {
	f, w := h.Fault, h.Workload
	f.Severity = finding.Warning
	switch {
	case h.Effect == Preempted || h.Effect == Preempts:
		// A new pod that takes the place of its own old one does no harm.
		h.losses = slices.DeleteFunc(
			h.losses,
			func(loss scenario.PreemptedPod) bool { return loss.By == loss.Pod.Owner },
		)
		return preemptionFault(h), len(h.losses) > 0
	case w.Refusal() != nil:
		return f, false // The refusal is a fault of its own.
	case len(f.Causes) == 0:
		f.Causes = []Cause{{Reason: Unknown, Workload: w}}
	}
	if !w.Restarts && f.Pending > 0 {
		f.Effect = Pending
		return f, len(h.losses) == 0 && len(h.run.Preempted) == 0
	}
	// A rollout that hangs between like pods in any run does so here too.
	if w.Restarts && w.Replicas == w.Before.Replicas && w.Pod.PlacedLike(w.Before.Pod) &&
		slices.ContainsFunc(a.Faults, func(other Fault) bool {
			return other.Effect == Stalled && other.Workload.ID() == w.ID() && other.Severity == finding.Error &&
				other.Workload.Replicas == w.Replicas &&
				other.Cause().Reason == f.Cause().Reason
		}) {
		f.Cause().Certain = true
		f.rank()
	}
	return f, true
}
