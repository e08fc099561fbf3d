package manifest

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/source"
)

// postgres decodes a Cluster of CloudNativePG.
func (d *decoder) postgres() metav1.Object {
	name := d.object.Ref.Name
	instanceLabels := map[string]string{"cnpg.io/cluster": name, "cnpg.io/podRole": "instance"}
	set := d.statefulSet(name, spec.Key("instances"))
	set.Fields.PodSpec = spec
	set.Fields.Claims = spec.Key("storage")
	set.FirstOrdinal = 1
	d.decode(spec.Key("inheritedMetadata"), &set.Template.ObjectMeta)
	set.addLabels(instanceLabels)
	d.mainContainer(&set, "postgres", spec)

	pod := &set.Template.Spec
	d.decode(spec.Key("priorityClassName"), &pod.PriorityClassName)
	d.decode(spec.Key("schedulerName"), &pod.SchedulerName)
	d.decode(spec.Key("topologySpreadConstraints"), &pod.TopologySpreadConstraints)
	d.postgresAffinity(&set, instanceLabels)
	d.addPostgresClaim(&set, "storage", "")
	d.addPostgresClaim(&set, "walStorage", "-wal")

	workload := &CustomWorkload{ObjectMeta: d.metadata(), Sets: []PodSet{set}}
	if enablePDB := spec.Key("enablePDB"); valueAt(d, enablePDB, true) {
		// The operator switches over before a drain, so its two budgets act as one that lets one instance go.
		minAvailable := intstr.FromInt32(max(set.count()-1, 1))
		workload.Budgets = []OperatorBudget{{
			Spec:   policyv1.PodDisruptionBudgetSpec{Selector: selecting(instanceLabels), MinAvailable: &minAvailable},
			Field:  set.Fields.Replicas,
			Off:    enablePDB,
			Remedy: "run 2 instances or more, so that it can switch over, or set enablePDB: false",
		}}
	}
	return workload
}

// postgresAffinity reads spec.affinity, which also holds the node selector and the tolerations.
func (d *decoder) postgresAffinity(set *PodSet, instanceLabels map[string]string) {
	affinity := spec.Key("affinity")
	pod := &set.Template.Spec
	pod.Affinity = &corev1.Affinity{}
	d.decode(affinity.Key("nodeSelector"), &pod.NodeSelector)
	d.decode(affinity.Key("tolerations"), &pod.Tolerations)
	d.decode(affinity.Key("nodeAffinity"), &pod.Affinity.NodeAffinity)
	d.decode(affinity.Key("additionalPodAffinity"), &pod.Affinity.PodAffinity)
	d.decode(affinity.Key("additionalPodAntiAffinity"), &pod.Affinity.PodAntiAffinity)
	set.setWrittenAt(source.Field{"nodeSelector"}, affinity.Key("nodeSelector"))
	set.setWrittenAt(source.Field{"tolerations"}, affinity.Key("tolerations"))
	set.setWrittenAt(source.Field{"affinity", "podAffinity"}, affinity.Key("additionalPodAffinity"))
	set.setWrittenAt(source.Field{"affinity", "podAntiAffinity"}, affinity.Key("additionalPodAntiAffinity"))
	if !valueAt(d, affinity.Key("enablePodAntiAffinity"), true) {
		return
	}
	term := corev1.PodAffinityTerm{
		LabelSelector: selecting(instanceLabels),
		TopologyKey:   cmp.Or(valueAt(d, affinity.Key("topologyKey"), ""), corev1.LabelHostname),
	}
	weight := int32(highestWeight)
	if valueAt(d, affinity.Key("podAntiAffinityType"), "") == "required" {
		weight = requiredWeight
	}
	set.setImpliedBy(AvoidPods(pod, term, weight), affinity)
}

// addPostgresClaim adds the volume under a key of the spec, if it is there. Its
// claims have the names of the pods, with a suffix.
func (d *decoder) addPostgresClaim(set *PodSet, key, suffix string) {
	at := spec.Key(key)
	if !d.has(at) {
		return
	}
	var claim corev1.PersistentVolumeClaim
	claim.Name = key
	claim.GenerateName = set.Name + "-%d" + suffix
	d.decode(at.Key("pvcTemplate"), &claim.Spec)
	d.decodeStorage(&claim, at.Key("size"), at.Key("storageClass"))
	set.Claims = append(set.Claims, withAccessMode(claim))
}
