package manifest

import (
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/source"
)

// monitor decodes a Prometheus or an Alertmanager into the pods that their
// operator makes. Their spec shares its scheduling fields with a pod's.
func (d *decoder) monitor() *CustomWorkload {
	spec := source.Field{"spec"}
	app := strings.ToLower(d.object.Ref.Kind)
	workload := &CustomWorkload{ObjectMeta: d.metadata(), Stateful: true, Partial: true, ReplicasField: spec.Key("replicas"), PodSpecField: spec}
	d.decode(workload.ReplicasField, &workload.Replicas)
	d.decode(spec.Key("podMetadata"), &workload.Template.ObjectMeta)
	d.decode(spec, &workload.Template.Spec)
	addMainContainer(&workload.Template.Spec, app)

	var shards int32
	if d.decode(spec.Key("shards"), &shards); shards > 1 {
		replicas := int64(shards)
		if workload.Replicas != nil {
			replicas *= int64(*workload.Replicas)
		}
		workload.Replicas = new(int32(max(0, min(replicas, math.MaxInt32))))
	}
	if workload.Template.Labels == nil {
		workload.Template.Labels = map[string]string{}
	}
	maps.Copy(workload.Template.Labels, monitorLabels(app, d.object.Ref.Name, shards))

	storage := spec.Key("storage")
	claim := storage.Key("volumeClaimTemplate")
	has := func(field source.Field) bool { return source.TypeOf(source.Get(d.root, field...)) == source.Mapping }
	if has(claim) && !has(storage.Key("emptyDir")) && !has(storage.Key("ephemeral")) {
		workload.Claims = make([]corev1.PersistentVolumeClaim, 1)
		workload.Claims[0].Name = app + "-" + d.object.Ref.Name + "-db"
		d.decode(claim, &workload.Claims[0])
	}
	return workload
}

func monitorLabels(app, name string, shards int32) map[string]string {
	labels := map[string]string{
		app:                            name,
		"app.kubernetes.io/name":       app,
		"app.kubernetes.io/instance":   name,
		"app.kubernetes.io/managed-by": "prometheus-operator",
	}
	if app == "prometheus" {
		labels["operator.prometheus.io/name"] = name
		// Several shards differ in this label, which one template cannot say.
		if shards <= 1 {
			labels["operator.prometheus.io/shard"] = "0"
		}
	}
	return labels
}

// addMainContainer moves spec.resources, which is the main container's and not
// the pod's, to that container. An entry of spec.containers may override it.
func addMainContainer(pod *corev1.PodSpec, app string) {
	at := slices.IndexFunc(pod.Containers, func(container corev1.Container) bool { return container.Name == app })
	if at < 0 {
		at = len(pod.Containers)
		pod.Containers = append(pod.Containers, corev1.Container{Name: app})
	}
	resources := corev1.ResourceRequirements{}
	if pod.Resources != nil {
		resources, pod.Resources = *pod.Resources, nil
	}
	if _, set := resources.Requests[corev1.ResourceMemory]; app == "alertmanager" && !set {
		resources.Requests = overlaid(resources.Requests, corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("200Mi")})
	}
	own := &pod.Containers[at].Resources
	own.Requests, own.Limits = overlaid(resources.Requests, own.Requests), overlaid(resources.Limits, own.Limits)
}

func overlaid(base, top corev1.ResourceList) corev1.ResourceList {
	if base == nil {
		return top
	}
	maps.Copy(base, top)
	return base
}
