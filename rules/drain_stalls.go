package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

var drainStalls = rule{
	id:             "drain-stalls",
	summary:        "A drain stops halfway because an evicted pod's replacement finds no node.",
	severities:     warningOrNote,
	needsInventory: true,
	explanation: `
		A drain never checks that the pods will fit elsewhere. It evicts as far as the budget allows; if a replacement stays
		Pending, the budget does not recover and the drain waits for ever.

		The upgrade of a pool can stall where no single drain does: each evicted pod that stays Pending uses up more of the
		budget, the node being drained still counts for a spread constraint, and a Pending pod may take the surge node.

		It is a note when the drain finishes but leaves a replacement Pending, which may hold up the next drain.`,
	example: example{inventory: threeNodes, documents: documents(
		app{
			spec:      "replicas: 6",
			container: "resources: {requests: {cpu: 2}} #-\nresources: {requests: {cpu: 1}} #+",
		},
		budget("web", "maxUnavailable: 1"+selectsWeb),
	)},
	word: func(p *pass, f *analysis.Fault) draft {
		if f.Effect == analysis.Pending {
			return wordPending(p, f)
		}
		w, spent := f.Workload, f.Cause()
		d := draft{at: replicasOf(w), related: []fieldRef{boundOf(spent.Budgets[0], "allows no further eviction")},
			message: fmt.Sprintf("a drain of %s stalls on %s: %s", anyOf(f), w.Ref, spent.Clause),
			remedy:  "let the budget allow more disruption, or have its missing pods replaced"}
		if f.Event.Kind == scenario.UpgradePool {
			d.message = fmt.Sprintf("the upgrade of %s stops at %s: %s", anyOf(f), stopOf(f.Upgrade), spent.Clause)
		}
		if spent.Unready {
			d.message += "; not even those that are not Ready can be evicted"
			d.remedy = "mend its pods, or set unhealthyPodEvictionPolicy: AlwaysAllow in the budget"
		}
		if f.Scheduler != "" {
			why := p.explain(&f.Causes[1])
			pod := "a replacement"
			if waiting := f.Causes[1].Workload; waiting != w {
				pod = "a pod of " + waiting.Ref.String()
			}
			d.message += fmt.Sprintf("; %s stays Pending, as %s", pod, why.message)
			d.remedy = why.remedy + "; or let the budget allow more disruption"
			d.proposals = why.proposals
			d.related = append(append(d.related, why.at), why.related...)
		}
		return d
	},
}

// stopOf writes "node n2, on pod db-1 of StatefulSet shop/db".
func stopOf(stop *scenario.EvictionRefusal) string {
	pod := "a pod"
	if stop.Pod != "" {
		pod = "pod " + stop.Pod
	}
	if stop.Workload.Controller == cluster.BarePod {
		return fmt.Sprintf("node %s, on %s", stop.Node.Name, stop.Workload.Ref)
	}
	return fmt.Sprintf("node %s, on %s of %s", stop.Node.Name, pod, stop.Workload.Ref)
}

// addUpgrade says where an upgrade stops, and what the provider does then. For a fault of single
// drains that is a side remark, so that clusters which differ only in it share the finding.
func (p *pass) addUpgrade(d *draft, f *analysis.Fault) {
	then := ""
	if p.Provider.Name != "" {
		then = "; " + p.Provider.Title + " " + p.Provider.StuckUpgrade
	}
	if stop := f.Upgrade; stop != nil && f.Event.Kind == scenario.UpgradePool {
		d.message += then
	} else if stop != nil {
		d.related = append(
			d.related,
			boundOf(
				stop.Budgets[0],
				fmt.Sprintf("an upgrade of pool %s stops at %s%s", stop.Node.Pool.Name, stopOf(stop), then),
			),
		)
	}
}
