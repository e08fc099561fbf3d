package manifest

import (
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// postgres decodes a Cluster of CloudNativePG.
func (d *decoder) postgres() metav1.Object {
	name := d.object.Ref.Name
	affinity := spec.Key("affinity")
	set := d.statefulSet(name, spec.Key("instances"))
	own := map[string]string{"cnpg.io/cluster": name, "cnpg.io/podRole": "instance"}
	set.Fields.PodSpec, set.Fields.Claims, set.FirstOrdinal = spec, spec.Key("storage"), 1
	d.decode(spec.Key("inheritedMetadata"), &set.Template.ObjectMeta)
	set.label(own)
	d.mainContainer(&set, "postgres", spec)

	pod := &set.Template.Spec
	pod.Affinity = &corev1.Affinity{}
	d.decode(spec.Key("priorityClassName"), &pod.PriorityClassName)
	d.decode(spec.Key("schedulerName"), &pod.SchedulerName)
	d.decode(spec.Key("topologySpreadConstraints"), &pod.TopologySpreadConstraints)
	d.decode(affinity.Key("nodeSelector"), &pod.NodeSelector)
	d.decode(affinity.Key("tolerations"), &pod.Tolerations)
	d.decode(affinity.Key("nodeAffinity"), &pod.Affinity.NodeAffinity)
	d.decode(affinity.Key("additionalPodAffinity"), &pod.Affinity.PodAffinity)
	d.decode(affinity.Key("additionalPodAntiAffinity"), &pod.Affinity.PodAntiAffinity)
	set.move("nodeSelector", affinity.Key("nodeSelector"))
	set.move("tolerations", affinity.Key("tolerations"))
	set.move("affinity.podAffinity", affinity.Key("additionalPodAffinity"))
	set.move("affinity.podAntiAffinity", affinity.Key("additionalPodAntiAffinity"))
	if valueAt(d, affinity.Key("enablePodAntiAffinity"), true) {
		term := corev1.PodAffinityTerm{
			LabelSelector: selecting(own),
			TopologyKey:   valueAt(d, affinity.Key("topologyKey"), ""),
		}
		weight := int32(100)
		if term.TopologyKey == "" {
			term.TopologyKey = corev1.LabelHostname
		}
		if valueAt(d, affinity.Key("podAntiAffinityType"), "") == "required" {
			weight = 0
		}
		set.imply(AvoidPods(pod, term, weight), affinity)
	}

	for _, volume := range [][2]string{{"storage", ""}, {"walStorage", "-wal"}} {
		if at := spec.Key(volume[0]); d.has(at) {
			claim := d.claim(
				volume[0],
				valueAt(d, at.Key("pvcTemplate"), corev1.PersistentVolumeClaimSpec{}),
				at.Key("size"),
				at.Key("storageClass"),
			)
			claim.GenerateName = name + "-%d" + volume[1]
			set.Claims = append(set.Claims, claim)
		}
	}
	workload := &CustomWorkload{ObjectMeta: d.metadata(), Sets: []PodSet{set}}
	if valueAt(d, spec.Key("enablePDB"), true) {
		// The operator switches over before a drain, so its two budgets act as one that lets one instance go.
		workload.Budgets = []OperatorBudget{
			{
				Spec: policyv1.PodDisruptionBudgetSpec{
					Selector:     selecting(own),
					MinAvailable: new(intstr.FromInt32(max(set.count()-1, 1))),
				},
				Field:  set.Fields.Replicas,
				Off:    spec.Key("enablePDB"),
				Remedy: "run 2 instances or more, so that it can switch over, or set enablePDB: false",
			},
		}
	}
	return workload
}
