package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

var disruptedByConsolidation = rule{
	id:             "disrupted-by-consolidation",
	summary:        "Karpenter may evict a Job, which then starts over or fails.",
	severities:     onlyNote,
	needsInventory: true,
	explanation: `
		By default Karpenter empties any node whose pods fit elsewhere, at once. The last pods of a Job leave their nodes half
		empty, so they are the likeliest to go.

		It is quiet where the pool consolidates only empty nodes, for pods that are marked 'karpenter.sh/do-not-disrupt' or
		held by a budget, for hooks, and for Jobs whose deadline is ten minutes or less.`,
	example: example{inventory: `
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: default}`, documents: documents(plain(`
apiVersion: batch/v1
kind: Job
metadata: {name: export}
spec:
  template:
    metadata: {annotations: {karpenter.sh/do-not-disrupt: "true"}} #+
    spec:
      restartPolicy: Never
      containers: [{name: main, image: shop/export:1.0, resources: {requests: {cpu: 2}}}]`))},
	check: func(p *pass) {
		const brief = 600
		for _, w := range p.Accepted() {
			hosts := p.analysis.Hosts(w)
			i := slices.IndexFunc(
				hosts,
				func(n *cluster.Node) bool { return n.Pool.Karpenter != nil && n.Pool.Karpenter.Consolidates },
			)
			if w.Controller != cluster.Job || i < 0 ||
				cmp.Or(w.Template.Annotations[doNotDisrupt], "false") != "false" ||
				len(w.Budgets) > 0 ||
				stepOf(w.Object).value != "" {
				continue
			}
			deadline := w.Fields.PodSpec[:len(w.Fields.PodSpec)-2].Key("activeDeadlineSeconds")
			if seconds, set := source.Int(
				source.Get(w.Node(), deadline...),
			); set && seconds <= brief ||
				*cmp.Or(w.Pod.Spec.ActiveDeadlineSeconds, new(int64(brief+1))) <= brief {
				continue
			}
			outcome := "which then starts over"
			if w.Disruptions == 0 {
				outcome = "which fails the Job, as its backoffLimit is 0"
			}
			p.report(draft{
				at:     named(w, ""),
				remedy: fmt.Sprintf("annotate its pods with %s: \"true\"", doNotDisrupt),
				message: fmt.Sprintf(
					"Karpenter may consolidate the nodes of pool %s and evict a pod of %s, %s",
					hosts[i].Pool.Name,
					w.Ref,
					outcome,
				),
				proposals: annotate(w, doNotDisrupt, "true", "its nodes stay until the Job ends"),
			})
		}
	},
}
