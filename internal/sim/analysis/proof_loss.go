package analysis

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
)

// Loss bounds how many of a workload's pods the worst event of a kind takes at once.
type Loss struct {
	// Least holds for the best placement, and Most for the worst that the constraints allow.
	Least, Most int
	// Domains counts the nodes or zones that the pods may use. It is 0 where nothing limits that.
	Domains int
}

// LossOf bounds the loss among so many replicas. It is not known if that takes nodes which the inventory lacks.
func (a *Analysis) LossOf(w *cluster.Workload, replicas int, event policy.Event) (loss Loss, isKnown bool) {
	bound := lossBound{Analysis: a, w: w, replicas: replicas}
	if a.sim != nil && a.sim.StateOf(w).PodInfo() != nil {
		bound.candidates = a.candidateNodes(w)
	}
	switch event {
	case policy.Zone:
		return bound.ofZone()
	case policy.Spot:
		return bound.ofSpot()
	case policy.Drain:
		loss = bound.ofNode()
		evictable := bound.evictable()
		loss.Least = min(loss.Least, evictable)
		loss.Most = min(loss.Most, evictable)
		return loss, true
	}
	return bound.ofNode(), true
}

type lossBound struct {
	*Analysis
	w        *cluster.Workload
	replicas int
	// candidates are empty without an inventory. The pods are then taken to have commonZones zones, and as many nodes.
	candidates []candidateNode
}

// spreadOver is the loss that no placement over so many domains avoids, and that nothing limits.
func (b lossBound) spreadOver(domains int) Loss {
	loss := Loss{Least: 1, Most: b.replicas, Domains: domains}
	if domains > 0 {
		loss.Least = (b.replicas + domains - 1) / domains
	}
	return loss
}

func (b lossBound) ofNode() Loss {
	if b.staysOnOneNode() {
		return b.spreadOver(1)
	}
	loss := b.spreadOver(countNodes(b.candidates))
	if b.cluster.Exclusion(b.w, false) != nil {
		loss.Most = 1
	}
	if len(b.candidates) > 0 {
		roomiest := slices.MaxFunc(b.candidates, func(x, y candidateNode) int { return b.roomOn(x) - b.roomOn(y) })
		loss.Most = min(loss.Most, b.roomOn(roomiest))
	}
	for _, spread := range b.ownSpreads() {
		loss.Most = min(loss.Most, b.mostIn(1, b.domainsOf(spread), spread))
	}
	return loss.inOrder()
}

func (b lossBound) ofZone() (loss Loss, isKnown bool) {
	if b.staysOnOneNode() || b.staysInOneZone() {
		return b.spreadOver(1), true
	}
	if len(b.candidates) == 0 {
		return b.ofUnknownZones(), true
	}
	byZone := map[string][]candidateNode{}
	for _, node := range b.candidates {
		byZone[node.Zone()] = append(byZone[node.Zone()], node)
	}
	if byZone[""] != nil {
		// One pod is lost with its zone, whichever that is.
		return b.spreadOver(0), b.replicas == 1
	}
	loss = b.spreadOver(len(byZone))
	loss.Most = 0
	for _, nodes := range byZone {
		loss.Most = max(loss.Most, b.mostOn(nodes))
	}
	return loss.inOrder(), true
}

func (b lossBound) ofUnknownZones() Loss {
	loss := b.spreadOver(len(pinnedZones(b.w.Pod)))
	isOfZones := func(term *podspec.Term) bool { return selectors.IsZoneKey(term.Key()) }
	if slices.ContainsFunc(b.cluster.AvoidsItself(b.w, false), isOfZones) {
		loss.Most = 1
	}
	for _, spread := range b.ownSpreads() {
		if selectors.IsZoneKey(spread.Key()) {
			loss.Most = min(loss.Most, b.mostIn(1, b.domainsOf(spread), spread))
		}
	}
	return loss.inOrder()
}

// ofSpot takes all spot nodes at once, as a provider that runs short does.
func (b lossBound) ofSpot() (loss Loss, isKnown bool) {
	if len(b.candidates) == 0 {
		return Loss{Least: b.replicas, Most: b.replicas}, kube.IsSpot(b.w.Pod.Spec.NodeSelector)
	}
	spot := lists.Filter(b.candidates, func(node candidateNode) bool { return node.Spot })
	onDemand := lists.Filter(b.candidates, func(node candidateNode) bool { return !node.Spot })
	if len(spot) == 0 {
		return Loss{}, true
	}
	return Loss{Least: b.replicas - b.mostOn(onDemand), Most: b.mostOn(spot)}.inOrder(), true
}

// inOrder is for constraints that leave pods Pending. Other rules report those, so Least yields.
func (l Loss) inOrder() Loss {
	l.Least = min(l.Least, l.Most)
	return l
}

