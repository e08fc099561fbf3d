package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

var quantitySuspicious = rule{
	id:         "quantity-suspicious",
	summary:    "A quantity is valid, but almost certainly has the wrong unit.",
	severities: onlyWarning,
	explanation: `
		'memory: 512m' is about half a byte, because 'm' means thousandths, and 'memory: 512' is 512 bytes. As a
		request, either lets the scheduler overcommit the node; as a limit, either keeps the container from starting.
		'cpu: 500' is five hundred cores.`,
	example: example{documents: documents{app{container: `
resources: {requests: {memory: 512m}} #-
resources: {requests: {memory: 512Mi}} #+`}}},
	check: checkQuantities,
}

// leastSensibleBytes is less memory or storage than any process needs.
const leastSensibleBytes = 100_000

var resourcesWithUnits = []corev1.ResourceName{
	corev1.ResourceCPU,
	corev1.ResourceMemory,
	corev1.ResourceEphemeralStorage,
}

func checkQuantities(p *pass) {
	for _, w := range p.Accepted() {
		for parent, resources := range resourcesIn(&w.Template.Spec) {
			for _, name := range resourcesWithUnits {
				checkQuantity(p, w, parent, "requests", name, resources.Requests[name])
				checkQuantity(p, w, parent, "limits", name, resources.Limits[name])
			}
		}
	}
}

// checkQuantity looks at the field resources.KEY.NAME of a container or a pod.
func checkQuantity(
	p *pass, w *cluster.Workload, parent source.Field, key string, name corev1.ResourceName, quantity resource.Quantity,
) {
	actual, intended := misreading(name, quantity)
	if actual == "" {
		return
	}
	// The remedy of pod-too-large already points out a missing "m".
	if name == corev1.ResourceCPU && key == "requests" && isTooLarge(p, w) {
		return
	}
	d := draft{
		at:      inPod(w, parent.Key("resources", key, string(name)), actual),
		message: fmt.Sprintf("%s sets %s.%s to %s, which means %s", w.Ref, key, name, quantity.String(), actual),
		remedy:  "add the unit that you mean",
	}
	if intended != "" {
		const tradeoff = "the unit is a guess, and the pod's size changes with it"
		d.remedy = "did you mean " + intended + "?"
		d.proposals = propose("write "+intended, tradeoff, set(w.Object, d.at.field, intended))
	}
	p.report(d)
}

func isTooLarge(p *pass, w *cluster.Workload) bool {
	return slices.ContainsFunc(p.analysis.Faults, func(f analysis.Fault) bool {
		return f.Workload == w && f.Cause().Reason == analysis.TooLarge
	})
}

// misreading says what a suspicious quantity really is, and what was probably meant. Both are empty for a sound one.
func misreading(name corev1.ResourceName, quantity resource.Quantity) (actual, intended string) {
	amount := resources.ValueOf(name, quantity)
	if name == corev1.ResourceCPU {
		return misreadCores(amount / 1000)
	}
	if amount == 0 || amount >= leastSensibleBytes {
		return "", ""
	}
	if millibytes := quantity.MilliValue(); millibytes%1000 != 0 {
		return fmt.Sprintf("%g bytes", quantity.AsApproximateFloat64()), fmt.Sprintf("%dMi", millibytes)
	}
	return "only " + text.Count(int(amount), "byte"), fmt.Sprintf("%dMi", amount)
}

func misreadCores(cores int64) (actual, intended string) {
	if !looksLikeMillicores(cores) {
		return "", ""
	}
	// A larger number is more likely an amount of memory under the wrong key.
	if cores < leastSensibleBytes {
		intended = fmt.Sprintf("%dm", cores)
	}
	return fmt.Sprintf("%d whole cores", cores), intended
}
