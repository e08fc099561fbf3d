package manifest

import (
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/source"
)

const strimziPrefix = "strimzi.io/"

// kafka decodes a Kafka of Strimzi. It has pods of its own only if it does not use node pools.
func (d *decoder) kafka() metav1.Object {
	cluster := d.object.Ref.Name
	workload := &CustomWorkload{ObjectMeta: d.metadata()}
	usesNodePools := workload.Annotations[strimziPrefix+"node-pools"] == "enabled"
	for _, component := range []string{"kafka", "zookeeper"} {
		at := spec.Key(component)
		if !d.has(at) {
			continue
		}
		set := d.strimziSet(cluster, component, cluster+"-"+component, at)
		set.Part = component
		hasOwnPods := set.Replicas != nil
		if component == "kafka" {
			workload.Lends = new(set)
			hasOwnPods = hasOwnPods && !usesNodePools
		} else {
			set.Quorum = set.Name
		}
		if hasOwnPods {
			workload.Sets = append(workload.Sets, set)
		}
		budget := d.strimziBudget(cluster, component, at.Key("template", "podDisruptionBudget", "maxUnavailable"))
		workload.Budgets = append(workload.Budgets, budget)
	}
	isConfigured := func(component string) bool { return d.has(spec.Key(component)) }
	workload.Omitted = lists.Filter([]string{"entityOperator", "cruiseControl", "kafkaExporter"}, isConfigured)
	return workload
}

// kafkaNodePool decodes a KafkaNodePool, which takes what it does not set from its Kafka.
func (d *decoder) kafkaNodePool() metav1.Object {
	workload := &CustomWorkload{ObjectMeta: d.metadata()}
	cluster := workload.Labels[strimziPrefix+"cluster"]
	pool := d.object.Ref.Name
	set := d.strimziSet(cluster, "kafka", cluster+"-"+pool, spec)
	roles := valueAt[[]string](d, spec.Key("roles"), nil)
	isController := slices.Contains(roles, "controller")
	set.addLabels(map[string]string{
		strimziPrefix + "pool-name":       pool,
		strimziPrefix + "broker-role":     strconv.FormatBool(slices.Contains(roles, "broker")),
		strimziPrefix + "controller-role": strconv.FormatBool(isController),
	})
	if isController {
		set.Quorum = cluster + "-controllers"
	}
	set.Lender = finding.Object{Group: d.object.Ref.Group, Kind: "Kafka", Name: cluster}
	set.Borrows = !d.has(set.Fields.PodSpec)
	workload.Sets = []PodSet{set}
	// This budget stands in for the Kafka's, if that is not in the unit.
	workload.Budgets = []OperatorBudget{d.strimziBudget(cluster, "kafka", spec.Key("maxUnavailable"))}
	return workload
}

func strimziLabels(cluster, component string) map[string]string {
	return map[string]string{
		strimziPrefix + "cluster": cluster,
		strimziPrefix + "kind":    "Kafka",
		strimziPrefix + "name":    cluster + "-" + component,
	}
}

func (d *decoder) strimziSet(cluster, component, name string, at source.Field) PodSet {
	set := d.statefulSet(name, at.Key("replicas"))
	set.Fields.PodSpec = at.Key("template", "pod")
	set.Fields.Claims = at.Key("storage")
	d.decode(set.Fields.PodSpec, &set.Template.Spec)
	d.decode(set.Fields.PodSpec.Key("metadata"), &set.Template.ObjectMeta)
	set.addLabels(strimziLabels(cluster, component))
	set.addLabels(map[string]string{
		strimziPrefix + "component-type": component,
		"app.kubernetes.io/name":         component,
		"app.kubernetes.io/instance":     cluster,
	})
	d.mainContainer(&set, component, at)
	set.Claims = d.strimziClaims(set.Fields.Claims)
	return set
}

// strimziClaims reads a storage, which is one volume itself, or lists several (JBOD).
func (d *decoder) strimziClaims(storage source.Field) (claims []corev1.PersistentVolumeClaim) {
	if claim, ok := d.strimziClaim(storage); ok {
		claims = append(claims, claim)
	}
	for i, volume := range d.items(storage.Key("volumes")) {
		if claim, ok := d.strimziClaim(volume); ok {
			claim.Name = fmt.Sprint("data-", valueAt(d, volume.Key("id"), i))
			claims = append(claims, claim)
		}
	}
	return claims
}

func (d *decoder) strimziClaim(volume source.Field) (corev1.PersistentVolumeClaim, bool) {
	if valueAt(d, volume.Key("type"), "") != "persistent-claim" {
		return corev1.PersistentVolumeClaim{}, false
	}
	claim := claimTemplate("data")
	d.decodeStorage(&claim, volume.Key("size"), volume.Key("class"))
	return claim, true
}

func (d *decoder) strimziBudget(cluster, component string, maxUnavailable source.Field) OperatorBudget {
	return OperatorBudget{
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector:       selecting(strimziLabels(cluster, component)),
			MaxUnavailable: new(intstr.FromInt32(valueAt[int32](d, maxUnavailable, 1))),
		},
		Field:  maxUnavailable,
		Remedy: "set maxUnavailable: 1, unless Strimzi's Drain Cleaner moves the pods",
	}
}
