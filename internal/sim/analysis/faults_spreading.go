package analysis

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// spreadingFaults finds the replicas that nothing keeps apart. A lost quorum or a constraint
// that does nothing says more than where the pods landed, so either takes the place of that.
func (a *Analysis) spreadingFaults(pending []Fault) []Fault {
	pendingOnApply := faultsOnApply(pending)
	faults := a.quorumFaults(pendingOnApply)
	losesQuorum := map[*cluster.Workload]bool{}
	for _, f := range faults {
		for _, w := range f.Cause().Others {
			losesQuorum[w] = true
		}
	}
	isMissing := a.missingKeyTest()
	for _, w := range a.cluster.Accepted() {
		ineffective := a.ineffectiveConstraints(w, pendingOnApply[w], isMissing)
		faults = append(faults, ineffective...)
		if len(ineffective) > 0 || losesQuorum[w] || !isMeantToSpread(w) {
			continue
		}
		if f, found := a.landedInOneDomain(w); found {
			faults = append(faults, f)
		} else if !hasAnySpreading(w.Pod) {
			f := newFault(Unspread, w, "", Cause{Reason: Unconstrained, Key: corev1.LabelTopologyZone})
			f.Severity = finding.Note
			faults = append(faults, f)
		}
	}
	return faults
}

// isMeantToSpread reports whether a workload has replicas, and does not ask for them to be in one place.
func isMeantToSpread(w *cluster.Workload) bool {
	asksForOnePlace := namesNode(w.Pod) || slices.ContainsFunc(w.Pod.Terms, isRequiredAffinity)
	return w.Controller.Scales() && w.Replicas > 1 && !asksForOnePlace
}

func hasAnySpreading(pod *cluster.Pod) bool {
	hasAntiAffinity := slices.ContainsFunc(pod.Terms, func(t *podspec.Term) bool { return t.Anti })
	return hasAntiAffinity || len(pod.Spreads) > 0 || len(pod.Ports) > 0
}

// missingKeyTest returns a test for topology keys that no node has. It looks at the nodes once for each key.
func (a *Analysis) missingKeyTest() func(key string) bool {
	isMissing := map[string]bool{"": false}
	return func(key string) bool {
		if _, isKnown := isMissing[key]; !isKnown {
			// Without the nodes, only a mistaken form of a well-known key can be told.
			canTell := a.cluster.HasInventory || selectors.MeantKey(key) != ""
			isMissing[key] = canTell && !a.cluster.HasLabel(key)
		}
		return isMissing[key]
	}
}

// ineffectiveConstraints finds the constraints that keep nothing apart. The workload's Pending fault may be nil.
func (a *Analysis) ineffectiveConstraints(w *cluster.Workload, pending *Fault, isMissing func(string) bool) []Fault {
	var faults []Fault
	for _, cause := range constraintsOf(w) {
		if isMissing(cause.Key) && !isPendingForKey(pending, cause.Key) {
			cause.Reason = UnknownTopologyKey
			faults = append(faults, newFault(Unspread, w, "", cause))
		}
		if a.selectsNothing(w, cause) {
			cause.Reason = SelectsNothing
			faults = append(faults, newFault(Unspread, w, "", cause))
		}
	}
	return faults
}

// constraintsOf starts a cause for each spread constraint and affinity term. It leaves out the
// soft constraints that the user did not write.
func constraintsOf(w *cluster.Workload) (constraints []Cause) {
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

func isPendingForKey(pending *Fault, key string) bool {
	isKeyMissing := func(cause Cause) bool { return cause.Reason == TopologyKeyMissing && cause.Key == key }
	return pending != nil && slices.ContainsFunc(pending.Causes, isKeyMissing)
}

// selectsNothing reports whether a spread constraint or an anti-affinity term matches no known pod by mistake.
func (a *Analysis) selectsNothing(w *cluster.Workload, constraint Cause) bool {
	isEmpty := func(scope *selectors.Scope) bool {
		mayMatchOwnPods := a.cluster.Selects(scope, w.Pod) || w.MayMatchLater(scope.Selector)
		return !mayMatchOwnPods && len(a.cluster.Matching(scope)) == 0
	}
	term := constraint.Term
	if term == nil {
		return isEmpty(&constraint.Spread.Scope)
	}
	return term.Anti && !a.isAimedAtOthers(w, term) && isEmpty(&term.Scope)
}

// isAimedAtOthers reports whether an anti-affinity term is evidently meant for pods that are deployed elsewhere.
func (a *Analysis) isAimedAtOthers(w *cluster.Workload, term *podspec.Term) bool {
	if term.Declared.LabelSelector == nil {
		return false
	}
	avoidsOwnPods := func(t *podspec.Term) bool { return t.Anti && a.cluster.Selects(&t.Scope, w.Pod) }
	hasTermForOwnPods := slices.ContainsFunc(w.Pod.Terms, avoidsOwnPods)
	namesOtherNamespaces := term.OnlyNamespace() != w.Ref.Namespace
	return hasTermForOwnPods || namesOtherNamespaces || len(term.Declared.MismatchLabelKeys) > 0
}

// landedInOneDomain finds replicas that all landed on one node or in one zone, although another could take them.
func (a *Analysis) landedInOneDomain(w *cluster.Workload) (f Fault, found bool) {
	if a.sim == nil || !w.Simulated() || w.ReplicasUnknown {
		return Fault{}, false
	}
	if a.lacksPods(w) || a.sim.StateOf(w).Running() < 2 {
		return Fault{}, false
	}
	hosts := a.Hosts(w)
	if len(hosts) == 1 {
		isOtherNode := func(node *cluster.Node) bool { return node != hosts[0] }
		f = onNodeFault(w, hosts[0])
		f.Cause().OthersAreFull = !a.hasRoomLeft(w, isOtherNode)
		return f, a.CouldUse(w, isOtherNode)
	}
	if zone := sharedZone(hosts); zone != "" {
		isInOtherZone := func(node *cluster.Node) bool { return isOutsideZone(node, zone) }
		f = inZoneFault(w, zone)
		f.Cause().OthersAreFull = !a.hasRoomLeft(w, isInOtherZone)
		return f, a.CouldUse(w, isInOtherZone)
	}
	return Fault{}, false
}

// hasRoomLeft reports whether some eligible node both suits the caller and has room for one more of w's pods.
func (a *Analysis) hasRoomLeft(w *cluster.Workload, suits func(*cluster.Node) bool) bool {
	return slices.ContainsFunc(a.viewOf(w).Eligibility().Nodes, func(node *scheduler.Node) bool {
		count, _ := roomLeftOn(node).Holds(&w.Pod.Requests)
		return count > 0 && suits(node.Node)
	})
}

// sharedZone returns the zone that all the nodes are in, or "".
func sharedZone(nodes []*cluster.Node) string {
	zone := nodes[0].Zone()
	if lists.All(nodes, func(node *cluster.Node) bool { return node.Zone() == zone }) {
		return zone
	}
	return ""
}

// isOutsideZone is false for a node whose zone is not known.
func isOutsideZone(node *cluster.Node, zone string) bool {
	return node.Zone() != "" && node.Zone() != zone
}

func onNodeFault(w *cluster.Workload, node *cluster.Node) Fault {
	f := newFault(Unspread, w, scenario.FailNode, Cause{Reason: OneDomain, Key: corev1.LabelHostname})
	f.Event.Target = node.Name
	return f
}

func inZoneFault(w *cluster.Workload, zone string) Fault {
	f := newFault(Unspread, w, scenario.FailZone, Cause{Reason: OneDomain, Key: corev1.LabelTopologyZone})
	f.Event.Target = zone
	return f
}
