package quotas

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
)

// scopes narrow a quota to the pods that match them all.
type scopes []corev1.ScopedResourceSelectorRequirement

// scopesOf joins a quota's scopes and its scopeSelector.
func scopesOf(spec *corev1.ResourceQuotaSpec) scopes {
	var all scopes
	for _, name := range spec.Scopes {
		scope := corev1.ScopedResourceSelectorRequirement{ScopeName: name, Operator: corev1.ScopeSelectorOpExists}
		all = append(all, scope)
	}
	if spec.ScopeSelector != nil {
		all = append(all, spec.ScopeSelector.MatchExpressions...)
	}
	return all
}

// parenthesis names the scopes after a quota in a message. It is empty if there are none.
func (s scopes) parenthesis() string {
	if len(s) == 0 {
		return ""
	}
	var phrases []string
	for _, scope := range s {
		phrase := string(scope.ScopeName)
		if len(scope.Values) > 0 {
			phrase += fmt.Sprintf(" %s %s", scope.Operator, strings.Join(scope.Values, ", "))
		}
		phrases = append(phrases, phrase)
	}
	return " (for " + strings.Join(phrases, " and ") + ")"
}

func (s scopes) match(pod *Pod) bool { return lists.All(s, pod.isIn) }

func (p *Pod) isIn(scope corev1.ScopedResourceSelectorRequirement) bool {
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating:
		return p.Spec.ActiveDeadlineSeconds != nil
	case corev1.ResourceQuotaScopeNotTerminating:
		return p.Spec.ActiveDeadlineSeconds == nil
	case corev1.ResourceQuotaScopeBestEffort:
		return p.isBestEffort()
	case corev1.ResourceQuotaScopeNotBestEffort:
		return !p.isBestEffort()
	case corev1.ResourceQuotaScopePriorityClass:
		return p.hasPriorityClassIn(scope)
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return p.hasCrossNamespaceAffinity()
	}
	return false
}

func (p *Pod) hasPriorityClassIn(scope corev1.ScopedResourceSelectorRequirement) bool {
	switch scope.Operator {
	case corev1.ScopeSelectorOpIn:
		return slices.Contains(scope.Values, p.PriorityClassName)
	case corev1.ScopeSelectorOpNotIn:
		return !slices.Contains(scope.Values, p.PriorityClassName)
	case corev1.ScopeSelectorOpDoesNotExist:
		return p.PriorityClassName == ""
	}
	return p.PriorityClassName != ""
}

func (p *Pod) hasCrossNamespaceAffinity() bool {
	for _, term := range podspec.Terms(p.Spec, p.Namespace, nil) {
		if term.Required && p.IgnoresRequiredTerms {
			continue
		}
		if len(term.Declared.Namespaces) > 0 || term.Declared.NamespaceSelector != nil {
			return true
		}
	}
	return false
}

func (p *Pod) isBestEffort() bool {
	for container := range podspec.Containers(p.Spec) {
		if setsCPUOrMemory(&container.Resources) {
			return false
		}
	}
	return p.Spec.Resources == nil || !setsCPUOrMemory(p.Spec.Resources)
}

func setsCPUOrMemory(r *corev1.ResourceRequirements) bool {
	isSet := func(list corev1.ResourceList) bool { return !list.Cpu().IsZero() || !list.Memory().IsZero() }
	return isSet(r.Requests) || isSet(r.Limits)
}
