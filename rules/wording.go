package rules

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/text"
)

func refs(workloads []*cluster.Workload) string {
	var names []string
	for _, w := range workloads {
		// The workloads of one resource go by its name.
		if name := w.Ref.String(); len(names) == 0 || names[len(names)-1] != name {
			names = append(names, name)
		}
	}
	return text.List(names)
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

// amountOf writes "500m cpu" or "3 pods".
func amountOf(name corev1.ResourceName, value int64) string {
	if name == corev1.ResourcePods {
		return text.Count(int(value), "pod slot")
	}
	return cluster.Format(name, value) + " " + string(name)
}

func selectorText(selector *metav1.LabelSelector) string {
	if text := cluster.Compile(selector).String(); text != "" {
		return text
	}
	return "{}"
}

// classText writes "class batch (100)", or "no class (0)".
func classText(pod *cluster.Pod) string {
	switch {
	case pod.PriorityClass != nil && pod.Spec.PriorityClassName == "":
		return fmt.Sprintf("the default class %s (%d)", pod.PriorityClass.Name, pod.Priority)
	case pod.Spec.PriorityClassName != "":
		return fmt.Sprintf("class %s (%d)", pod.Spec.PriorityClassName, pod.Priority)
	}
	return fmt.Sprintf("no class (%d)", pod.Priority)
}

func certainty(proved bool) finding.Severity {
	if proved {
		return finding.Error
	}
	return finding.Warning
}

// when writes the event of a fault as a clause: "when any of 12 nodes in pool
// general is drained". It is empty for apply.
func when(f *analysis.Fault) string {
	d := f.Event.Kind.Definition()
	if d.Scope == "" {
		return strings.TrimRight(" "+d.Clause, " ")
	}
	return " when " + anyOf(f) + " " + d.Clause
}

func anyOf(f *analysis.Fault) string {
	switch scope := f.Event.Kind.Scope(); {
	case len(f.Targets) <= 3:
		return scope + " " + strings.Replace(text.List(f.Targets), " and ", " or ", 1)
	case f.Pool != nil:
		return fmt.Sprintf("any of %s in pool %s", text.Count(len(f.Targets), scope), f.Pool.Name)
	default:
		return "any of " + text.Count(len(f.Targets), scope)
	}
}

// share writes "2 of 5 pods of Deployment shop/web", or "the pod of ...".
func share(some, all int, w *cluster.Workload) string {
	switch {
	case w.Part != "" && !strings.HasPrefix(w.Part, "shard "):
		return fmt.Sprintf("%d of %s of %s (%s)", some, text.Count(all, "pod"), w.Ref, w.Part)
	case w.Part != "":
		return fmt.Sprintf("%d of %s of a shard of %s", some, text.Count(all, "pod"), w.Ref)
	case w.Controller == cluster.BarePod:
		return w.Ref.String()
	case all == 1 && some == 1:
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
