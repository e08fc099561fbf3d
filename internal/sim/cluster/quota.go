package cluster

import (
	"fmt"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// QuotaLimit is one bound of a ResourceQuota that pods count against.
type QuotaLimit struct {
	Object *manifest.Object
	// Name is the key under spec.hard, such as requests.cpu.
	Name     corev1.ResourceName
	Resource corev1.ResourceName
	Hard     int64
	// Index is the limit's place in Cluster.Limits.
	Index    int
	ofLimits bool
	// scope is a parenthesis that names the quota's scopes, or empty.
	scope string
}

// Field is where the bound is written.
func (l *QuotaLimit) Field() source.Field { return source.Field{"spec", "hard", string(l.Name)} }

// Charge is what one pod takes from a QuotaLimit.
type Charge struct {
	Limit  *QuotaLimit
	Amount int64
}

type quota struct {
	scopes []corev1.ScopedResourceSelectorRequirement
	limits []*QuotaLimit
}

func (c *Cluster) readQuota(object *manifest.Object, declared *corev1.ResourceQuota) {
	q := &quota{}
	for _, scope := range declared.Spec.Scopes {
		q.scopes = append(
			q.scopes,
			corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists},
		)
	}
	if declared.Spec.ScopeSelector != nil {
		q.scopes = append(q.scopes, declared.Spec.ScopeSelector.MatchExpressions...)
	}
	for _, name := range sortedNames(declared.Spec.Hard) {
		if resource, ofLimits := podResourceOf(string(name)); resource != "" {
			limit := &QuotaLimit{
				object,
				name,
				resource,
				ValueOf(resource, declared.Spec.Hard[name]),
				len(c.QuotaLimits),
				ofLimits,
				scopeText(q.scopes),
			}
			q.limits = append(q.limits, limit)
			c.QuotaLimits = append(c.QuotaLimits, limit)
		}
	}
	c.quotas[object.Ref.Namespace] = append(c.quotas[object.Ref.Namespace], q)
}

func scopeText(scopes []corev1.ScopedResourceSelectorRequirement) string {
	var texts []string
	for _, scope := range scopes {
		text := string(scope.ScopeName)
		if len(scope.Values) > 0 {
			text += fmt.Sprintf(" %s %s", scope.Operator, strings.Join(scope.Values, ", "))
		}
		texts = append(texts, text)
	}
	if len(texts) == 0 {
		return ""
	}
	return " (for " + strings.Join(texts, " and ") + ")"
}

// podResourceOf says what a key of spec.hard measures in a pod, if anything.
func podResourceOf(key string) (resource corev1.ResourceName, ofLimits bool) {
	compute := func(name string) bool { return name == "cpu" || name == "memory" || name == "ephemeral-storage" }
	if key == "pods" || key == "count/pods" {
		return corev1.ResourcePods, false
	}
	if name, ok := strings.CutPrefix(key, "limits."); ok && compute(name) {
		return corev1.ResourceName(name), true
	}
	name, prefixed := strings.CutPrefix(key, "requests.")
	if compute(name) || strings.HasPrefix(name, corev1.ResourceHugePagesPrefix) ||
		prefixed && strings.Contains(name, "/") {
		return corev1.ResourceName(name), false
	}
	return "", false
}

// charge lists what the pod takes from the quotas of its namespace.
func (c *Cluster) charge(pod *Pod) {
	for _, q := range c.quotas[pod.Namespace] {
		if slices.ContainsFunc(
			q.scopes,
			func(scope corev1.ScopedResourceSelectorRequirement) bool { return !inScope(scope, pod) },
		) {
			continue
		}
		for _, limit := range q.limits {
			amount := pod.Requests.Get(limit.Resource)
			if limit.ofLimits {
				amount = ValueOf(limit.Resource, pod.limits()[limit.Resource])
			}
			pod.Charges = append(pod.Charges, Charge{limit, amount})
		}
	}
}

