package rules

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

var quantitySuspicious = rule{
	id:         "quantity-suspicious",
	summary:    "A quantity is valid, but evidently has the wrong unit.",
	severities: onlyWarning,
	explanation: `
		'memory: 512m' is about half a byte, since 'm' means thousandths, and 'memory: 512' is 512 bytes. As a request, either
		lets the scheduler overfill the node; as a limit, the container cannot start. 'cpu: 500' is five hundred cores.`,
	example: example{documents: documents(app{container: `
resources: {requests: {memory: 512m}} #-
resources: {requests: {memory: 512Mi}} #+`})},
	check: func(p *pass) {
		for _, w := range p.Accepted() {
			for container := range cluster.Containers(&w.Template.Spec) {
				p.checkQuantities(w, container.Field(), &container.Resources)
			}
			if resources := w.Template.Spec.Resources; resources != nil {
				p.checkQuantities(w, nil, resources)
			}
		}
	},
}

// suspiciousCores spares the odd sizes of real large machines, such as 128.
func suspiciousCores(cores int64) bool { return cores >= 100 && cores%50 == 0 || cores >= 500 }

// leastSensibleBytes is less than any process needs.
const leastSensibleBytes = 100_000

func (p *pass) checkQuantities(w *cluster.Workload, at source.Field, resources *corev1.ResourceRequirements) {
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
		for _, side := range []struct {
			key  string
			list corev1.ResourceList
		}{{"requests", resources.Requests}, {"limits", resources.Limits}} {
			quantity := side.list[name]
			means, meant := misreading(name, quantity)
			if means == "" || name == corev1.ResourceCPU && side.key == "requests" && p.fitsNowhere(w) {
				continue
			}
			field := w.InPod(at...).Key("resources", side.key, string(name))
			d := draft{at: fieldRef{w.Object, field, means}, remedy: "write the unit that you mean",
				message: fmt.Sprintf("%s has %s in %s.%s, which is %s", w.Ref, &quantity, side.key, name, means)}
			if meant != "" {
				d.remedy = "did you mean " + meant + "?"
				d.proposals = propose(
					"write "+meant,
					"the unit is a guess, and the pod's size changes with it",
					set(w.Object, field, meant),
				)
			}
			p.report(d)
		}
	}
}

// fitsNowhere reports whether the pod's size is a fault already, whose remedy
// names the slip.
func (p *pass) fitsNowhere(w *cluster.Workload) bool {
	return slices.ContainsFunc(
		p.analysis.Faults,
		func(f analysis.Fault) bool { return f.Workload == w && f.Cause().Reason == analysis.TooLarge },
	)
}

// misreading says what a suspicious quantity really is, and what was meant.
func misreading(name corev1.ResourceName, quantity resource.Quantity) (means, meant string) {
	amount := cluster.ValueOf(name, quantity)
	switch {
	case name == corev1.ResourceCPU && suspiciousCores(amount/1000):
		if amount/1000 < leastSensibleBytes {
			meant = fmt.Sprintf("%dm", amount/1000)
		}
		return fmt.Sprintf("%d whole cores", amount/1000), meant
	case name == corev1.ResourceCPU || amount == 0 || amount >= leastSensibleBytes:
		return "", ""
	case quantity.MilliValue()%1000 != 0:
		return fmt.Sprintf("%g bytes", quantity.AsApproximateFloat64()), fmt.Sprintf("%dMi", quantity.MilliValue())
	}
	return "only " + text.Count(int(amount), "byte"), fmt.Sprintf("%dMi", amount)
}
