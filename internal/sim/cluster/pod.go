package cluster

import (
	"fmt"
	"hash/fnv"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
)

// Pod is what the pods of one revision of a workload are like once admitted.
type Pod struct {
	Namespace string
	Labels    labels.Set
	// Spec has the defaults that bear on scheduling filled in.
	Spec *corev1.PodSpec
	// Requests are the effective ones, and count one pod.
	Requests Resources
	// ScoredCPU and ScoredMemory substitute a minimum for missing requests.
	ScoredCPU, ScoredMemory int64
	Ports                   []HostPort

	Priority int32
	// PriorityClass is the named or the default class, or nil.
	PriorityClass *PriorityClass
	Preempts      bool
	// PriorityUnknown is set when the priority is not known. Such a pod neither
	// preempts nor is preempted.
	PriorityUnknown bool

	// Profile is nil under the default one.
	Profile *manifest.Profile
	// Daemon is set for a DaemonSet's pod. Its controller chooses the nodes, whatever the profile says.
	Daemon bool

	Terms   []*Term
	Spreads []*Spread
	Charges []Charge
	// version decides what an empty selector of a spread constraint counts.
	version kube.Version
	// selection is set for a pod that many units ask about.
	selection string
	// neighbours is set for a pod of the inventory, unless the unit may change them.
	neighbours *neighbours
}

// ExpendableBelow is the priority below which the cluster autoscaler, by default, adds no node.
const ExpendableBelow = -10

// Expendable reports whether the cluster autoscaler passes the pod over.
func (p *Pod) Expendable() bool { return p.Priority < ExpendableBelow }

// Outranks reports whether p may preempt other.
func (p *Pod) Outranks(other *Pod) bool {
	return p.Preempts && !p.PriorityUnknown && !other.PriorityUnknown && p.Priority > other.Priority
}

// Selection is equal for pods that select and tolerate the same nodes.
func (p *Pod) Selection() string {
	if p.selection != "" {
		return p.selection
	}
	var key strings.Builder
	key.Grow(256)
	spec := p.Spec
	key.WriteString(strconv.FormatBool(p.Daemon))
	if p.Profile != nil {
		key.WriteString(p.Profile.Name + "\x00")
	}
	key.WriteString(labels.Set(spec.NodeSelector).String())
	if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil {
		key.WriteString(spec.Affinity.NodeAffinity.String())
	}
	for _, t := range spec.Tolerations {
		for _, part := range [...]string{t.Key, string(t.Operator), t.Value, string(t.Effect)} {
			key.WriteByte(0)
			key.WriteString(part)
		}
	}
	return key.String()
}

// RevisionLabel is the label by which the workload's controller tells its
// revisions apart, or "".
func (w *Workload) RevisionLabel() string {
	switch {
	case w.Ref.Kind == "Rollout":
		return "rollouts-pod-template-hash"
	case w.Controller == Deployment:
		return appsv1.DefaultDeploymentUniqueLabelKey
	case w.Controller == StatefulSet, w.Controller == DaemonSet:
		return appsv1.ControllerRevisionHashLabelKey
	}
	return ""
}

// Revision returns the workload's pod under the labels of a revision.
func (w *Workload) Revision(number int) *Pod {
	hash := fnv.New64a()
	fmt.Fprint(hash, w.Ref.Kind, "/", w.Ref.Namespace, "/", w.Ref.Name, "/", number)
	unique := strconv.FormatUint(hash.Sum64(), 36)
	added := labels.Set{}
	if key := w.RevisionLabel(); key != "" {
		added[key] = unique
	}
	switch w.Controller {
	case DaemonSet:
		added["pod-template-generation"] = strconv.Itoa(number)
	case Job:
		name := w.Ref.Name
		if w.Ref.Kind == "CronJob" {
			name += "-1"
		}
		added["job-name"], added[batchv1.JobNameLabel] = name, name
		added["controller-uid"], added[batchv1.ControllerUidLabel] = unique, unique
	}
	return w.Pod.withLabels(added)
}

func (p *Pod) withLabels(added labels.Set) *Pod {
	labelled := *p
	labelled.Labels = labels.Merge(p.Labels, added)
	labelled.neighbours = nil
	labelled.compileTerms()
	return &labelled
}

// ends reports whether the pod can finish for good.
func (p *Pod) ends() bool {
	return p.Spec.ActiveDeadlineSeconds != nil || p.Spec.RestartPolicy == corev1.RestartPolicyNever ||
		p.Spec.RestartPolicy == corev1.RestartPolicyOnFailure
}

// Peers selects the pods that the scheduler spreads a pod among when it has
// no constraints of its own. It returns nil if there are none.
func (c *Cluster) Peers(w *Workload, pod *Pod) *Scope {
	if pod.neighbours != nil {
		return pod.neighbours.peers
	}
	selector := metav1.LabelSelector{MatchLabels: map[string]string{}}
	for _, service := range c.services.matching(pod.Namespace, pod.Labels) {
		maps.Copy(selector.MatchLabels, service)
	}
	if w.Selector != nil && w.Controller.Scales() {
		maps.Copy(selector.MatchLabels, w.Selector.MatchLabels)
		selector.MatchExpressions = w.Selector.MatchExpressions
	}
	if hash, ok := pod.Labels[w.RevisionLabel()]; ok && w.Controller == Deployment {
		selector.MatchLabels[w.RevisionLabel()] = hash
	}
	if len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		return nil
	}
	return &Scope{Selector: Compile(&selector), Namespaces: []string{pod.Namespace}}
}

// PlacedLike reports whether two pods ask the same of the scheduler, and have the same labels.
func (p *Pod) PlacedLike(other *Pod) bool {
	asks := func(pod *Pod) *corev1.PodSpec {
		spec := pod.Spec
		return &corev1.PodSpec{
			Affinity:                  spec.Affinity,
			NodeSelector:              spec.NodeSelector,
			NodeName:                  spec.NodeName,
			Tolerations:               spec.Tolerations,
			TopologySpreadConstraints: spec.TopologySpreadConstraints,
			Priority:                  &pod.Priority,
		}
	}
	samePorts := slices.EqualFunc(p.Ports, other.Ports, func(a, b HostPort) bool { return a.String() == b.String() })
	return samePorts && reflect.DeepEqual(p.Requests, other.Requests) && maps.Equal(p.Labels, other.Labels) &&
		equality.Semantic.DeepEqual(asks(p), asks(other))
}
