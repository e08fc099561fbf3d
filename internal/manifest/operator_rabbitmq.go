package manifest

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (d *decoder) rabbitMQ() metav1.Object {
	name := d.object.Ref.Name
	override := spec.Key("override", "statefulSet", "spec")
	persistence := spec.Key("persistence")
	set := d.statefulSet(name+"-server", spec.Key("replicas"))
	set.Fields.PodSpec = override.Key("template", "spec")
	set.Fields.Claims = persistence
	set.Quorum = set.Name
	pod := &set.Template.Spec
	d.decode(spec.Key("affinity"), &pod.Affinity)
	d.decode(spec.Key("tolerations"), &pod.Tolerations)
	d.decode(override.Key("template"), &set.Template)
	for _, key := range []string{"affinity", "tolerations"} {
		if !d.has(set.Fields.PodSpec.Key(key)) {
			set.move(key, spec.Key(key))
		}
	}
	own := map[string]string{"app.kubernetes.io/name": name}
	set.label(own)
	set.label(map[string]string{"app.kubernetes.io/component": "rabbitmq", "app.kubernetes.io/part-of": "rabbitmq"})
	if main := d.mainContainer(&set, "rabbitmq", spec); !d.has(spec.Key("resources")) {
		main.Requests, main.Limits = overlaid(
			Sizes("1", "2Gi"),
			main.Requests,
		), overlaid(
			Sizes("2", "2Gi"),
			main.Limits,
		)
	}
	set.spread(
		spec,
		corev1.TopologySpreadConstraint{
			MaxSkew:           1,
			TopologyKey:       corev1.LabelTopologyZone,
			WhenUnsatisfiable: corev1.ScheduleAnyway,
			LabelSelector:     selecting(own),
		},
	)
	usual := corev1.PersistentVolumeClaimSpec{
		Resources: corev1.VolumeResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("10Gi")},
		},
	}
	if claim := d.claim(
		"persistence",
		usual,
		persistence.Key("storage"),
		persistence.Key("storageClassName"),
	); !claim.Spec.Resources.Requests.Storage().IsZero() {
		set.Claims = []corev1.PersistentVolumeClaim{claim}
	}
	d.decode(override.Key("volumeClaimTemplates"), &set.Claims)
	return &CustomWorkload{ObjectMeta: d.metadata(), Sets: []PodSet{set}}
}
