// Package quotas reads ResourceQuotas, and works out what a pod takes from them.
//
// quotas.go has the limits and the charges against them. scopes.go decides which quotas apply to a pod.
// claims.go has the limits on claims for volumes and devices.
package quotas

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// Limit is one entry of a ResourceQuota's spec.hard that pods, ReplicaSets or claims count against.
type Limit struct {
	Object *manifest.Object
	// Name is the key under spec.hard, such as requests.cpu.
	Name     corev1.ResourceName
	Resource corev1.ResourceName
	// CountsLimits is set if it sums the pods' limits, and not their requests.
	CountsLimits bool
	Hard         int64
	// Index is the limit's place in Set.Limits.
	Index  int
	scopes scopes
}

// Field is where the limit is written.
func (l *Limit) Field() source.Field { return source.Field{"spec", "hard", string(l.Name)} }

// HasScope reports whether the limit's quota is narrowed by a scope.
func (l *Limit) HasScope(name corev1.ResourceQuotaScope) bool {
	isNamed := func(scope corev1.ScopedResourceSelectorRequirement) bool { return scope.ScopeName == name }
	return slices.ContainsFunc(l.scopes, isNamed)
}

// ReplicaSetCount is the key under spec.hard that limits the number of ReplicaSets.
const ReplicaSetCount corev1.ResourceName = "count/replicasets.apps"

// CountsReplicaSets reports whether the limit is on ReplicaSets, and not on pods.
func (l *Limit) CountsReplicaSets() bool { return l.Name == ReplicaSetCount }

// Charge is what one pod takes from a Limit.
type Charge struct {
	Limit  *Limit
	Amount int64
}

// Exceeded says in a clause why the quota admits no further pod.
func (c *Charge) Exceeded(used int64) string { return c.Refuses(used, "each pod") }

// Refuses is Exceeded for any subject.
func (c *Charge) Refuses(used int64, subject string) string {
	limit := c.Limit
	quota := limit.Object.Ref.String() + limit.scopes.parenthesis()
	if limit.Resource == corev1.ResourcePods || limit.CountsReplicaSets() {
		exist := text.Plural(int(used), "exists", "exist")
		return fmt.Sprintf("%s limits %s to %d, and %d already %s", quota, limit.Name, limit.Hard, used, exist)
	}
	hard := resources.Format(limit.Resource, limit.Hard)
	taken := resources.Format(limit.Resource, used)
	needed := resources.Format(limit.Resource, c.Amount)
	const format = "%s limits %s to %s, of which %s is used, and %s needs %s"
	return fmt.Sprintf(format, quota, limit.Name, hard, taken, subject, needed)
}

// Set holds the ResourceQuotas of all namespaces.
type Set struct {
	Limits      []*Limit
	byNamespace map[string][]quota
	// onReplicaSets and onClaims hold, by namespace, the limits that no pod counts against.
	onReplicaSets, onClaims map[string][]*Limit
}

type quota struct {
	scopes scopes
	limits []*Limit
}

// New reads ResourceQuota objects.
func New(objects []*manifest.Object) *Set {
	s := &Set{byNamespace: map[string][]quota{}, onReplicaSets: map[string][]*Limit{}, onClaims: map[string][]*Limit{}}
	for _, object := range objects {
		s.add(object)
	}
	return s
}

func (s *Set) add(object *manifest.Object) {
	spec := &object.Value.(*corev1.ResourceQuota).Spec
	q := quota{scopes: scopesOf(spec)}
	for _, name := range resources.SortedNames(spec.Hard) {
		counted, countsLimits := countedResource(string(name))
		if counted == "" {
			continue
		}
		limit := &Limit{
			Object:       object,
			Name:         name,
			Resource:     counted,
			CountsLimits: countsLimits,
			Hard:         resources.ValueOf(counted, spec.Hard[name]),
			Index:        len(s.Limits),
			scopes:       q.scopes,
		}
		q.limits = append(q.limits, limit)
		s.Limits = append(s.Limits, limit)
	}
	namespace := object.Ref.Namespace
	s.byNamespace[namespace] = append(s.byNamespace[namespace], q)
	if len(q.scopes) == 0 {
		s.addClaimLimits(object, spec.Hard)
	}
	// A quota with scopes sees only pods.
	if hard, isSet := spec.Hard[ReplicaSetCount]; isSet && len(q.scopes) == 0 {
		limit := &Limit{Object: object, Name: ReplicaSetCount, Hard: hard.Value(), Index: len(s.Limits)}
		s.onReplicaSets[namespace] = append(s.onReplicaSets[namespace], limit)
		s.Limits = append(s.Limits, limit)
	}
}

// OnReplicaSets lists the limits on the number of ReplicaSets in a namespace.
func (s *Set) OnReplicaSets(namespace string) []*Limit { return s.onReplicaSets[namespace] }

// countedResource says what a key of spec.hard measures in a pod. It returns "" if it measures nothing there.
func countedResource(key string) (counted corev1.ResourceName, countsLimits bool) {
	if key == "pods" || key == "count/pods" {
		return corev1.ResourcePods, false
	}
	if name, ok := strings.CutPrefix(key, "limits."); ok && isComputeResource(name) {
		return corev1.ResourceName(name), true
	}
	name, hasPrefix := strings.CutPrefix(key, "requests.")
	isHugePages := strings.HasPrefix(name, corev1.ResourceHugePagesPrefix)
	isExtended := hasPrefix && strings.Contains(name, "/")
	if isComputeResource(name) || isHugePages || isExtended {
		return corev1.ResourceName(name), false
	}
	return "", false
}

func isComputeResource(name string) bool {
	return name == "cpu" || name == "memory" || name == "ephemeral-storage"
}

// Pod is what quotas look at in a pod.
type Pod struct {
	Namespace string
	Spec      *corev1.PodSpec
	// Requests are the effective ones.
	Requests *resources.List
	// PriorityClassName is that of the default class if the spec names none.
	PriorityClassName string
	// IgnoresRequiredTerms is set if the pod's scheduler does without the InterPodAffinity filter.
	IgnoresRequiredTerms bool
}

// Charges lists what a pod takes from the quotas of its namespace.
func (s *Set) Charges(pod *Pod) []Charge {
	var charges []Charge
	for _, q := range s.byNamespace[pod.Namespace] {
		if !q.scopes.match(pod) {
			continue
		}
		for _, limit := range q.limits {
			charges = append(charges, Charge{Limit: limit, Amount: limit.amountOf(pod)})
		}
	}
	return charges
}

func (l *Limit) amountOf(pod *Pod) int64 {
	if l.CountsLimits {
		return resources.ValueOf(l.Resource, resources.PodLimits(pod.Spec)[l.Resource])
	}
	return pod.Requests.Get(l.Resource)
}
