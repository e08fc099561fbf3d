package rules

import (
	"fmt"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/text"
)

var availabilityPolicy = rule{
	id:         "availability-policy",
	summary:    "A drain or an outage leaves a workload with fewer pods than the config requires.",
	severities: errorOrWarning,
	explanation: `
		'policy.availability' says which workloads must keep 'minAvailable' pods through the drain of a node, or the
		loss of a node, of a zone or of all spot nodes. What counts is the worst moment, before any pod is replaced.
		An autoscaled workload is taken at its fewest replicas.

		This is an error if no placement would do, and a warning if the constraints allow a placement that would not.
		Only required anti-affinity, 'DoNotSchedule' constraints and, in a drain, a PodDisruptionBudget count as
		guarantees. Without an inventory, the cluster is taken to have at least three nodes and three zones.`,
	example: example{
		config: `
version: 1
policy:
  availability:
    - {namespaces: ["prod-*"], survives: [drain, zone]}`,
		documents: documents{app{namespace: "prod-shop", spec: "replicas: 1 #-\nreplicas: 2 #+", pod: `
topologySpreadConstraints: #+
  - maxSkew: 1 #+
    topologyKey: topology.kubernetes.io/zone #+
    whenUnsatisfiable: DoNotSchedule #+
    labelSelector: {matchLabels: {app: web}} #+`}},
	},
	check: checkAvailability,
}

// shortfall is an event that may leave a workload with fewer pods than it needs.
type shortfall struct {
	analysis.Loss
	event            policy.Event
	replicas, needed int
}

func (s shortfall) isCertain() bool { return s.replicas-s.Least < s.needed }

func checkAvailability(p *pass) {
	for _, w := range p.Accepted() {
		if !w.Controller.Scales() || w.Replicas == 0 || w.YieldsTo != nil {
			continue
		}
		if worst, found := worstShortfall(p, w); found {
			p.report(wordShortfall(p, w, worst))
		}
	}
}

// worstShortfall gives the first that is certain, or else the first.
func worstShortfall(p *pass, w *cluster.Workload) (worst shortfall, found bool) {
	for _, required := range p.options.Policy.Availability {
		selector := labels.SelectorFromValidatedSet(required.PodLabels)
		if !allowsNamespace(required.Namespaces, w.Ref.Namespace) || !w.MayMatch(selector) {
			continue
		}
		if doubt := doubtOfAvailability(w, selector); doubt != "" {
			p.holdBack(w.Object, doubt)
			continue
		}
		replicas := max(w.FewestReplicas(), 1)
		for _, event := range required.Survives {
			loss, isKnown := p.analysis.LossOf(w, replicas, event)
			s := shortfall{Loss: loss, event: event, replicas: replicas, needed: required.Needed(replicas)}
			switch {
			case !isKnown:
				p.holdBack(w.Object, unknownNodesOf[event])
			case replicas-loss.Most < s.needed && (!found || s.isCertain() && !worst.isCertain()):
				worst = s
				found = true
			}
		}
	}
	return worst, found
}

func doubtOfAvailability(w *cluster.Workload, selector labels.Selector) string {
	switch {
	case !selector.Matches(w.Pod.Labels):
		return "a label that the policy selects by is not known"
	case w.ReplicasUnknown:
		return unknownReplicas
	}
	return ""
}

var unknownNodesOf = map[policy.Event]string{
	policy.Zone: "the zones of some nodes are not known",
	policy.Spot: "only an inventory says which nodes are spot nodes",
}

// eventWords says what an event is, and what keeps it from taking many pods.
var eventWords = map[policy.Event]struct{ name, domain, guard string }{
	policy.Drain: {"the drain of a node", "node", "give it a PodDisruptionBudget that keeps enough of its pods"},
	policy.Node:  {"the loss of a node", "node", "add a DoNotSchedule spread constraint on kubernetes.io/hostname"},
	policy.Zone: {
		"the loss of a zone",
		"zone",
		"add a DoNotSchedule spread constraint on topology.kubernetes.io/zone",
	},
	policy.Spot: {"the loss of the spot nodes", "", "keep it off spot nodes, or spread it over the capacity types"},
}

func wordShortfall(p *pass, w *cluster.Workload, s shortfall) draft {
	words := eventWords[s.event]
	d := draft{at: replicasOf(w), severity: finding.Warning}
	demand := fmt.Sprintf("the policy requires %s of %s through %s", text.Count(s.needed, "pod"), w.Ref, words.name)
	if !s.isCertain() {
		const message = "%s, but its constraints let that take %d of its %s"
		d.message = fmt.Sprintf(message, demand, s.Most, text.Count(s.replicas, "replica"))
		d.remedy = words.guard
		if s.Most < s.replicas {
			d.remedy = "run more replicas, or tighten its constraints and its budget"
		}
		return d
	}
	// A budget may be among what could not be read.
	d.severity = errorIf(s.event != policy.Drain || !p.Incomplete || len(w.Budgets) > 0)
	d.message = demand + ", but "
	switch {
	case s.event == policy.Spot:
		d.message += fmt.Sprintf("at least %d of its %s must run there", s.Least, text.Count(s.replicas, "replica"))
		d.remedy = "let enough of its pods run on nodes that are not spot nodes"
	case s.Least == 1 || s.replicas <= s.needed:
		d.message += "it has only " + text.Count(s.replicas, "replica")
		d.remedy = "run more replicas, and keep them apart"
	default:
		const reason = "its %d replicas can use only %s, so that takes at least %d"
		d.message += fmt.Sprintf(reason, s.replicas, text.Count(s.Domains, words.domain), s.Least)
		d.remedy = "let it run in more " + words.domain + "s"
	}
	if w.Autoscaler != nil {
		label := "scales down to " + text.Count(s.replicas, "replica")
		d.related = []fieldRef{inObject(w.Autoscaler.Object, w.Autoscaler.MinField, label)}
	}
	return d
}
