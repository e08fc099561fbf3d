package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

var singleFailureDomain = rule{
	id:         "single-failure-domain",
	summary:    "All replicas land on one node or in one zone, or nothing keeps them apart.",
	severities: warningOrNote,
	general:    true,
	explanation: `
		The scheduler spreads replicas a little by default, but that is one score among seven, and an emptier or preferred node
		outweighs it. Declaring any spread constraint switches the default off, and keeping pods apart by node says nothing
		about zones.

		It is a warning when the simulation puts all replicas in one place although two or more could take them, and a note
		for several replicas with neither anti-affinity nor a spread constraint.`,
	example: example{documents: documents(app{spec: "replicas: 3", pod: `
topologySpreadConstraints: #+
  - maxSkew: 1 #+
    topologyKey: topology.kubernetes.io/zone #+
    whenUnsatisfiable: ScheduleAnyway #+
    labelSelector: {matchLabels: {app: web}} #+`})},
	check: func(p *pass) {
		for _, w := range p.Accepted() {
			together := slices.ContainsFunc(w.Pod.Terms, func(t *cluster.Term) bool { return t.Required && !t.Anti })
			if !serves(w) || w.Replicas < 2 || together || w.Pod.Spec.NodeName != "" || p.claimed(w.Object, clustering) {
				continue
			}
			if p.survey != nil && p.reportHuddle(w) {
				continue
			}
			if len(w.Pod.Spreads)+len(w.Pod.Ports) == 0 && !slices.ContainsFunc(w.Pod.Terms, func(t *cluster.Term) bool { return t.Anti }) {
				p.report(draft{severity: finding.Note, at: replicasOf(w), remedy: spreadRemedy(corev1.LabelTopologyZone),
					message: fmt.Sprintf("only the scheduler's default preference keeps the %d replicas of %s apart", w.Replicas, w.Ref)})
			}
		}
	},
}

func spreadRemedy(key string) string { return "add a topologySpreadConstraint on " + key }

// reportHuddle reports replicas that all landed in one place, if they did.
func (p *pass) reportHuddle(w *cluster.Workload) bool {
	run := p.survey.Sim.RunOf(w)
	if p.survey.Broken(run) {
		return false
	}
	var nodes []*scheduler.Node
	for pod := range run.Pods() {
		if pod.Node == nil || len(nodes) > 0 && pod.Node.Zone() != nodes[0].Zone() {
			return false
		}
		nodes = append(nodes, pod.Node)
	}
	if len(nodes) < 2 {
		return false
	}
	event, key := scenario.Event{Kind: scenario.FailZone, Target: nodes[0].Zone()}, corev1.LabelTopologyZone
	elsewhere := func(n *scheduler.Node) bool { return n.Zone() != event.Target && n.Zone() != "" && event.Target != "" }
	if !slices.ContainsFunc(nodes, func(n *scheduler.Node) bool { return n != nodes[0] }) {
		event, key = scenario.Event{Kind: scenario.FailNode, Target: nodes[0].Name}, corev1.LabelHostname
		elsewhere = func(n *scheduler.Node) bool { return n != nodes[0] }
	}
	if !p.survey.Prover.CouldUse(run, elsewhere) {
		return false
	}
	p.report(draft{at: replicasOf(w), scenario: event.String(), remedy: spreadRemedy(key),
		message: fmt.Sprintf("the %d replicas of %s all land in %s %s, although others could take them, so one failure takes the workload down",
			len(nodes), w.Ref, event.Kind.Scope(), event.Target)})
	return true
}
