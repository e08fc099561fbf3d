package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/text"
)

// addNearestMiss names the node that comes closest to taking a pod that is Pending in a dump.
func addNearestMiss(d *draft, f *analysis.Fault) {
	miss := f.NearestMiss
	if miss == nil {
		return
	}
	clauses := miss.Reasons.Clauses()
	if len(miss.Lacks) > 0 {
		clauses = append(clauses, "lacks "+amountsText(miss.Lacks))
	} else if len(clauses) > 0 {
		clauses[0] = "has enough room but " + clauses[0]
	}
	d.message += fmt.Sprintf("; the closest fit is node %s, which %s", miss.Node.Name, text.List(clauses))
}

// useVerifiedRemedies replaces the rule's advice with the remedies that the analysis has tried on a dump, if any.
func useVerifiedRemedies(d *draft, f *analysis.Fault) {
	var remedies []string
	for _, remedy := range f.Remedies {
		remedies = append(remedies, remedyText(f.Workload, remedy))
	}
	if len(remedies) > 0 {
		d.remedy = strings.Join(remedies, "; or ") + " (verified by simulation)"
	}
}

func remedyText(w *cluster.Workload, r analysis.Remedy) string {
	switch r.Action {
	case analysis.Uncordon:
		return uncordonText(r.Nodes)
	case analysis.MovePod:
		return fmt.Sprintf("evict pod %s/%s from node %s, since its replacement fits elsewhere",
			r.Pod.Ref.Namespace, r.Pod.Ref.Name, r.Nodes[0].Name)
	case analysis.HonorTaints:
		return "set nodeTaintsPolicy: Honor on its spread constraints"
	case analysis.SoftenSpread:
		return "set whenUnsatisfiable: ScheduleAnyway on its spread constraints" + withoutMinDomains(w.Pod.Spreads...)
	case analysis.SoftenAntiAffinity:
		return "make its anti-affinity preferred, and replace all its pods"
	case analysis.LowerRequests:
		return "lower each pod's requests to " + amountsText(r.Requests)
	case analysis.Tolerate:
		return "add a toleration for " + r.Taint.ToString()
	case analysis.DropSelection:
		return "remove its nodeSelector and required node affinity"
	}
	return addNodesText(r.Nodes)
}

func uncordonText(nodes []*cluster.Node) string {
	const mostNamed = 4
	var names []string
	for _, node := range nodes {
		names = append(names, node.Name)
	}
	return fmt.Sprintf("uncordon %s %s", text.Plural(len(names), "node", "nodes"), text.Some(names, mostNamed))
}

func addNodesText(nodes []*cluster.Node) string {
	words := "add " + text.Count(len(nodes), "node")
	if pool := nodes[0].Pool; pool.Named {
		words += " to pool " + pool.Name
	} else {
		// A pool without a name of its own is called "like n1".
		words += " " + pool.Name
	}
	var zones []string
	for _, node := range nodes {
		if zone := node.Zone(); zone != "" && !slices.Contains(zones, zone) {
			zones = append(zones, zone)
		}
	}
	if len(zones) > 0 {
		words += fmt.Sprintf(", in %s %s", text.Plural(len(zones), "zone", "zones"), text.List(zones))
	}
	return words
}

func amountsText(amounts []resources.Amount) string {
	var words []string
	for _, amount := range amounts {
		words = append(words, amountText(amount.Name, amount.Value))
	}
	return text.List(words)
}
