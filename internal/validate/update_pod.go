package validate

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
)

func (u *update) pod(before, after *corev1.PodSpec) {
	const (
		mayOnlyGrow   = "may only be added to, and only the tolerationSeconds of an existing one may change"
		mayOnlyShrink = "may only be removed from a pod, and not added"
		mayOnlyFall   = "may be lowered, but not raised or removed"
	)
	u.refuseIf(!keepsTolerations(before, after), "spec.tolerations", mayOnlyGrow)
	u.refuseIf(addsGate(before, after), "spec.schedulingGates", mayOnlyShrink)
	u.refuseIf(extendsDeadline(before, after), "spec.activeDeadlineSeconds", mayOnlyFall)

	oldTemplate := &corev1.PodTemplateSpec{Spec: *WithoutDropped(before, u.Release)}
	newTemplate := &corev1.PodTemplateSpec{Spec: *WithoutDropped(after, u.Release)}
	oldTemplate, newTemplate = storedTemplates(oldTemplate, newTemplate)
	stored, updated := &oldTemplate.Spec, &newTemplate.Spec
	u.keepAdmitted(stored, updated)
	for _, spec := range []*corev1.PodSpec{stored, updated} {
		fillBarePodDefaults(spec)
		u.dropMutable(spec)
	}
	if isGated := len(before.SchedulingGates) > 0; isGated {
		const mayOnlyNarrow = "of a gated pod may only be added to"
		u.refuseIf(!keepsNodeSelector(before, after), "spec.nodeSelector", mayOnlyNarrow)
		u.refuseIf(!keepsNodeAffinity(before, after), "spec.affinity.nodeAffinity", mayOnlyNarrow)
		dropNodeSelection(stored)
		dropNodeSelection(updated)
	}
	u.immutable(diff("spec", stored, updated))
}

// fillBarePodDefaults fills in what a Pod gets, and a template does not.
func fillBarePodDefaults(spec *corev1.PodSpec) {
	fill(&spec.ServiceAccountName, "default")
	fillOptional(&spec.EnableServiceLinks, corev1.DefaultEnableServiceLinks)
	if *spec.TerminationGracePeriodSeconds < 0 {
		spec.TerminationGracePeriodSeconds = new(int64(1))
	}
	for _, container := range allContainers(spec) {
		for name, limit := range container.Resources.Limits {
			fillAmount(&container.Resources.Requests, name, limit)
		}
		for i := range container.Ports {
			if port := &container.Ports[i]; spec.HostNetwork {
				fill(&port.HostPort, port.ContainerPort)
			}
		}
	}
}

func fillAmount(list *corev1.ResourceList, name corev1.ResourceName, amount resource.Quantity) {
	if *list == nil {
		*list = corev1.ResourceList{}
	}
	if _, isSet := (*list)[name]; !isSet {
		(*list)[name] = amount
	}
}

// keepAdmitted gives the stored pod what the update writes out, where admission or the scheduler may have set it.
func (u *update) keepAdmitted(stored, updated *corev1.PodSpec) {
	if stored.NodeName == "" && updated.NodeName != "" {
		u.skip("spec.nodeName is accepted only if the pod runs on that node already")
		stored.NodeName = updated.NodeName
	}
	for _, class := range valuesOfType[*schedulingv1.PriorityClass](u.Declared, u.Existing) {
		if class.GlobalDefault && class.Name == updated.PriorityClassName {
			fill(&stored.PriorityClassName, class.Name)
		}
	}
	fill(&stored.Priority, updated.Priority)
	fill(&stored.PreemptionPolicy, updated.PreemptionPolicy)
	if stored.Overhead == nil {
		stored.Overhead = updated.Overhead
	}
	if stored.Resources != nil && updated.Resources != nil && len(stored.Resources.Limits) > 0 {
		for name, request := range updated.Resources.Requests {
			fillAmount(&stored.Resources.Requests, name, request)
		}
	}
	old, current := allContainers(stored), allContainers(updated)
	for i := range min(len(old), len(current)) {
		u.keepLimitRangeDefaults(&old[i].Resources.Limits, current[i].Resources.Limits)
		u.keepLimitRangeDefaults(&old[i].Resources.Requests, current[i].Resources.Requests)
	}
}

