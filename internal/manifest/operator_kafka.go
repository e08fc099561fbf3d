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
	"github.com/schedlint/schedlint/internal/source"
)

const strimzi = "strimzi.io/"

// kafka decodes a Kafka of Strimzi. Only one from before node pools has pods of its own.
func (d *decoder) kafka() metav1.Object {
	name := d.object.Ref.Name
	workload := &CustomWorkload{ObjectMeta: d.metadata()}
	for _, part := range []string{"kafka", "zookeeper"} {
		at := spec.Key(part)
		if !d.has(at) {
			continue
		}
		set := d.strimziSet(name, part, name+"-"+part, at)
		set.Part = part
		if part == "kafka" {
			workload.Lends = new(set)
		} else {
			set.Quorum = set.Name
		}
		if set.Replicas != nil && (part != "kafka" || workload.Annotations[strimzi+"node-pools"] != "enabled") {
			workload.Sets = append(workload.Sets, set)
		}
		workload.Budgets = append(
			workload.Budgets,
			d.strimziBudget(name, part, at.Key("template", "podDisruptionBudget", "maxUnavailable")),
		)
	}
	workload.Omitted = slices.DeleteFunc(
		[]string{"entityOperator", "cruiseControl", "kafkaExporter"},
		func(part string) bool { return !d.has(spec.Key(part)) },
	)
	return workload
}

func (d *decoder) kafkaPool() metav1.Object {
	workload := &CustomWorkload{ObjectMeta: d.metadata()}
	name := workload.Labels[strimzi+"cluster"]
	pool := d.object.Ref.Name
	set := d.strimziSet(name, "kafka", name+"-"+pool, spec)
	roles := valueAt[[]string](d, spec.Key("roles"), nil)
	set.label(map[string]string{
		strimzi + "pool-name": pool, strimzi + "broker-role": strconv.FormatBool(slices.Contains(roles, "broker")),
		strimzi + "controller-role": strconv.FormatBool(slices.Contains(roles, "controller")),
	})
	if slices.Contains(roles, "controller") {
		set.Quorum = name + "-controllers"
	}
	set.Lender, set.Borrows = finding.Object{
		Group: d.object.Ref.Group,
		Kind:  "Kafka",
		Name:  name,
	}, !d.has(
		set.Fields.PodSpec,
	)
	// This budget stands in for the Kafka's, if that is not in the unit.
	workload.Sets, workload.Budgets = []PodSet{
		set,
	}, []OperatorBudget{
		d.strimziBudget(name, "kafka", spec.Key("maxUnavailable")),
	}
	return workload
}

func strimziLabels(cluster, component string) map[string]string {
	return map[string]string{
		strimzi + "cluster": cluster,
		strimzi + "kind":    "Kafka",
		strimzi + "name":    cluster + "-" + component,
	}
}

func (d *decoder) strimziSet(cluster, component, name string, at source.Field) PodSet {
	set := d.statefulSet(name, at.Key("replicas"))
	storage := at.Key("storage")
	set.Fields.PodSpec = at.Key("template", "pod")
	set.Fields.Claims = storage
	d.decode(set.Fields.PodSpec, &set.Template.Spec)
	d.decode(set.Fields.PodSpec.Key("metadata"), &set.Template.ObjectMeta)
	set.label(strimziLabels(cluster, component))
	set.label(
		map[string]string{
			strimzi + "component-type":   component,
			"app.kubernetes.io/name":     component,
			"app.kubernetes.io/instance": cluster,
		},
	)
	d.mainContainer(&set, component, at)
	for i, volume := range append([]source.Field{storage}, d.items(storage.Key("volumes"))...) {
		if valueAt(d, volume.Key("type"), "") != "persistent-claim" {
			continue
		}
		claim := d.claim("data", corev1.PersistentVolumeClaimSpec{}, volume.Key("size"), volume.Key("class"))
		if i > 0 {
			claim.Name = fmt.Sprint("data-", valueAt(d, volume.Key("id"), i-1))
		}
		set.Claims = append(set.Claims, claim)
	}
	return set
}

func (d *decoder) strimziBudget(cluster, component string, allowed source.Field) OperatorBudget {
	return OperatorBudget{
		Spec: policyv1.PodDisruptionBudgetSpec{
			Selector:       selecting(strimziLabels(cluster, component)),
			MaxUnavailable: new(intstr.FromInt32(valueAt[int32](d, allowed, 1))),
		},
		Field:  allowed,
		Remedy: "set maxUnavailable: 1, unless Strimzi's Drain Cleaner moves the pods",
	}
}