// applyQuotas refuses pods that leave out what a CPU or memory quota counts.
func (c *Cluster) applyQuotas(w *Workload) {
	c.charge(w.Pod)
	if pod := w.Pod.Spec.Resources; len(w.Unchecked) > 0 || pod != nil && len(pod.Requests)+len(pod.Limits) > 0 {
		return
	}
	for _, charge := range w.Pod.Charges {
		limit := charge.Limit
		if limit.Resource != corev1.ResourceCPU && limit.Resource != corev1.ResourceMemory {
			continue
		}
		for container := range Containers(w.Pod.Spec) {
			side := "requests"
			list := container.Resources.Requests
			if limit.ofLimits {
				side = "limits"
				list = container.Resources.Limits
			}
			if _, set := list[limit.Resource]; !set {
				w.refuse(
					Refusal{
						Cause:    Policy,
						Field:    w.InPod(container.Field()...).Key("resources", side),
						By:       limit.Object,
						ByField:  limit.Field(),
						Doubtful: c.Incomplete,
						Reason: fmt.Sprintf(
							"%s counts %s, which %s does not set",
							limit.Object.Ref,
							limit.Name,
							container.Title(),
						),
						Remedy: fmt.Sprintf(
							"set resources.%s.%s on every container, init containers included, or give the namespace a LimitRange with defaults",
							side,
							limit.Resource,
						),
					},
				)
			}
		}
	}
}

func inScope(scope corev1.ScopedResourceSelectorRequirement, pod *Pod) bool {
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating:
		return pod.Spec.ActiveDeadlineSeconds != nil
	case corev1.ResourceQuotaScopeNotTerminating:
		return pod.Spec.ActiveDeadlineSeconds == nil
	case corev1.ResourceQuotaScopeBestEffort:
		return pod.bestEffort()
	case corev1.ResourceQuotaScopeNotBestEffort:
		return !pod.bestEffort()
	case corev1.ResourceQuotaScopePriorityClass:
		return classInScope(scope, pod)
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return slices.ContainsFunc(pod.withLabels(nil).Terms, func(t *Term) bool {
			return len(t.Declared.Namespaces) > 0 || t.Declared.NamespaceSelector != nil
		})
	}
	return false
}

func classInScope(scope corev1.ScopedResourceSelectorRequirement, pod *Pod) bool {
	name := pod.Spec.PriorityClassName
	if pod.PriorityClass != nil {
		name = pod.PriorityClass.Name
	}
	switch scope.Operator {
	case corev1.ScopeSelectorOpIn:
		return slices.Contains(scope.Values, name)
	case corev1.ScopeSelectorOpNotIn:
		return !slices.Contains(scope.Values, name)
	case corev1.ScopeSelectorOpDoesNotExist:
		return name == ""
	}
	return name != ""
}

func (p *Pod) bestEffort() bool {
	asks := func(r *corev1.ResourceRequirements) bool {
		return !r.Requests.Cpu().IsZero() || !r.Requests.Memory().IsZero() || !r.Limits.Cpu().IsZero() ||
			!r.Limits.Memory().IsZero()
	}
	for container := range Containers(p.Spec) {
		if asks(&container.Resources) {
			return false
		}
	}
	return p.Spec.Resources == nil || !asks(p.Spec.Resources)
}

// QuotaUse is how much of each of Cluster.Limits is taken.
type QuotaUse []int64

// Room returns how many more such pods the quotas admit, and the charge that
// runs out first, which is nil when none ever does.
func (u QuotaUse) Room(pod *Pod) (int, *Charge) {
	room, tightest := Boundless, (*Charge)(nil)
	for i, charge := range pod.Charges {
		if charge.Amount > 0 {
			if fits := max(charge.Limit.Hard-u[charge.Limit.Index], 0) / charge.Amount; fits < room {
				room, tightest = fits, &pod.Charges[i]
			}
		}
	}
	return int(min(room, math.MaxInt)), tightest
}

// Take charges a number of pods.
func (u QuotaUse) Take(pod *Pod, count int) {
	for _, charge := range pod.Charges {
		u[charge.Limit.Index] = min(u[charge.Limit.Index]+Times(charge.Amount, count), math.MaxInt64/2)
	}
}

// Exceeded says in a clause why the quota admits no further pod.
func (c *Charge) Exceeded(used int64) string {
	amount := func(value int64) string { return Format(c.Limit.Resource, value) }
	quota := c.Limit.Object.Ref.String() + c.Limit.scope
	if c.Limit.Resource == corev1.ResourcePods {
		return fmt.Sprintf("%s caps %s at %d, and %d exist", quota, c.Limit.Name, c.Limit.Hard, used)
	}
	return fmt.Sprintf("%s caps %s at %s, of which %s is taken, and each pod needs %s",
		quota, c.Limit.Name, amount(c.Limit.Hard), amount(used), amount(c.Amount))
}
