package manifest

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

// custom decodes the custom resources that bear on scheduling, and returns nil
// for the rest. Their schemas are their operators', so it finds no faults.
func (d *decoder) custom() metav1.Object {
	ref := d.object.Ref
	for _, mapping := range d.options.Workloads {
		if mapping.Group == ref.Group && mapping.Kind == ref.Kind {
			return d.mapped(mapping)
		}
	}
	switch [2]string{ref.Group, ref.Kind} {
	case [2]string{"argoproj.io", "Rollout"}:
		return d.rollout()
	case [2]string{"monitoring.coreos.com", "Prometheus"}, [2]string{"monitoring.coreos.com", "Alertmanager"}:
		return d.monitor()
	case [2]string{"keda.sh", "ScaledObject"}:
		return d.scaledObject()
	case [2]string{"karpenter.sh", "NodePool"}:
		return d.nodePool()
	}
	return nil
}

var unknownKinds = finding.Gap{Cause: "their kinds are not known", Remedy: "say under workloads in the config where the kind keeps its pods"}

// unreadWorkload says why a custom resource that evidently makes pods is not
// checked. It returns "" for any other object.
func unreadWorkload(object *Object, node *yaml.Node) (string, finding.Gap) {
	isMapped := func(mapping WorkloadMapping) bool {
		return mapping.Group == object.Ref.Group && mapping.Kind == object.Ref.Kind
	}
	switch {
	case object.Value != nil || len(object.Faults) > 0:
	case slices.ContainsFunc(object.written.options.Workloads, isMapped):
		return "it has no pod template where the config's workloads say", unknownKinds
	case source.Get(node, "spec", "template", "spec", "containers") != nil:
		return "it has a pod template, but schedlint does not know its kind; map it under workloads in the config", unknownKinds
	case slices.ContainsFunc(source.Elements(source.Get(node, "objects")), isBuiltInObject):
		return "it is a template of other objects; process it and pipe in the result", templates
	}
	return "", finding.Gap{}
}

func (d *decoder) metadata() metav1.ObjectMeta {
	var metadata metav1.ObjectMeta
	d.decode(source.Field{"metadata"}, &metadata)
	return metadata
}

func (d *decoder) mapped(mapping WorkloadMapping) metav1.Object {
	template := source.Dotted(mapping.Template)
	if source.TypeOf(source.Get(d.root, template...)) != source.Mapping {
		return nil
	}
	workload := &CustomWorkload{ObjectMeta: d.metadata(), ReplicasField: source.Dotted(mapping.Replicas), PodSpecField: template.Key("spec")}
	if mapping.Replicas != "" {
		d.decode(workload.ReplicasField, &workload.Replicas)
		if d.object.Undecided(workload.ReplicasField) && !d.matters() {
			d.object.Unchecked = append(d.object.Unchecked, workload.ReplicasField)
		}
	}
	if source.Get(d.root, workload.PodSpecField...) != nil {
		d.decode(template, &workload.Template)
		return workload
	}
	// Some resources hold a bare pod spec, to which their operator adds labels.
	workload.PodSpecField, workload.Partial = template, true
	d.decode(template, &workload.Template.Spec)
	return workload
}

func (d *decoder) rollout() *CustomWorkload {
	spec := source.Field{"spec"}
	workload := &CustomWorkload{
		ObjectMeta:    d.metadata(),
		ReplicasField: spec.Key("replicas"),
		PodSpecField:  spec.Key("template", "spec"),
	}
	d.decode(workload.ReplicasField, &workload.Replicas)
	d.decode(spec.Key("template"), &workload.Template)
	d.decode(spec.Key("workloadRef", "name"), &workload.TemplateFrom)

	rolling := &appsv1.RollingUpdateDeployment{}
	switch canary := spec.Key("strategy", "canary"); {
	case source.Get(d.root, "spec", "strategy", "blueGreen") != nil,
		// With a traffic router the stable pods all stay until the end.
		source.Get(d.root, canary.Key("trafficRouting")...) != nil && source.GetString(d.root, canary.Key("dynamicStableScale")...) != "true":
		rolling.MaxSurge, rolling.MaxUnavailable = new(intstr.FromString("100%")), new(intstr.FromInt32(0))
	case source.Get(d.root, canary...) != nil:
		workload.RollingField = canary
		d.decode(canary, rolling)
		rolling.MaxSurge = cmp.Or(rolling.MaxSurge, new(intstr.FromString("25%")))
		rolling.MaxUnavailable = cmp.Or(rolling.MaxUnavailable, new(intstr.FromString("25%")))
	default:
		return workload
	}
	workload.Strategy = &appsv1.DeploymentStrategy{Type: appsv1.RollingUpdateDeploymentStrategyType, RollingUpdate: rolling}
	return workload
}

func (d *decoder) scaledObject() *ScaledObject {
	const kedaMaxReplicas = 100
	scaled := &ScaledObject{ObjectMeta: d.metadata(), MaxReplicas: kedaMaxReplicas}
	var target corev1.ObjectReference
	d.decode(source.Dotted("spec.scaleTargetRef"), &target)
	scaled.TargetGroup = typeMeta{apiVersion: cmp.Or(target.APIVersion, "apps/v1")}.group()
	scaled.TargetKind, scaled.TargetName = cmp.Or(target.Kind, "Deployment"), target.Name
	d.decode(source.Dotted("spec.minReplicaCount"), &scaled.MinReplicas)
	d.decode(source.Dotted("spec.maxReplicaCount"), &scaled.MaxReplicas)
	return scaled
}

func (d *decoder) nodePool() *NodePool {
	pool := &NodePool{ObjectMeta: d.metadata()}
	d.decode(source.Dotted("spec.template.metadata.labels"), &pool.NodeLabels)
	d.decode(source.Dotted("spec.template.spec.taints"), &pool.Taints)
	d.decode(source.Dotted("spec.template.spec.requirements"), &pool.Requirements)
	d.decode(source.Dotted("spec.limits"), &pool.Limits)
	return pool
}