// mostOn bounds the pods that some of the candidates can have together.
func (b lossBound) mostOn(nodes []candidateNode) int {
	most := min(b.replicas, sumOver(nodes, b.roomOn))
	if b.cluster.Exclusion(b.w, false) != nil {
		most = min(most, countNodes(nodes))
	}
	for _, term := range b.cluster.AvoidsItself(b.w, false) {
		hasKey := func(node candidateNode) bool { return hasLabel(node.Node, term.Key()) }
		if !isPerNode(term) && lists.All(nodes, hasKey) {
			most = min(most, countDomains(nodes, term.Key()))
		}
	}
	for _, spread := range b.ownSpreads() {
		touched := countDomains(nodes, spread.Key())
		if spread.Key() == corev1.LabelHostname {
			touched = countNodes(nodes)
		}
		others := lists.Filter(b.existingCandidates(), func(node candidateNode) bool {
			inSameDomain := func(lost candidateNode) bool { return lost.Labels[spread.Key()] == node.Labels[spread.Key()] }
			return !slices.ContainsFunc(nodes, inSameDomain)
		})
		most = min(most, b.mostIn(touched, touched+countDomains(others, spread.Key()), spread))
	}
	return most
}

// mostIn bounds the pods in some of the domains of a spread constraint. Each of those has at most
// maxSkew more than the emptiest domain, and each of the others has at least as many as that.
func (b lossBound) mostIn(some, domains int, spread *podspec.Spread) (most int) {
	for emptiest := 0; emptiest*domains <= b.replicas && domains > 0; emptiest++ {
		most = max(most, min(some*(emptiest+spread.MaxSkew()), b.replicas-(domains-some)*emptiest))
	}
	return most
}

// domainsOf leaves out what an autoscaler could add, as the scheduler does.
func (b lossBound) domainsOf(spread *podspec.Spread) int {
	if len(b.candidates) > 0 {
		return max(countDomains(b.existingCandidates(), spread.Key()), 1)
	}
	if zones := pinnedZones(b.w.Pod); len(zones) > 0 && selectors.IsZoneKey(spread.Key()) {
		return len(zones)
	}
	return max(spread.MinDomains(), commonZones)
}

func (b lossBound) existingCandidates() []candidateNode {
	return lists.Filter(b.candidates, func(node candidateNode) bool { return !node.Added })
}

// ownSpreads are the hard constraints that count all of the workload's pods, and no others.
func (b lossBound) ownSpreads() (spreads []*podspec.Spread) {
	for i, spread := range b.w.Pod.Spreads {
		scopeOf := func(pod *cluster.Pod) *selectors.Scope { return &pod.Spreads[i].Scope }
		countsOthers := len(lists.Without(b.cluster.Matching(&spread.Scope), b.w)) > 0
		if spread.Hard() && !countsOthers && b.cluster.SelectsOwn(b.w, scopeOf, false) {
			spreads = append(spreads, spread)
		}
	}
	return spreads
}

func (b lossBound) roomOn(node candidateNode) int {
	count, _ := node.holds(b.w.Pod)
	return count
}

func countNodes(candidates []candidateNode) int {
	return sumOver(candidates, func(candidateNode) int { return 1 })
}

func (b lossBound) staysOnOneNode() bool {
	isOfOneNode := func(m storage.Mount) bool {
		return !m.PerPod && m.Has(corev1.ReadWriteOnce) && !m.Has(corev1.ReadWriteMany) && !m.Has(corev1.ReadOnlyMany)
	}
	return namesNode(b.w.Pod) || slices.ContainsFunc(b.mountsOfFirstPod(b.w), isOfOneNode) || b.gathersIn(isPerNode)
}

func (b lossBound) staysInOneZone() bool {
	return b.gathersIn(func(term *podspec.Term) bool { return selectors.IsZoneKey(term.Key()) })
}

// gathersIn reports whether the pods must join each other, and no other pods, by such a term.
func (b lossBound) gathersIn(suits func(*podspec.Term) bool) bool {
	return slices.ContainsFunc(b.w.Pod.Terms, func(term *podspec.Term) bool {
		return isRequiredAffinity(term) && suits(term) &&
			slices.Equal(b.cluster.Matching(&term.Scope), []*cluster.Workload{b.w})
	})
}

// pinnedZones lists the zones that a pod's node selection names. It is empty if any zone may do.
func pinnedZones(pod *cluster.Pod) (zones []string) {
	for _, term := range podspec.NodeTerms(pod.Spec) {
		ofZones := lists.Filter(
			term,
			func(r corev1.NodeSelectorRequirement) bool { return r.Key == corev1.LabelTopologyZone },
		)
		if !slices.ContainsFunc(
			ofZones,
			func(r corev1.NodeSelectorRequirement) bool { return r.Operator == corev1.NodeSelectorOpIn },
		) {
			return nil
		}
		zones = lists.Union(zones, selectors.SatisfyingValues(ofZones, nil))
	}
	return zones
}

// evictable is how many of the pods their budget lets go at once.
func (b lossBound) evictable() int {
	switch len(b.w.Budgets) {
	case 0:
		return b.replicas
	case 1:
	default:
		return 0 // The API server evicts no pod that has several.
	}
	budget := b.w.Budgets[0]
	var counts cluster.BudgetCounts
	for _, other := range budget.Workloads {
		replicas := other.Replicas
		if other == b.w {
			replicas = b.replicas
		}
		covered := b.cluster.Covered(budget, other, replicas)
		counts.Count(other.Controller, replicas, covered, covered)
	}
	uncovered := b.replicas - b.cluster.Covered(budget, b.w, b.replicas)
	return budget.Allowed(counts) + uncovered
}
