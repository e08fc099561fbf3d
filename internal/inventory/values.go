package inventory

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// This file reads the labels, taints and resources of the short form.

func (r *reader) readLabels(e entry) map[string]string {
	labels := map[string]string{}
	for _, key := range e.keys() {
		label := e.key(key)
		labels[key] = label.text()
		r.checkLabel(label, key, label.text())
	}
	return labels
}

func (r *reader) checkLabel(e entry, key, value string) {
	const characters = `at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end`
	const notAllowed = ", which Kubernetes does not allow"
	if complaints := content.IsLabelKey(key); len(complaints) > 0 {
		r.refuse(e, "has the key "+source.Quote(key)+notAllowed, `use an optional domain and "/", then `+characters)
	} else if complaints := content.IsLabelValue(value); len(complaints) > 0 {
		r.refuse(e, "has the value "+source.Quote(value)+notAllowed, "use "+characters)
	}
}

func (r *reader) readTaints(e entry) (taints []corev1.Taint) {
	for _, item := range e.items() {
		taints = append(taints, r.readTaint(item))
	}
	return taints
}

// readTaint reads a mapping, or KEY=VALUE:EFFECT as kubectl takes it.
func (r *reader) readTaint(e entry) corev1.Taint {
	key := e.key("key").text()
	value := e.key("value").text()
	effect := e.key("effect").text()
	if effect == "" {
		key, effect, _ = strings.Cut(e.text(), ":")
		key, value, _ = strings.Cut(key, "=")
	}
	r.checkLabel(e, key, value)
	return corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)}
}

var standardResources = []string{"cpu", "memory", "pods", "ephemeral-storage"}

func (r *reader) readResources(e entry) corev1.ResourceList {
	for i := range e.size() {
		if comma, found := manifest.FindDecimalComma(e.node, 2*i); found {
			r.refuse(e.key(comma.Key), comma.Problem, comma.Remedy)
		}
	}
	resources := corev1.ResourceList{}
	for _, name := range e.keys() {
		value := e.key(name)
		amount, ok := manifest.Quantity(value.node)
		switch {
		case !ok || amount.Sign() < 0:
			problem := fmt.Sprintf("is %s, but must be a quantity of 0 or more", source.Describe(value.node))
			r.refuse(value, problem, manifest.QuantityRemedy(value.text()))
		case !isResourceName(name):
			r.refuseResourceName(value, name)
		default:
			resources[corev1.ResourceName(name)] = amount
		}
	}
	return resources
}

func isResourceName(name string) bool {
	isExtended := strings.Contains(name, "/")
	isHugePages := strings.HasPrefix(name, corev1.ResourceHugePagesPrefix)
	isAttachLimit := strings.HasPrefix(name, corev1.ResourceAttachableVolumesPrefix)
	return slices.Contains(standardResources, name) || isExtended || isHugePages || isAttachLimit
}

func (r *reader) refuseResourceName(e entry, name string) {
	// "gpu" is one letter from "cpu", but lacks its domain.
	if meant, isNear := text.Closest(name, standardResources); isNear && name != "gpu" {
		r.refuse(e, "is no resource; did you mean "+meant+"?", "rename it to "+meant)
		return
	}
	const remedy = "use cpu, memory, pods, ephemeral-storage, hugepages-SIZE, " +
		"or a name with a domain such as nvidia.com/gpu"
	r.refuse(e, "is no resource", remedy)
}

// warnOfMissingUnits warns of sizes that no machine has. They are still read as they are written.
func (r *reader) warnOfMissingUnits(allocatable entry, size corev1.ResourceList) {
	const (
		leastMemory        = 16 << 20
		manyCores          = 500
		leastMemoryPerCore = 256 << 20
	)
	cores := size.Cpu().Value()
	bytes := size.Memory().Value()
	if bytes > 0 && bytes < leastMemory {
		unit := "Mi"
		if bytes < 1000 {
			unit = "Gi"
		}
		r.warnOfUnit(allocatable.key("memory"), text.Count(int(bytes), "byte")+" of memory", unit)
	}
	if cores >= manyCores && bytes/cores < leastMemoryPerCore {
		r.warnOfUnit(allocatable.key("cpu"), fmt.Sprint(cores, " whole CPUs"), "m")
	}
}

func (r *reader) warnOfUnit(amount entry, meaning, likelyUnit string) {
	r.problems = append(r.problems, finding.Finding{
		Rule:     "quantity-suspicious",
		Severity: finding.Warning,
		Location: amount.location(),
		Message:  fmt.Sprintf("%s is %s, which gives each node %s", amount.field, amount.text(), meaning),
		Remedy:   "write " + strings.TrimRight(amount.text(), "m") + likelyUnit,
	})
}
