package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// monitor is one of the kinds of the Prometheus operator, whose spec shares its
// scheduling fields with a pod's.
type monitor struct {
	// app labels its pods, and set starts the names of its StatefulSets.
	app, set, container string
	// memory is what it requests by default.
	memory  string
	sharded bool
}

// mostShards keeps an absurd count cheap.
const mostShards = 1000

func (m monitor) decode(d *decoder) metav1.Object {
	workload := &CustomWorkload{ObjectMeta: d.metadata()}
	shards := 1
	if m.sharded {
		shards = min(valueAt(d, spec.Key("shards"), 1), mostShards)
	}
	for shard := range max(shards, 1) {
		set := m.shard(d, shard)
		if shards > 1 {
			set.Part = fmt.Sprint("shard ", shard)
		}
		workload.Sets = append(workload.Sets, set)
	}
	return workload
}

func (m monitor) shard(d *decoder, shard int) PodSet {
	name := d.object.Ref.Name
	set := d.statefulSet(m.set+"-"+name, spec.Key("replicas"))
	set.Fields.PodSpec, set.Fields.Claims = spec, spec.Key("storage", "volumeClaimTemplate")
	set.Daemon = valueAt(d, spec.Key("mode"), "") == "DaemonSet"
	if set.Daemon {
		set.Stateful = false
		set.Replicas = nil
		set.Fields.Replicas = nil
	}
	pod := &set.Template.Spec
	d.decode(spec.Key("podMetadata"), &set.Template.ObjectMeta)
	d.decode(spec, pod)
	// These are the main container's, and not the pod's.
	pod.Resources = nil
	main := d.mainContainer(&set, m.container, spec)
	main.Requests = overlaid(Sizes("", m.memory), main.Requests)
	if len(main.Requests) == 0 {
		main.Requests = nil
	}
	const reloader = "config-reloader"
	if !slices.ContainsFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == reloader }) {
		set.Assumed = []corev1.Container{
			{
				Name:      reloader,
				Resources: corev1.ResourceRequirements{Requests: Sizes("10m", "50Mi"), Limits: Sizes("10m", "50Mi")},
			},
		}
	}

	ofResource := labels.Set{
		"app.kubernetes.io/name":       m.app,
		"app.kubernetes.io/instance":   name,
		"app.kubernetes.io/managed-by": "prometheus-operator",
	}
	if m.app == m.container {
		ofResource[m.app] = name
	}
	ofShard := ofResource
	if m.sharded {
		ofResource["operator.prometheus.io/name"] = name
		ofShard = labels.Merge(ofResource, labels.Set{"operator.prometheus.io/shard": strconv.Itoa(shard)})
	}
	set.label(ofShard)
	for i := range pod.TopologySpreadConstraints {
		constraint := &pod.TopologySpreadConstraints[i]
		asked := valueAt(d, spec.Key("topologySpreadConstraints").Index(i).Key("additionalLabelSelectors"), "")
		if added := map[string]labels.Set{"OnResource": ofResource, "OnShard": ofShard}[asked]; added != nil &&
			m.sharded {
			constraint.LabelSelector = cmp.Or(constraint.LabelSelector, &metav1.LabelSelector{})
			constraint.LabelSelector.MatchLabels = labels.Merge(constraint.LabelSelector.MatchLabels, added)
		}
	}

	if set.Stateful && d.has(set.Fields.Claims) && !d.has(spec.Key("storage", "emptyDir")) &&
		!d.has(spec.Key("storage", "ephemeral")) {
		claim := valueAt(
			d,
			set.Fields.Claims,
			corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: set.Name + "-db"}},
		)
		set.Claims = []corev1.PersistentVolumeClaim{withAccessMode(claim)}
	}
	if shard > 0 {
		set.Name += fmt.Sprint("-shard-", shard)
	}
	return set
}
