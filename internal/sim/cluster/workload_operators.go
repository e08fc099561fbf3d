package cluster

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/operators"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// readOperators adds the workloads of custom resources.
func (b *builder) readOperators() {
	sets, lenders := operators.Read(b.Objects)
	b.lenders = lenders
	for _, set := range sets {
		w := fromOperatorSet(set, b.Release)
		if set.LendingDeployment != nil {
			isLender := func(other *Workload) bool { return other.Object == set.LendingDeployment }
			deployment := b.Workloads[slices.IndexFunc(b.Workloads, isLender)]
			b.scaleDown(deployment, w)
		}
		b.Workloads = append(b.Workloads, w)
	}
	for _, object := range b.Objects {
		if custom, ok := object.Value.(*manifest.CustomWorkload); ok && len(custom.Omitted) > 0 {
			b.skip(object, "the pods of its "+text.List(custom.Omitted)+" are left out")
		}
	}
}

func fromOperatorSet(set operators.Set, release kube.Release) *Workload {
	declared := set.Declared
	replicas := max(intOr(declared.Replicas, 1), 0)
	w := &Workload{
		Object:           set.Object,
		Set:              declared,
		Part:             declared.Part,
		Controller:       Deployment,
		Replicas:         replicas,
		DeclaredReplicas: replicas,
		Selector:         &metav1.LabelSelector{MatchLabels: set.Template.Labels},
		Template:         set.Template,
		Partial:          declared.Partial,
		Fields:           set.Fields,
		ClaimTemplates:   declared.Claims,
		FirstOrdinal:     declared.FirstOrdinal,
		NotSimulated:     set.NotSimulated,
	}
	switch {
	case declared.Daemon:
		w.Controller = DaemonSet
		w.Strategy = daemonSetStrategy(&appsv1.DaemonSetUpdateStrategy{})
	case declared.Stateful:
		w.Controller = StatefulSet
		w.Strategy = statefulSetStrategy(&appsv1.StatefulSetUpdateStrategy{}, release)
		w.Strategy.override(nil, declared.MaxUnavailable)
	case declared.Strategy != nil:
		w.Strategy = deploymentStrategy(declared.Strategy)
		w.Strategy.KeepsStable = declared.KeepsStable
	}
	return w
}

// scaleDown does to a Deployment what the workloadRef.scaleDown of the Rollout that uses its template says.
func (b *builder) scaleDown(deployment, rollout *Workload) {
	isScaledDown := false
	switch rollout.Set.ScaleDown {
	case "progressively":
		isScaledDown = true
	case "onsuccess":
		deployment.YieldsTo = rollout
		b.noteAssumption(wholeCluster, deployment.Ref.String()+" still runs, and has yet to give way to its Rollout")
		isScaledDown = b.options.Lenient
	}
	if isScaledDown {
		deployment.Replicas = 0
		deployment.DeclaredReplicas = 0
	}
}

// withRolloutAntiAffinity returns the spec with the term by which a Rollout keeps its new pods
// away from its stable ones, if it asks for that. It notes in Fields where the term comes from.
func (w *Workload) withRolloutAntiAffinity(declared *corev1.PodSpec) *corev1.PodSpec {
	weight := w.Set.AvoidsStable
	if weight == nil {
		return declared
	}
	term := corev1.PodAffinityTerm{
		LabelSelector:     w.Selector,
		TopologyKey:       corev1.LabelHostname,
		MismatchLabelKeys: []string{w.RevisionLabel()},
	}
	spec := *declared
	at := manifest.AvoidPods(&spec, term, *weight)
	w.Fields.Moved = []manifest.Move{{From: at, To: w.Fields.Strategy.Key("antiAffinity"), Implied: true}}
	return &spec
}

// WrittenIn gives the object and the field that a workload's field stands for. They differ
// from those given where the workload has its template from another object.
func (c *Cluster) WrittenIn(object *manifest.Object, field source.Field) (*manifest.Object, source.Field) {
	return c.lenders.WrittenIn(object, field)
}

// SameResource reports whether two workloads are one to their user: the same, or parts of one resource.
func (c *Cluster) SameResource(a, b *Workload) bool { return c.resourceOf(a) == c.resourceOf(b) }

// resourceOf counts a KafkaNodePool as a part of its Kafka.
func (c *Cluster) resourceOf(w *Workload) *manifest.Object {
	isStatefulPart := w.Set != nil && w.Set.Stateful
	if isStatefulPart && c.lenders[w.Object] != nil {
		return c.lenders[w.Object]
	}
	return w.Object
}
