package rules

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/proof"
	"github.com/schedlint/schedlint/internal/sim/survey"
	"github.com/schedlint/schedlint/internal/text"
)

var insufficientCapacity = rule{
	id:             "insufficient-capacity",
	summary:        "The pods do not all fit, at the declared replicas or at the autoscaler's maximum.",
	severities:     errorOrWarning,
	needsInventory: true,
	explanation: `
		Fit is decided by requests, not by what the pods use, and a pod needs its room on one node: free CPU that is scattered
		over several does not help.

		It is an error when the workload alone cannot fit, or when the workloads that are confined to the same nodes ask for
		more than those have; the error then goes to the one that the simulation leaves shortest. It is a warning when another
		order of arrival might pack better, and at the autoscaler's maximum. 'schedlint capacity' says how many nodes to add.`,
	example: example{inventory: threeNodes, documents: documents(app{spec: "replicas: 8 #-\nreplicas: 4 #+", container: "resources: {requests: {cpu: 1500m}}"})},
	check: func(p *pass) {
		for _, s := range p.stranded(survey.NoRoom) {
			switch {
			case s.w.Controller == cluster.DaemonSet:
			case s.bound != nil && s.bound.Kind == proof.Resources:
				p.strand(s, tooManyAlone(s))
			case s.together != nil:
				p.strand(s, tooManyTogether(s))
			default:
				p.strandAsDiagnosed(s)
			}
		}
	},
}

func tooManyAlone(s *stranding) draft {
	name, most := s.bound.Resource, s.bound.Most
	d := draft{at: replicasOf(s.w), remedy: "add a node, or lower the requests",
		message: fmt.Sprintf("each needs %s%s, and the %s that it may use %s room for %d", amountOf(name, s.w.Pod.Requests.Get(name)), breakdown(s.w, name),
			text.Plural(s.bound.Nodes, "one node", text.Count(s.bound.Nodes, "node")), text.Plural(s.bound.Nodes, "has", "have"), most)}
	if request := requestOf(s.w, name); !slices.Equal(request.field, d.at.field) {
		d.related = append(d.related, request)
	}
	if most > 0 {
		d.remedy = "add a node, lower the requests, or " + s.fewerReplicas(most)
	}
	if s.Diagnosis.Cause == survey.NoRoom {
		why := explainRoom(s.w, s.Diagnosis)
		d.related, d.message = append(d.related, why.related...), d.message+waitsBehind(s.w, s.Diagnosis)
	}
	return d
}

func tooManyTogether(s *stranding) draft {
	o := s.together
	d := draft{at: replicasOf(s.w), remedy: "add nodes, or lower requests or replicas; `schedlint capacity` says how many nodes",
		message: fmt.Sprintf("it and %s ask for %s in all, and the %s that they may use %s %s for them", text.Count(len(o.Runs)-1, "other workload"),
			amountOf(o.Resource, o.Demand), text.Plural(o.Nodes, "one node", text.Count(o.Nodes, "node")), text.Plural(o.Nodes, "has", "have"), cluster.Format(o.Resource, o.Supply))}
	d.message += waitsBehind(s.w, s.Diagnosis)
	for _, rival := range o.Runs {
		if rival != s.Run {
			d.related = append(d.related, spot{rival.Object, requestOf(rival.Workload, o.Resource).field,
				fmt.Sprintf("%s with %s each", text.Count(rival.Replicas, "pod"), amountOf(o.Resource, rival.Pod.Requests.Get(o.Resource)))})
		}
	}
	return d
}
