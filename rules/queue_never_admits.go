package rules

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/admission"
)

var queueNeverAdmits = rule{
	id:         "queue-never-admits",
	summary:    "Kueue can never admit a job, or a gang can never be complete.",
	severities: errorOrWarning,
	explanation: `
		Such a job stays suspended, and has no Pending pod that would show it. Kueue admits all pods of a job together,
		so the job must fit into its ClusterQueue's quota and what the cohort lends. The queue must also select the
		namespace, cover each requested resource, have a flavor that the pods select and tolerate, and not be stopped.
		A job that only has to wait for others is no fault.
		It is a warning if something that is not defined here may mend it: a queue, a flavor, another member of the
		cohort, Kueue's configuration, or further pods of a PodGroup.`,
	example: example{documents: documents{plain(`
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata: {name: any}`), plain(`
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: batch}
spec:
  namespaceSelector: {}
  resourceGroups:
    - coveredResources: [cpu]
      flavors: [{name: any, resources: [{name: cpu, nominalQuota: 8}]}]`), plain(`
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: batch}
spec: {clusterQueue: batch}`), plain(`
apiVersion: batch/v1
kind: Job
metadata:
  name: render
  labels: {kueue.x-k8s.io/queue-name: batch}
spec:
  parallelism: 10 #-
  parallelism: 8 #+
  template:
    spec:
      restartPolicy: Never
      containers: [{name: render, image: shop/render:1.0, resources: {requests: {cpu: 1}}}]`)}},
	check: checkQueues,
}

func checkQueues(p *pass) {
	isReported := map[*manifest.Object]bool{}
	for w, refusal := range p.refusals(admission.NotAdmitted) {
		if isReported[w.Object] {
			continue
		}
		isReported[w.Object] = true
		message := fmt.Sprintf("%s will never be admitted by its queue: %s", w.Ref, refusal.Reason)
		if refusal.Doubtful {
			message = fmt.Sprintf("%s stays in its queue: %s (%s)", w.Ref, refusal.Reason, refusal.Unless)
		}
		p.report(draft{
			severity: errorIf(!refusal.Doubtful),
			scenario: admissionScenario,
			at:       inObject(w.Object, refusal.Field, ""),
			related:  []fieldRef{inObject(refusal.By, refusal.ByField, "this holds it back")},
			message:  message,
			remedy:   refusal.Remedy,
		})
	}
}
