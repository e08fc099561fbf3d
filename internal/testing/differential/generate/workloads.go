//go:build differential

package generate

import (
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

type template = corev1.PodTemplateSpec

func appOf(t *template) string { return t.Labels["app"] }

func (b *builder) template(app string, milliCPU int) *template {
	return &template{
		ObjectMeta: metav1.ObjectMeta{Labels: appLabel(app)},
		Spec: corev1.PodSpec{Containers: []corev1.Container{{
			Name:  "main",
			Image: "shop/app:1.0",
			Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
				corev1.ResourceCPU:    quantity(milliCPU, "m"),
				corev1.ResourceMemory: quantity(b.between(1, 8)*128, "Mi"),
			}},
		}}},
	}
}

// templateBetween returns a template that requests between low and high millicores.
func (b *builder) templateBetween(app string, low, high int) *template {
	return b.template(app, b.between(low/50, high/50)*50)
}

func (b *builder) addPod(t *template) {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: appOf(t), Labels: t.Labels}, Spec: t.Spec}
	b.manifests = append(b.manifests, pod)
}

func (b *builder) addDeployment(t *template, replicas int) *appsv1.DeploymentSpec {
	deployment := &appsv1.Deployment{ObjectMeta: named(appOf(t)), Spec: appsv1.DeploymentSpec{
		Replicas: new(int32(replicas)),
		Selector: selecting(appOf(t)),
		Template: *t,
	}}
	b.manifests = append(b.manifests, deployment)
	return &deployment.Spec
}

func (b *builder) addStatefulSet(t *template, replicas int) *appsv1.StatefulSetSpec {
	set := &appsv1.StatefulSet{ObjectMeta: named(appOf(t)), Spec: appsv1.StatefulSetSpec{
		Replicas:    new(int32(replicas)),
		Selector:    selecting(appOf(t)),
		Template:    *t,
		ServiceName: appOf(t),
	}}
	if b.chance(45) {
		set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	}
	b.manifests = append(b.manifests, set)
	return &set.Spec
}

func (b *builder) addDaemonSet(t *template) *appsv1.DaemonSetSpec {
	set := &appsv1.DaemonSet{
		ObjectMeta: named(appOf(t)),
		Spec:       appsv1.DaemonSetSpec{Selector: selecting(appOf(t)), Template: *t},
	}
	b.manifests = append(b.manifests, set)
	return &set.Spec
}

func (b *builder) addJob(t *template, pods int) *batchv1.JobSpec {
	t.Spec.RestartPolicy = corev1.RestartPolicyNever
	job := &batchv1.Job{
		ObjectMeta: named(appOf(t)),
		Spec:       batchv1.JobSpec{Parallelism: new(int32(pods)), Completions: new(int32(pods)), Template: *t},
	}
	b.manifests = append(b.manifests, job)
	return &job.Spec
}

// addReplicated adds a Deployment or, less often, a StatefulSet, and says which.
func (b *builder) addReplicated(t *template, replicas int) (kind string) {
	if b.chance(30) {
		b.addStatefulSet(t, replicas)
		return "StatefulSet"
	}
	b.addDeployment(t, replicas)
	return "Deployment"
}

func (b *builder) addAutoscaler(kind, app string, low, high int) {
	b.manifests = append(b.manifests, &autoscalingv2.HorizontalPodAutoscaler{
		ObjectMeta: named(app),
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: kind, Name: app},
			MinReplicas:    new(int32(low)),
			MaxReplicas:    int32(high),
		},
	})
}

// pickIntOrPercent uses up a random draw even if there is only one option.
func (b *builder) pickIntOrPercent(options ...string) *intstr.IntOrString {
	return new(intstr.Parse(pick(b, options...)))
}

// addBudget adds one budget over all the apps.
func (b *builder) addBudget(apps ...string) {
	spec := policyv1.PodDisruptionBudgetSpec{Selector: selecting(apps[0])}
	if len(apps) > 1 {
		spec.Selector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: "app", Operator: metav1.LabelSelectorOpIn, Values: apps},
		}}
	}
	if b.chance(50) {
		spec.MinAvailable = b.pickIntOrPercent("1", "2", "3", "50%", "75%")
	} else {
		spec.MaxUnavailable = b.pickIntOrPercent("0", "1", "1", "2", "25%", "50%")
	}
	if b.chance(20) {
		spec.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
	}
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: named(strings.Join(apps, "-")), Spec: spec}
	b.manifests = append(b.manifests, budget)
}

// addExistingPodBudgets uses only minAvailable with a count, since the pods have no controller.
func (b *builder) addExistingPodBudgets() {
	for _, app := range some(b, b.between(1, 2), "cache", "batch", "search") {
		b.inventory = append(b.inventory, &policyv1.PodDisruptionBudget{
			ObjectMeta: named(app),
			Spec: policyv1.PodDisruptionBudgetSpec{
				Selector:     selecting(app),
				MinAvailable: b.pickIntOrPercent("1", "2", "3", "4"),
			},
		})
	}
}

// addQuota allows about this many pods, by number or by CPU. It must come after
// the existing pods, which it allows for.
func (b *builder) addQuota(pods, milliCPUEach int) {
	name, hard := corev1.ResourcePods, quantity(b.existingPods+pods, "")
	if b.chance(50) {
		used := 0
		for _, node := range b.nodes {
			used += int(node.Status.Allocatable.Cpu().MilliValue()) - b.freeCPU[node.Name]
		}
		name, hard = corev1.ResourceRequestsCPU, quantity(used+pods*milliCPUEach, "m")
	}
	b.addQuotaOf(name, hard)
}
