package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/text"
)

// workloadsText writes "Deployment shop/api and Deployment shop/web".
func workloadsText(workloads []*cluster.Workload) string { return text.List(workloadNames(workloads)) }

func workloadNames(workloads []*cluster.Workload) []string {
	var names []string
	for _, w := range workloads {
		names = append(names, w.Ref.String())
	}
	// The workloads of one custom resource all have its name.
	return slices.Compact(names)
}

// possibleLosers names the workloads of which one is certain to be short of pods.
func possibleLosers(f *analysis.Fault) string {
	return "one of " + workloadsText(slices.Concat([]*cluster.Workload{f.Workload}, f.Rivals))
}

// affectedPods writes "at least 2 of 5 pods of Deployment shop/web".
func affectedPods(f *analysis.Fault) string {
	pods := podsText(f.Size, f.Desired, f.Workload)
	if f.AtLeast {
		return "at least " + pods
	}
	return pods
}

// podsText writes "2 of 5 pods of Deployment shop/web", or "the pod of Deployment shop/web".
func podsText(some, all int, w *cluster.Workload) string {
	switch {
	case strings.HasPrefix(w.Part, "shard "):
		return fmt.Sprintf("%d of %s of a shard of %s", some, text.Count(all, "pod"), w.Ref)
	case w.Part != "":
		return fmt.Sprintf("%d of %s of %s (%s)", some, text.Count(all, "pod"), w.Ref, w.Part)
	case w.Controller == cluster.BarePod:
		return w.Ref.String()
	case some == 1 && all == 1:
		return "the pod of " + w.Ref.String()
	case some > all:
		return fmt.Sprintf("%d pods of %s", some, w.Ref)
	case some == 2 && all == 2:
		return "both pods of " + w.Ref.String()
	case some == all:
		return fmt.Sprintf("all %d pods of %s", all, w.Ref)
	}
	return fmt.Sprintf("%d of %d pods of %s", some, all, w.Ref)
}

// hasTarget reports whether the fault's event happens to a node, a zone or a pool.
func hasTarget(f *analysis.Fault) bool { return f.Event.Kind.Scope() != "" }

// when writes the event of a fault, after a space: " when any of 12 nodes in pool general is drained".
// It is empty for applying the unit.
func when(f *analysis.Fault) string {
	clause := f.Event.Kind.Definition().Clause
	switch {
	case hasTarget(f):
		return " when " + targetsText(f) + " " + clause
	case clause != "":
		return " " + clause
	}
	return ""
}

// targetsText writes "zone a, b or c", or "any of 12 nodes".
func targetsText(f *analysis.Fault) string {
	const mostNamed = 3
	noun := f.Event.Kind.Scope()
	switch {
	case len(f.Targets) <= mostNamed:
		return noun + " " + alternatives(f.Targets)
	case f.Pool != nil:
		return fmt.Sprintf("any of %s in pool %s", text.Count(len(f.Targets), noun), f.Pool.Name)
	}
	return "any of " + text.Count(len(f.Targets), noun)
}

// alternatives writes "a, b or c".
func alternatives(names []string) string {
	return strings.Replace(text.List(names), " and ", " or ", 1)
}

// domainNoun is what people call the domains of a topology key.
func domainNoun(key string) string {
	switch key {
	case corev1.LabelHostname:
		return "node"
	case corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone:
		return "zone"
	case corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion:
		return "region"
	}
	return key + " domain"
}

// amountText writes "500m cpu" or "3 pod slots".
func amountText(name corev1.ResourceName, value int64) string {
	if name == corev1.ResourcePods {
		return text.Count(int(value), "pod slot")
	}
	return cluster.Format(name, value) + " " + string(name)
}

// requestText writes how much of a resource each pod of a workload requests.
func requestText(w *cluster.Workload, name corev1.ResourceName) string {
	return amountText(name, w.Pod.Requests.Get(name))
}

func selectorText(selector *metav1.LabelSelector) string {
	return cmp.Or(cluster.Compile(selector).String(), "{}")
}

// settingText writes a budget's "minAvailable: 2".
func settingText(b *cluster.Budget) string {
	_, setting := b.Bound()
	return setting
}

// priorityText writes "class batch (100)", or "no class (0)".
func priorityText(pod *cluster.Pod) string {
	switch {
	case pod.Spec.PriorityClassName != "":
		return fmt.Sprintf("class %s (%d)", pod.Spec.PriorityClassName, pod.Priority)
	case pod.PriorityClass != nil:
		return fmt.Sprintf("the default class %s (%d)", pod.PriorityClass.Name, pod.Priority)
	}
	return fmt.Sprintf("no class (%d)", pod.Priority)
}

// classText writes "batch (100)".
func classText(class *cluster.PriorityClass) string {
	return fmt.Sprintf("%s (%d)", class.Name, class.Value)
}
