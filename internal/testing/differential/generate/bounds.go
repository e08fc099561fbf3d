//go:build differential

package generate

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// addCompetingWorkloads adds workloads that together want about all the room there is.
func (b *builder) addCompetingWorkloads() {
	for _, app := range b.appNames(1, 3) {
		t := b.templateBetween(app, 800, 2600)
		b.addConstraints(t, 0, 1)
		b.addReplicated(t, b.between(1, 3))
	}
}

func (b *builder) existingJobs() string {
	b.addNodes(2, 3)
	for _, node := range b.nodes {
		percent := b.between(40, 90)
		pod := b.addExistingPod(node, b.freeCPU[node.Name]*percent/100, 0)
		if b.chance(65) {
			pod.OwnerReferences = []metav1.OwnerReference{
				{APIVersion: "batch/v1", Kind: "Job", Name: "nightly", UID: "nightly", Controller: new(true)},
			}
		}
	}
	b.addCompetingWorkloads()
	if b.chance(30) {
		b.addQuota(b.between(1, 4), 1200)
	}
	b.racy = true
	return pick(b, "apply", "apply", "rollout")
}

func (b *builder) adoption() string {
	b.addNodes(2, 3)
	b.racy = true
	t := b.templateBetween("db", 1000, 2000)
	replicas := b.between(1, 3)
	addConstraint := pick(b, b.avoidSelf, b.useHostPort, b.tolerateTaint)
	addConstraint(t)
	milliCPU := int(t.Spec.Containers[0].Resources.Requests.Cpu().MilliValue())
	for i, node := range some(b, b.between(1, replicas), b.nodes...) {
		pod := b.addExistingPod(node, milliCPU, 0)
		pod.Name = fmt.Sprint("db-", i)
		pod.Labels = t.Labels
		pod.Spec = *t.Spec.DeepCopy()
		pod.Spec.NodeName = node.Name
	}
	if b.chance(50) {
		b.addStatefulSet(t, replicas)
	} else {
		spec := appsv1.ReplicaSetSpec{Replicas: new(int32(replicas)), Selector: selecting("db"), Template: *t}
		b.manifests = append(b.manifests, &appsv1.ReplicaSet{ObjectMeta: named("db"), Spec: spec})
	}
	b.addDeployment(b.templateBetween("web", 400, 1200), b.between(1, 3))
	return "apply"
}

func (b *builder) pausedAndSuspended() string {
	b.addNodes(2, 3)
	b.scatterExistingPods()
	deployment := b.addDeployment(b.templateBetween("held", 1500, 6000), b.between(1, 4))
	deployment.Paused = b.chance(75)
	job := b.addJob(b.templateBetween("later", 1500, 6000), b.between(1, 3))
	job.Suspend = new(b.chance(75))
	b.addCompetingWorkloads()
	if b.chance(40) {
		b.addQuota(b.between(3, 6), 1500)
	}
	b.racy = true
	return pick(b, "apply", "apply", "rollout")
}

func (b *builder) ordinals() string {
	b.addNodes(2, 3)
	t := b.templateBetween("db", 200, 600)
	key := pick(b, appsv1.PodIndexLabel, batchv1.JobCompletionIndexAnnotation)
	count := b.between(2, 4)
	term := b.podTerm("db")
	operator := pick(b, metav1.LabelSelectorOpIn, metav1.LabelSelectorOpNotIn)
	indexes := some(b, b.between(1, 2), "0", "1", "2", "5")
	term.LabelSelector.MatchExpressions = []metav1.LabelSelectorRequirement{
		{Key: key, Operator: operator, Values: indexes},
	}
	follower := b.templateBetween("web", 200, 600)
	terms := pick(b, requiredAntiAffinity(t), requiredAffinity(follower), requiredAntiAffinity(follower))
	*terms = append(*terms, term)
	if key == appsv1.PodIndexLabel {
		b.addStatefulSet(t, count).PodManagementPolicy = appsv1.OrderedReadyPodManagement
	} else {
		b.addJob(t, count).CompletionMode = new(batchv1.IndexedCompletion)
	}
	b.addDeployment(follower, b.between(1, 2))
	b.racy = true
	return "apply"
}

func (b *builder) quotaAndPreemption() string {
	b.addNodes(2, 3)
	b.fillNodes(1, 3, -10, 0, 100)
	daemon := b.templateBetween("logs", 300, 900)
	daemon.Spec.PriorityClassName = b.priorityClass(pick(b, 0, 200))
	b.addDaemonSet(daemon)
	for _, app := range b.appNames(1, 2) {
		t := b.templateBetween(app, 100, 500)
		t.Spec.PriorityClassName = b.priorityClass(pick(b, 0, 0, 200))
		b.addDeployment(t, b.between(1, 3))
	}
	b.addQuota(b.between(1, 5), 400)
	b.racy = true
	return "apply"
}

func (b *builder) namedNodes() string {
	b.addNodes(2, 4)
	b.restrictSomeNodes()
	apps := append(b.appNames(1, 2), "anchor")
	for _, app := range apps {
		t := b.templateBetween(app, 200, 900)
		for range b.between(1, 2) {
			b.relate(t, pick(b, apps...))
		}
		if app == "anchor" {
			// It has to arrive first and fit, since no kubelet is there to refuse it.
			t.Spec.NodeName = b.anyNode().Name
		}
		b.addDeployment(t, b.between(1, 2))
	}
	return "apply"
}
