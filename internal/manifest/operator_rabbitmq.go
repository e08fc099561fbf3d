package manifest

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/source"
)

// rabbitMQ decodes a RabbitmqCluster. Its override, a partial StatefulSet, wins over its own fields.
func (d *decoder) rabbitMQ() metav1.Object {
	name := d.object.Ref.Name
	override := spec.Key("override", "statefulSet", "spec")
	set := d.statefulSet(name+"-server", spec.Key("replicas"))
	set.Fields.PodSpec = override.Key("template", "spec")
	set.Fields.Claims = spec.Key("persistence")
	set.Quorum = set.Name

	pod := &set.Template.Spec
	d.decode(spec.Key("affinity"), &pod.Affinity)
	d.decode(spec.Key("tolerations"), &pod.Tolerations)
	d.decode(override.Key("template"), &set.Template)
	for _, key := range []string{"affinity", "tolerations"} {
		if !d.has(set.Fields.PodSpec.Key(key)) {
			set.setWrittenAt(source.Field{key}, spec.Key(key))
		}
	}
	nameLabel := map[string]string{"app.kubernetes.io/name": name}
	set.addLabels(nameLabel)
	set.addLabels(map[string]string{"app.kubernetes.io/component": "rabbitmq", "app.kubernetes.io/part-of": "rabbitmq"})

	resources := d.mainContainer(&set, "rabbitmq", spec)
	if !d.has(spec.Key("resources")) {
		resources.Requests = overlay(Sizes("1", "2Gi"), resources.Requests)
		resources.Limits = overlay(Sizes("2", "2Gi"), resources.Limits)
	}
	set.addDefaultSpread(spec, corev1.TopologySpreadConstraint{
		MaxSkew:           1,
		TopologyKey:       corev1.LabelTopologyZone,
		WhenUnsatisfiable: corev1.ScheduleAnyway,
		LabelSelector:     selecting(nameLabel),
	})
	set.Claims = d.rabbitMQClaims(set.Fields.Claims)
	d.decode(override.Key("volumeClaimTemplates"), &set.Claims)
	return &CustomWorkload{ObjectMeta: d.metadata(), Sets: []PodSet{set}}
}

func (d *decoder) rabbitMQClaims(persistence source.Field) []corev1.PersistentVolumeClaim {
	claim := claimTemplate("persistence")
	claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("10Gi")}
	d.decodeStorage(&claim, persistence.Key("storage"), persistence.Key("storageClassName"))
	// A size of 0 switches persistence off.
	if claim.Spec.Resources.Requests.Storage().IsZero() {
		return nil
	}
	return []corev1.PersistentVolumeClaim{claim}
}
