package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

var disruptedByConsolidation = rule{
	id:             "disrupted-by-consolidation",
	summary:        "Karpenter may evict a Job's pod, which then starts over or fails the Job.",
	severities:     onlyNote,
	needsInventory: true,
	explanation: `
		By default Karpenter immediately drains any node whose pods fit elsewhere. The last pods of a Job leave their
		nodes half empty, so they are the most likely to be evicted.

		This is not reported if the pool consolidates only empty nodes, for pods that are marked
		'karpenter.sh/do-not-disrupt' or covered by a budget, for hooks, or for Jobs with a deadline of ten minutes or
		less.`,
	example: example{inventory: `
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: default}`, documents: documents{plain(`
apiVersion: batch/v1
kind: Job
metadata: {name: export}
spec:
  template:
    metadata: {annotations: {karpenter.sh/do-not-disrupt: "true"}} #+
    spec:
      restartPolicy: Never
      containers: [{name: main, image: shop/export:1.0, resources: {requests: {cpu: 2}}}]`)}},
	check: checkConsolidatedJobs,
}

func checkConsolidatedJobs(p *pass) {
	for _, w := range p.Accepted() {
		if w.Controller != cluster.Job || isShieldedFromKarpenter(w) || isShortJob(w) {
			continue
		}
		for _, node := range p.analysis.Hosts(w) {
			if consolidates(node.Pool) {
				p.report(consolidatedJobDraft(w, node.Pool))
				break
			}
		}
	}
}

func isShieldedFromKarpenter(w *cluster.Workload) bool {
	value := w.Template.Annotations[doNotDisrupt]
	isAnnotated := value != "" && value != "false"
	return isAnnotated || len(w.Budgets) > 0
}

// shortJobSeconds is the longest deadline of a Job that loses little by starting over.
const shortJobSeconds = 600

// isShortJob reports whether a Job is a hook, or it or its pods have a short deadline.
func isShortJob(w *cluster.Workload) bool {
	if installStepOf(w.Object).hook != "" {
		return true
	}
	jobSpec := w.Fields.PodSpec.Parent().Parent()
	jobDeadline, hasJobDeadline := source.Int(source.Get(w.Node(), jobSpec.Key("activeDeadlineSeconds")...))
	if hasJobDeadline && jobDeadline <= shortJobSeconds {
		return true
	}
	podDeadline := w.Pod.Spec.ActiveDeadlineSeconds
	return podDeadline != nil && *podDeadline <= shortJobSeconds
}

func consolidatedJobDraft(w *cluster.Workload, pool *cluster.Pool) draft {
	outcome := "which then starts over"
	if w.SurvivedDisruptions == 0 {
		outcome = "which fails the Job because its backoffLimit is 0"
	}
	message := fmt.Sprintf("Karpenter may consolidate the nodes of pool %s and evict a pod of %s, %s",
		pool.Name, w.Ref, outcome)
	return draft{
		at:        nameOf(w, ""),
		message:   message,
		remedy:    "annotate its pods with " + doNotDisrupt + `: "true"`,
		proposals: proposeAnnotation(w, doNotDisrupt, "true", "its nodes are kept until the Job finishes"),
	}
}
