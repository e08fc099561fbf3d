package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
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

// podsOf writes "the pods of Deployment shop/web", or "Pod shop/debug" for pods without a controller.
func podsOf(workloads ...*cluster.Workload) string {
	if lists.All(workloads, isBarePod) {
		return workloadsText(workloads)
	}
	return "the pods of " + workloadsText(workloads)
}

// anyPodOf writes "a pod of Deployment shop/api or Deployment shop/web", or "Pod shop/debug".
func anyPodOf(workloads ...*cluster.Workload) string {
	names := alternatives(workloadNames(workloads))
	if lists.All(workloads, isBarePod) {
		return names
	}
	return "a pod of " + names
}

func isBarePod(w *cluster.Workload) bool { return w.Controller == cluster.BarePod }

// possibleLosers names the workloads of which one is certain to be short of pods.
func possibleLosers(f *analysis.Fault) string {
	names := workloadNames(slices.Concat([]*cluster.Workload{f.Workload}, f.Rivals))
	switch len(names) {
	case 1:
		return names[0]
	case 2:
		return "either " + alternatives(names)
	}
	return "at least one of " + text.List(names)
}

// affectedPods writes "at least 2 of 5 pods of Deployment shop/web".
func affectedPods(f *analysis.Fault) string {
	pods := podsText(f.Size, f.Desired, f.Workload)
	if f.SizeIsMinimum {
		return "at least " + pods
	}
	return pods
}

// podsText writes "2 of 5 pods of Deployment shop/web", or "the pod of Deployment shop/web".
func podsText(some, all int, w *cluster.Workload) string {
	owner := partText(w)
	if strings.HasPrefix(w.Part, "shard ") {
		owner = "a shard of " + w.Ref.String() // So that the findings of all shards are one.
	}
	switch {
	case w.Sample != "":
		return "a pod of " + owner
	case w.Controller == cluster.BarePod:
		return owner
	case some == 1 && all == 1:
		return "the pod of " + owner
	case some > all:
		return fmt.Sprintf("%s of %s", text.Count(some, "pod"), owner)
	case some == 2 && all == 2:
		return "both pods of " + owner
	case some == all:
		return fmt.Sprintf("all %d pods of %s", all, owner)
	}
	return fmt.Sprintf("%d of %d pods of %s", some, all, owner)
}

// partText writes "RayCluster ml/train (head)", or only the name of a workload that is all of its object.
func partText(w *cluster.Workload) string {
	if w.Part == "" {
		return w.Ref.String()
	}
	return fmt.Sprintf("%s (%s)", w.Ref, w.Part)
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
	case f.Pool != nil && !f.Pool.Named:
		// A pool without a name of its own is called "like n1".
		return fmt.Sprintf("any of %s %s", text.Count(len(f.Targets), noun), f.Pool.Name)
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

// onlyCanRun writes "only 3 zones can run it".
func onlyCanRun(count int, noun string) string {
	if count == 0 {
		return "no " + noun + " can run it"
	}
	return "only " + text.Count(count, noun) + " can run it"
}

func resourceText(name corev1.ResourceName) string {
	if name == corev1.ResourceCPU {
		return "CPU"
	}
	return string(name)
}

// amountText writes "500m CPU", "2Gi of memory" or "3 pod slots".
func amountText(name corev1.ResourceName, value int64) string {
	switch name {
	case corev1.ResourcePods:
		return text.Count(int(value), "pod slot")
	case corev1.ResourceMemory, corev1.ResourceEphemeralStorage:
		return resources.Format(name, value) + " of " + resourceText(name)
	}
	return resources.Format(name, value) + " " + resourceText(name)
}

// quantityText writes an amount of a resource that the sentence has already named. A bare "4" would be unclear for CPU.
func quantityText(name corev1.ResourceName, value int64) string {
	if name == corev1.ResourceCPU {
		return amountText(name, value)
	}
	return resources.Format(name, value)
}

// requestVerb is "request", except for pod slots, which no manifest asks for.
func requestVerb(name corev1.ResourceName) string {
	if name == corev1.ResourcePods {
		return "need"
	}
	return "request"
}

// requestText writes how much of a resource each pod of a workload requests.
func requestText(w *cluster.Workload, name corev1.ResourceName) string {
	return amountText(name, w.Pod.Requests.Get(name))
}

func selectorText(selector *metav1.LabelSelector) string {
	return cmp.Or(selectors.Compile(selector).String(), "{}")
}

// settingText writes a budget's "minAvailable: 2".
func settingText(b *cluster.Budget) string {
	_, setting := b.Setting()
	return setting
}

// priorityText writes "PriorityClass batch (100)", or "no PriorityClass (priority 0)".
func priorityText(pod *cluster.Pod) string {
	switch {
	case pod.Spec.PriorityClassName != "":
		return fmt.Sprintf("PriorityClass %s (%d)", pod.Spec.PriorityClassName, pod.Priority)
	case pod.PriorityClass != nil:
		return fmt.Sprintf("the default PriorityClass %s (%d)", pod.PriorityClass.Name, pod.Priority)
	}
	return fmt.Sprintf("no PriorityClass (priority %d)", pod.Priority)
}

// namespacesText writes "namespace shop", or "namespaces prod-*, shop".
func namespacesText(globs []string) string {
	isOne := len(globs) == 1 && !strings.ContainsAny(globs[0], "*?[{")
	if isOne {
		return "namespace " + globs[0]
	}
	return "namespaces " + strings.Join(globs, ", ")
}

// classText writes "batch (100)".
func classText(class *priorities.PriorityClass) string {
	return fmt.Sprintf("%s (%d)", class.Name, class.Value)
}