// keepLimitRangeDefaults gives the stored container each written amount that a LimitRange may have given it.
func (u *update) keepLimitRangeDefaults(stored *corev1.ResourceList, updated corev1.ResourceList) {
	for _, limitRange := range valuesOfType[*corev1.LimitRange](u.Declared, u.Existing) {
		if cmp.Or(limitRange.Namespace, u.after.Ref.Namespace) != u.after.Ref.Namespace {
			continue
		}
		for _, item := range limitRange.Spec.Limits {
			for name, amount := range updated {
				offers := []resource.Quantity{
					item.Default[name],
					item.DefaultRequest[name],
					item.Max[name],
					item.Min[name],
				}
				if slices.ContainsFunc(offers, amount.Equal) {
					fillAmount(stored, name, amount)
				}
			}
		}
	}
}

// dropMutable leaves out the few things that a pod lets change.
func (u *update) dropMutable(spec *corev1.PodSpec) {
	// Later versions resize a pod only through a subresource, which an apply does not use.
	const firstWithResizeSubresource = 32
	isResizable := u.Release.Has(kube.InPlaceResize) && u.Release.Version < firstWithResizeSubresource
	spec.Tolerations = nil
	spec.ActiveDeadlineSeconds = nil
	spec.SchedulingGates = nil
	for _, container := range allContainers(spec) {
		container.Image = ""
		if isResizable {
			container.Resources = corev1.ResourceRequirements{}
		}
	}
}

func keepsTolerations(before, after *corev1.PodSpec) bool {
	return lists.All(before.Tolerations, func(old corev1.Toleration) bool {
		isKept := func(current corev1.Toleration) bool { return old.MatchToleration(&current) }
		return slices.ContainsFunc(after.Tolerations, isKept) || isDefaultToleration(old)
	})
}

// isDefaultToleration recognizes the two tolerations that admission puts back.
func isDefaultToleration(t corev1.Toleration) bool {
	isOfLostNode := t.Key == corev1.TaintNodeNotReady || t.Key == corev1.TaintNodeUnreachable
	return isOfLostNode && t.Operator == corev1.TolerationOpExists && t.Effect == corev1.TaintEffectNoExecute
}

func addsGate(before, after *corev1.PodSpec) bool {
	isOld := func(gate corev1.PodSchedulingGate) bool { return slices.Contains(before.SchedulingGates, gate) }
	return !lists.All(after.SchedulingGates, isOld)
}

func extendsDeadline(before, after *corev1.PodSpec) bool {
	old := before.ActiveDeadlineSeconds
	current := after.ActiveDeadlineSeconds
	return old != nil && (current == nil || *current > *old)
}

func keepsNodeSelector(before, after *corev1.PodSpec) bool {
	for key, old := range before.NodeSelector {
		if current, isSet := after.NodeSelector[key]; !isSet || current != old {
			return false
		}
	}
	return true
}

// keepsNodeAffinity reports whether each required term is still there, with at most more requirements at its end.
func keepsNodeAffinity(before, after *corev1.PodSpec) bool {
	terms := requiredNodeTerms(before)
	return len(terms) == 0 || slices.EqualFunc(terms, requiredNodeTerms(after), isNarrowedBy)
}

func isNarrowedBy(old, current corev1.NodeSelectorTerm) bool {
	startsWith := func(all, first []corev1.NodeSelectorRequirement) bool {
		return len(all) >= len(first) && equality.Semantic.DeepEqual(all[:len(first)], first)
	}
	return startsWith(current.MatchExpressions, old.MatchExpressions) &&
		startsWith(current.MatchFields, old.MatchFields)
}

func requiredNodeTerms(spec *corev1.PodSpec) []corev1.NodeSelectorTerm {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	required := spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	return valueOr(required, corev1.NodeSelector{}).NodeSelectorTerms
}
