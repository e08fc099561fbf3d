package manifest

import (
	"cmp"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// monitoringKind is a kind of the Prometheus operator. Its spec has the scheduling fields of a pod's.
type monitoringKind struct {
	// app is the app.kubernetes.io/name of its pods.
	app string
	// setPrefix starts the names of its StatefulSets.
	setPrefix string
	container string
	// memory is what it requests by default.
	memory  string
	sharded bool
}

var (
	prometheus = monitoringKind{
		app:       "prometheus",
		setPrefix: "prometheus",
		container: "prometheus",
		sharded:   true,
	}
	prometheusAgent = monitoringKind{
		app:       "prometheus-agent",
		setPrefix: "prom-agent",
		container: "prometheus",
		sharded:   true,
	}
	alertmanager = monitoringKind{
		app:       "alertmanager",
		setPrefix: "alertmanager",
		container: "alertmanager",
		memory:    "200Mi",
	}
	thanosRuler = monitoringKind{
		app:       "thanos-ruler",
		setPrefix: "thanos-ruler",
		container: "thanos-ruler",
		memory:    "200Mi",
	}
)

// maxShards keeps an absurd count cheap.
const maxShards = 1000

func (m monitoringKind) decode(d *decoder) metav1.Object {
	workload := &CustomWorkload{ObjectMeta: d.metadata()}
	shards := 1
	if m.sharded {
		shards = min(valueAt(d, spec.Key("shards"), 1), maxShards)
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

func (m monitoringKind) shard(d *decoder, shard int) PodSet {
	set := d.statefulSet(m.setPrefix+"-"+d.object.Ref.Name, spec.Key("replicas"))
	set.Fields.PodSpec = spec
	set.Fields.Claims = spec.Key("storage", "volumeClaimTemplate")
	if valueAt(d, spec.Key("mode"), "") == "DaemonSet" {
		set.Daemon = true
		set.Stateful = false
		set.Replicas = nil
		set.Fields.Replicas = nil
	}
	d.decode(spec.Key("podMetadata"), &set.Template.ObjectMeta)
	d.decode(spec, &set.Template.Spec)
	m.addContainers(d, &set)

	resourceLabels := m.resourceLabels(d.object.Ref.Name)
	set.addLabels(resourceLabels)
	if m.sharded {
		shardLabels := labels.Merge(resourceLabels, labels.Set{"operator.prometheus.io/shard": strconv.Itoa(shard)})
		set.addLabels(shardLabels)
		d.addSpreadSelectors(&set, map[string]labels.Set{"OnResource": resourceLabels, "OnShard": shardLabels})
	}

	isEphemeral := d.has(spec.Key("storage", "emptyDir")) || d.has(spec.Key("storage", "ephemeral"))
	if set.Stateful && d.has(set.Fields.Claims) && !isEphemeral {
		var claim corev1.PersistentVolumeClaim
		claim.Name = set.Name + "-db"
		d.decode(set.Fields.Claims, &claim)
		set.Claims = []corev1.PersistentVolumeClaim{withAccessMode(claim)}
	}
	if shard > 0 {
		set.Name += fmt.Sprint("-shard-", shard)
	}
	return set
}

func (m monitoringKind) addContainers(d *decoder, set *PodSet) {
	pod := &set.Template.Spec
	// The spec's resources are the main container's, and not pod-level.
	pod.Resources = nil
	resources := d.mainContainer(set, m.container, spec)
	resources.Requests = overlay(Sizes("", m.memory), resources.Requests)
	if len(resources.Requests) == 0 {
		resources.Requests = nil
	}
	const reloader = "config-reloader"
	if containerIndex(pod.Containers, reloader) < 0 {
		set.Assumed = []corev1.Container{guaranteedContainer(reloader, "10m", "50Mi")}
	}
}

// resourceLabels are the labels that all pods of a resource have, whatever their shard.
func (m monitoringKind) resourceLabels(name string) labels.Set {
	all := labels.Set{
		"app.kubernetes.io/name":       m.app,
		"app.kubernetes.io/instance":   name,
		"app.kubernetes.io/managed-by": "prometheus-operator",
	}
	if m != prometheusAgent {
		all[m.app] = name
	}
	if m.sharded {
		all["operator.prometheus.io/name"] = name
	}
	return all
}

// addSpreadSelectors adds to each spread constraint the labels that its additionalLabelSelectors names.
func (d *decoder) addSpreadSelectors(set *PodSet, choices map[string]labels.Set) {
	constraints := set.Template.Spec.TopologySpreadConstraints
	for i := range constraints {
		at := spec.Key("topologySpreadConstraints").Index(i)
		added := choices[valueAt(d, at.Key("additionalLabelSelectors"), "")]
		if added == nil {
			continue
		}
		selector := cmp.Or(constraints[i].LabelSelector, &metav1.LabelSelector{})
		selector.MatchLabels = labels.Merge(selector.MatchLabels, added)
		constraints[i].LabelSelector = selector
	}
}
