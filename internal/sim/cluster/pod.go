package cluster

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster/admission"
	"github.com/schedlint/schedlint/internal/sim/cluster/devices"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/quotas"
)

// Pod is what the pods of one revision of a workload are like once admitted.
type Pod struct {
	admission.Admitted
	// Terms and Spreads leave out those that the pod's scheduler does not enforce.
	Terms   []*podspec.Term
	Spreads []*podspec.Spread
	Devices devices.Needs
	// ClaimCharges are those of the claims that are made once the pod exists, and deleted with it.
	ClaimCharges []quotas.Charge

	// version decides what an empty selector means.
	version kube.Version
	// selection caches Selection for an existing pod, which many units ask about.
	selection string
	// selectedBy is set for an existing pod, unless the unit may change what selects it.
	selectedBy *selectedBy
}

// compileTerms fills in Terms and Spreads, which depend on the pod's labels.
func (p *Pod) compileTerms() {
	p.Terms = podspec.Terms(p.Spec, p.Namespace, p.Labels)
	if p.Skips("InterPodAffinity") {
		p.Terms = lists.Filter(p.Terms, func(t *podspec.Term) bool { return !t.Required })
	}
	p.Spreads = podspec.Spreads(p.Spec, p.Namespace, p.Labels, p.version)
	if p.Skips("PodTopologySpread") {
		p.Spreads = lists.Filter(p.Spreads, func(s *podspec.Spread) bool { return !s.Hard() })
	}
}

// withLabels returns a copy with further labels.
func (p *Pod) withLabels(added labels.Set) *Pod {
	labelled := *p
	labelled.Labels = labels.Merge(p.Labels, added)
	labelled.selectedBy = nil
	labelled.compileTerms()
	return &labelled
}

// Edited returns a copy whose spec and requests have been edited.
func (p *Pod) Edited(edit func(*Pod)) *Pod {
	edited := *p
	edited.Spec = p.Spec.DeepCopy()
	edited.Requests = p.Requests.Clone()
	edited.selection = ""
	edited.selectedBy = nil
	edit(&edited)
	edited.compileTerms()
	return &edited
}

// ExpendableBelow is the priority below which the cluster autoscaler, by default, adds no node.
const ExpendableBelow = -10

// Expendable reports whether the cluster autoscaler passes the pod over.
func (p *Pod) Expendable() bool { return p.Priority < ExpendableBelow }

// Outranks reports whether p may preempt other.
func (p *Pod) Outranks(other *Pod) bool {
	bothKnown := !p.PriorityUnknown && !other.PriorityUnknown
	return p.Preempts && bothKnown && p.Priority > other.Priority
}

// canFinish reports whether the pod can end for good.
func (p *Pod) canFinish() bool {
	restart := p.Spec.RestartPolicy
	canExit := restart == corev1.RestartPolicyNever || restart == corev1.RestartPolicyOnFailure
	return canExit || p.Spec.ActiveDeadlineSeconds != nil
}

// Clash returns a host port of p and one of other that exclude each other, or nils.
func (p *Pod) Clash(other *Pod) (own, theirs *podspec.HostPort) {
	for i := range p.Ports {
		for j := range other.Ports {
			if p.Ports[i].Clashes(&other.Ports[j]) {
				return &p.Ports[i], &other.Ports[j]
			}
		}
	}
	return nil, nil
}

// NodeSelectionKey is equal for pods that select and tolerate the same nodes.
func (p *Pod) NodeSelectionKey() string {
	if p.selection != "" {
		return p.selection
	}
	const (
		separator   = '\x00'
		usualLength = 256
	)
	var key strings.Builder
	key.Grow(usualLength)
	key.WriteString(strconv.FormatBool(p.Daemon))
	if p.Profile != nil {
		key.WriteString(p.Profile.Name)
		key.WriteByte(separator)
	}
	key.WriteString(labels.Set(p.Spec.NodeSelector).String())
	if affinity := p.Spec.Affinity; affinity != nil && affinity.NodeAffinity != nil {
		key.WriteString(affinity.NodeAffinity.String())
	}
	for _, t := range p.Spec.Tolerations {
		for _, part := range [...]string{t.Key, string(t.Operator), t.Value, string(t.Effect)} {
			key.WriteByte(separator)
			key.WriteString(part)
		}
	}
	return key.String()
}

// PlacedLike reports whether two pods ask the same of the scheduler, and have the same labels.
func (p *Pod) PlacedLike(other *Pod) bool {
	isSamePort := func(a, b podspec.HostPort) bool { return a.Port == b.Port && a.Protocol == b.Protocol }
	takeTheSame := slices.EqualFunc(p.Ports, other.Ports, isSamePort) && reflect.DeepEqual(p.Requests, other.Requests)
	if !takeTheSame || !maps.Equal(p.Labels, other.Labels) {
		return false
	}
	return equality.Semantic.DeepEqual(p.schedulingFields(), other.schedulingFields())
}

func (p *Pod) schedulingFields() *corev1.PodSpec {
	return &corev1.PodSpec{
		Affinity:                  p.Spec.Affinity,
		NodeSelector:              p.Spec.NodeSelector,
		NodeName:                  p.Spec.NodeName,
		Tolerations:               p.Spec.Tolerations,
		TopologySpreadConstraints: p.Spec.TopologySpreadConstraints,
		ResourceClaims:            p.Spec.ResourceClaims,
		SchedulingGates:           p.Spec.SchedulingGates,
		Priority:                  &p.Priority,
	}
}
