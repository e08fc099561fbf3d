package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/text"
)

// addRelief adds the nearest miss and the verified remedies of pods that are Pending in a dump.
func addRelief(d *draft, f *analysis.Fault) {
	if m := f.NearestMiss; m != nil {
		clauses := m.Reasons.Clauses()
		if len(m.Lacks) > 0 {
			clauses = append(clauses, "lacks "+amounts(m.Lacks))
		} else if len(clauses) > 0 {
			clauses[0] = "has the room, but " + clauses[0]
		}
		d.message += fmt.Sprintf("; the nearest miss is node %s, which %s", m.Node.Name, text.List(clauses))
	}
	var remedies []string
	for _, remedy := range f.Remedies {
		remedies = append(remedies, remedyText(remedy))
	}
	if len(remedies) > 0 {
		d.remedy = strings.Join(remedies, "; or ") + " (verified by simulation)"
	}
}

func amounts(list []cluster.Amount) string {
	var words []string
	for _, amount := range list {
		words = append(words, amountOf(amount.Name, amount.Value))
	}
	return text.List(words)
}

func remedyText(r analysis.Remedy) string {
	var names, zones []string
	for _, node := range r.Nodes {
		names = append(names, node.Name)
		if node.Zone() != "" && !slices.Contains(zones, node.Zone()) {
			zones = append(zones, node.Zone())
		}
	}
	switch r.Action {
	case analysis.Uncordon:
		return fmt.Sprintf("uncordon %s %s", text.Plural(len(names), "node", "nodes"), text.Some(names, 4))
	case analysis.MovePod:
		return fmt.Sprintf(
			"evict pod %s/%s from node %s, as its replacement fits elsewhere",
			r.Pod.Ref.Namespace,
			r.Pod.Ref.Name,
			names[0],
		)
	case analysis.HonourTaints:
		return "give its spread constraints nodeTaintsPolicy: Honor"
	case analysis.SoftenSpread:
		return "give its spread constraints whenUnsatisfiable: ScheduleAnyway"
	case analysis.SoftenAntiAffinity:
		return "make its anti-affinity preferred, and replace all its pods"
	case analysis.LowerRequests:
		return "lower each pod's requests to " + amounts(r.Requests)
	case analysis.Tolerate:
		return "let it tolerate " + r.Taint.ToString()
	case analysis.DropSelection:
		return "remove its node selection"
	}
	words := "add " + text.Count(len(names), "node")
	if pool := r.Nodes[0].Pool; pool.Named {
		words += " to pool " + pool.Name
	} else {
		words += " " + pool.Name
	}
	if len(zones) > 0 {
		words += fmt.Sprintf(", in %s %s", text.Plural(len(zones), "zone", "zones"), text.List(zones))
	}
	return words
}

func (p *pass) explainFit(w *cluster.Workload, node *cluster.Node) draft {
	if node.Added {
		return draft{
			at:      named(w, ""),
			message: "it waits for a node that pool " + node.Pool.Name + " can add",
			remedy:  "if none comes, read the autoscaler's events",
		}
	}
	for _, mount := range p.Storage.Mounts(w, w.Pod, 0) {
		if mount.Unserved() {
			return draft{
				at:      fieldRef{object: w.Object, field: mount.Field},
				message: fmt.Sprintf("claim %s is not bound, and %s", mount.Ref.Name, mount.Unknown),
				remedy:  "kubectl describe pvc says what the claim waits for; it may need a volume, or a storage class that makes one",
			}
		}
	}
	return draft{at: named(w, ""), message: "nothing in the dump keeps it off node " + node.Name,
		remedy: "if it is not just new, take the dump again with pv,pvc,storageclasses,csinodes"}
}
