package analysis

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// spreadingFaults finds the replicas that nothing keeps apart. A constraint that
// does nothing is the cause wherever there is one.
func (a *Analysis) spreadingFaults(pending []Fault) []Fault {
	var faults []Fault
	unplaced := atApply(pending)
	labelled := map[string]bool{}
	faults = a.quorumFaults(unplaced)
	lost := map[*cluster.Workload]bool{}
	for _, f := range faults {
		for _, w := range f.Cause().Others {
			lost[w] = true
		}
	}
	for _, w := range a.cluster.Accepted() {
		before := len(faults)
		for _, cause := range constraintsOf(w) {
			if _, asked := labelled[cause.Key]; !asked {
				labelled[cause.Key] = a.cluster.HasLabel(cause.Key)
			}
			fatal := unplaced[w] != nil &&
				slices.ContainsFunc(
					unplaced[w].Causes,
					func(c Cause) bool { return c.Reason == KeyMissing && c.Key == cause.Key },
				)
			cause.Reason = IdleKey
			if cause.Key != "" && !labelled[cause.Key] && !fatal &&
				(a.cluster.HasInventory || cluster.MeantKey(cause.Key) != "") {
				faults = append(faults, fault(Unspread, w, "", cause))
			}
			cause.Reason = SelectsNothing
			if !w.Partial && len(w.Unchecked) == 0 && a.selectsNothing(w, &cause) {
				faults = append(faults, fault(Unspread, w, "", cause))
			}
		}
		together := slices.ContainsFunc(w.Pod.Terms, func(t *cluster.Term) bool { return t.Required && !t.Anti })
		if len(faults) > before || lost[w] || !w.Controller.Scales() || w.Replicas < 2 || together ||
			w.Pod.Spec.NodeName != "" {
			continue
		}
		if f, found := a.inOneDomain(w); found {
			faults = append(faults, f)
		} else if len(w.Pod.Spreads)+len(w.Pod.Ports) == 0 && !slices.ContainsFunc(w.Pod.Terms, func(t *cluster.Term) bool { return t.Anti }) {
			f = fault(Unspread, w, "", Cause{Reason: Unconstrained, Key: corev1.LabelTopologyZone})
			f.Severity = finding.Note
			faults = append(faults, f)
		}
	}
	return faults
}

func constraintsOf(w *cluster.Workload) []Cause {
	var constraints []Cause
	for _, spread := range w.Pod.Spreads {
		if spread.Hard() || !w.Fields.Implies(spread.Field()) {
			constraints = append(constraints, Cause{Spread: spread, Key: spread.Key()})
		}
	}
	for _, term := range w.Pod.Terms {
		constraints = append(constraints, Cause{Term: term, Key: term.Key()})
	}
	return constraints
}

// selectsNothing spares a term that is evidently aimed at something deployed
// elsewhere: it names other namespaces, or another term selects the own pods.
func (a *Analysis) selectsNothing(w *cluster.Workload, constraint *Cause) bool {
	c := a.cluster
	empty := func(scope *cluster.Scope) bool { return !c.Selects(scope, w.Pod) && len(c.Matching(scope)) == 0 }
	term := constraint.Term
	if term == nil {
		return empty(&constraint.Spread.Scope)
	}
	avoidsOwn := slices.ContainsFunc(
		w.Pod.Terms,
		func(t *cluster.Term) bool { return t.Anti && c.Selects(&t.Scope, w.Pod) },
	)
	aimedElsewhere := term.Declared.LabelSelector != nil &&
		(avoidsOwn || term.OnlyNamespace() != w.Ref.Namespace || len(term.Declared.MismatchLabelKeys) > 0)
	return term.Anti && !aimedElsewhere && empty(&term.Scope)
}

// inOneDomain finds replicas that all landed in one place, although others could take them.
func (a *Analysis) inOneDomain(w *cluster.Workload) (Fault, bool) {
	if a.sim == nil || !w.Simulated() || w.ReplicasUnknown || a.sim.LacksPods(a.sim.StateOf(w)) ||
		a.sim.StateOf(w).Running() < 2 {
		return Fault{}, false
	}
	nodes := slices.Collect(maps.Keys(a.sim.StateOf(w).Placement()))
	home := nodes[0]
	if slices.ContainsFunc(nodes, func(n *scheduler.Node) bool { return n.Zone() != home.Zone() }) {
		return Fault{}, false
	}
	f := fault(Unspread, w, scenario.FailZone, Cause{Reason: OneDomain, Key: corev1.LabelTopologyZone})
	f.Event.Target = home.Zone()
	elsewhere := func(n *cluster.Node) bool { return n.Zone() != home.Zone() && n.Zone() != "" && home.Zone() != "" }
	if len(nodes) == 1 {
		f.Event, f.Cause().Key = scenario.Event{Kind: scenario.FailNode, Target: home.Name}, corev1.LabelHostname
		elsewhere = func(n *cluster.Node) bool { return n != home.Node }
	}
	return f, a.CouldUse(w, elsewhere)
}
