package cluster

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// lent starts a field that is written in the object which lends a workload its template.
const lent = "\x00"

// WrittenIn gives the object and the field that a workload's field stands for.
func (c *Cluster) WrittenIn(object *manifest.Object, field source.Field) (*manifest.Object, source.Field) {
	if len(field) > 0 && field[0] == lent {
		return c.lenders[object], field[1:]
	}
	return object, field
}

// readOperators adds the workloads of custom resources.
func (c *Cluster) readOperators() {
	c.lenders = map[*manifest.Object]*manifest.Object{}
	plain := len(c.Workloads)
	for _, object := range c.Objects {
		custom, ok := object.Value.(*manifest.CustomWorkload)
		if !ok {
			continue
		}
		for i := range custom.Sets {
			w := c.workloadOfSet(object, &custom.Sets[i])
			c.Workloads = append(c.Workloads, w)
			if w.Set.Lender.Name != "" {
				c.borrow(w, c.Workloads[:plain])
			}
			w.Selector = &metav1.LabelSelector{MatchLabels: w.Template.Labels}
		}
		if len(custom.Omitted) > 0 {
			c.skip(object, "the pods of its "+text.List(custom.Omitted)+" are left out")
		}
	}
	// A Kafka that has node pools runs no brokers of its own.
	for _, lender := range c.lenders {
		c.Workloads = slices.DeleteFunc(
			c.Workloads,
			func(w *Workload) bool { return w.Object == lender && w.Part == "kafka" },
		)
	}
}

func (c *Cluster) workloadOfSet(object *manifest.Object, set *manifest.PodSet) *Workload {
	w := &Workload{
		Object:         object,
		Set:            set,
		Part:           set.Part,
		Controller:     Deployment,
		Replicas:       max(intOr(set.Replicas, 1), 0),
		Template:       &set.Template,
		Partial:        set.Partial,
		Fields:         set.Fields,
		ClaimTemplates: set.Claims,
		FirstOrdinal:   set.FirstOrdinal,
	}
	w.Declared = w.Replicas
	switch {
	case set.Daemon:
		w.Controller, w.Strategy = DaemonSet, daemonStrategy(&appsv1.DaemonSetUpdateStrategy{})
	case set.Stateful:
		w.Controller, w.Strategy = StatefulSet, statefulStrategy(&appsv1.StatefulSetUpdateStrategy{}, c.Release)
		w.Strategy.override(nil, set.MaxUnavailable)
	case set.Strategy != nil:
		w.Strategy = deploymentStrategy(set.Strategy)
		w.Strategy.KeepsStable = set.KeepsStable
	}
	return w
}

// borrow fills in what a workload takes from another object.
func (c *Cluster) borrow(w *Workload, plain []*Workload) {
	ref := w.Set.Lender
	ref.Namespace = w.Ref.Namespace
	i := slices.IndexFunc(c.Objects, func(o *manifest.Object) bool { return o.Ref == ref })
	if i < 0 {
		if !w.Set.Stateful {
			w.NotSimulated = "its template is that of " + ref.String() + ", which is not in the unit"
		}
		return
	}
	lender := c.Objects[i]
	c.lenders[w.Object] = lender
	if len(lender.Unchecked) > 0 && w.Set.Borrows {
		w.NotSimulated = ref.String() + ", which lends its template, holds a placeholder"
	}
	switch value := lender.Value.(type) {
	case *appsv1.Deployment:
		w.Template, w.Fields.PodSpec = &value.Spec.Template, source.Field{lent}.Key(deploymentFields.PodSpec...)
		c.scaleDown(plain[slices.IndexFunc(plain, func(other *Workload) bool { return other.Object == lender })], w)
	case *manifest.CustomWorkload:
		if value.Lends != nil {
			w.takeFrom(value.Lends)
		}
	}
}

func (c *Cluster) scaleDown(deployment, rollout *Workload) {
	switch rollout.Set.ScaleDown {
	case "onsuccess":
		deployment.YieldsTo = rollout
		if c.assumes(finding.Object{}, deployment.Ref.String()+" still runs, and has yet to give way to its Rollout") {
			return
		}
		fallthrough
	case "progressively":
		deployment.Replicas = 0
		deployment.Declared = 0
	}
}

func (w *Workload) takeFrom(lends *manifest.PodSet) {
	template := w.Template.DeepCopy()
	if w.Set.Borrows {
		containers := template.Spec.Containers
		template.Spec, template.Labels, template.Annotations = lends.Template.Spec, labels.Merge(
			lends.Template.Labels,
			template.Labels,
		), lends.Template.Annotations
		template.Spec.Containers, w.Fields.PodSpec = containers, source.Field{lent}.Key(lends.Fields.PodSpec...)
	}
	if own := &template.Spec.Containers[0].Resources; len(own.Requests)+len(own.Limits) == 0 {
		*own = lends.Template.Spec.Containers[0].Resources
		w.Fields.Moved = []manifest.Move{
			{
				From: source.Field{"containers"}.Index(0),
				To:   source.Field{lent}.Key(lends.Fields.InPod("containers", "0")...),
			},
		}
	}
	w.Template = template
}

// avoidStable adds the term by which a Rollout keeps its revisions apart.
func (w *Workload) avoidStable() {
	if w.Set == nil || w.Set.AvoidsStable == nil {
		return
	}
	term := corev1.PodAffinityTerm{
		LabelSelector:     w.Selector,
		TopologyKey:       corev1.LabelHostname,
		MismatchLabelKeys: []string{w.RevisionLabel()},
	}
	at := manifest.AvoidPods(w.Pod.Spec, term, *w.Set.AvoidsStable)
	w.Fields.Moved = []manifest.Move{{From: at, To: w.Fields.Strategy.Key("antiAffinity"), Implied: true}}
}

// SetName is the name of the StatefulSet that runs the workload's pods.
func (w *Workload) SetName() string {
	if w.Set == nil {
		return w.Ref.Name
	}
	return cmp.Or(w.Set.Name, w.Ref.Name)
}

// SameResource reports whether two workloads are one to their user: the same, or parts of one resource.
func (c *Cluster) SameResource(a, b *Workload) bool {
	whole := func(w *Workload) *manifest.Object {
		if w.Set != nil && w.Set.Stateful {
			return cmp.Or(c.lenders[w.Object], w.Object)
		}
		return w.Object
	}
	return whole(a) == whole(b)
}
