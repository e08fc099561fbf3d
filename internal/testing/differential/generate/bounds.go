//go:build differential

package generate

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// addRivals adds workloads that together want about all the room there is.
func (b *builder) addRivals() {
	for _, app := range b.apps(1, 3) {
		b.addReplicated(b.constrain(b.sized(app, 800, 2600), 0, 1), b.between(1, 3))
	}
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

func (b *builder) passing() string {
	b.addNodes(2, 3)
	for _, node := range b.nodes {
		pod := b.addResident(node, b.free[node.Name]*b.between(40, 90)/100, 0)
		if b.chance(65) {
			pod.OwnerReferences = []metav1.OwnerReference{
				{APIVersion: "batch/v1", Kind: "Job", Name: "nightly", UID: "nightly", Controller: new(true)},
			}
		}
	}
	b.addRivals()
	if b.chance(30) {
		b.addQuota(b.between(1, 4), 1200)
	}
	b.racy = true
	return pick(b, "apply", "apply", "rollout")
}

func (b *builder) adopted() string {
	b.addNodes(2, 3)
	b.racy = true
	t := b.sized("db", 1000, 2000)
	replicas := b.between(1, 3)
	pick(b, b.avoidSelf, b.claimPort, b.tolerate)(t)
	for i, node := range some(b, b.between(1, replicas), b.nodes...) {
		pod := b.addResident(node, int(t.Spec.Containers[0].Resources.Requests.Cpu().MilliValue()), 0)
		pod.Name, pod.Labels, pod.Spec = fmt.Sprint("db-", i), t.Labels, *t.Spec.DeepCopy()
		pod.Spec.NodeName = node.Name
	}
	if b.chance(50) {
		b.addStatefulSet(t, replicas)
	} else {
		spec := appsv1.ReplicaSetSpec{Replicas: new(int32(replicas)), Selector: selecting("db"), Template: *t}
		b.manifests = append(b.manifests, &appsv1.ReplicaSet{ObjectMeta: named("db"), Spec: spec})
	}
	b.addDeployment(b.sized("web", 400, 1200), b.between(1, 3))
	return "apply"
}

func (b *builder) idle() string {
	b.addNodes(2, 3)
	b.scatterResidents()
	b.addDeployment(b.sized("held", 1500, 6000), b.between(1, 4)).Paused = b.chance(75)
	b.addJob(b.sized("later", 1500, 6000), b.between(1, 3)).Suspend = new(b.chance(75))
	b.addRivals()
	if b.chance(40) {
		b.addQuota(b.between(3, 6), 1500)
	}
	b.racy = true
	return pick(b, "apply", "apply", "rollout")
}

func (b *builder) ordinals() string {
	b.addNodes(2, 3)
	t := b.sized("db", 200, 600)
	key := pick(b, appsv1.PodIndexLabel, batchv1.JobCompletionIndexAnnotation)
	count := b.between(2, 4)
	term := b.podTerm("db")
	term.LabelSelector.MatchExpressions = []metav1.LabelSelectorRequirement{
		{
			Key:      key,
			Operator: pick(b, metav1.LabelSelectorOpIn, metav1.LabelSelectorOpNotIn),
			Values:   some(b, b.between(1, 2), "0", "1", "2", "5"),
		},
	}
	follower := b.sized("web", 200, 600)
	terms := pick(b, &affinity(t).PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution,
		&affinity(follower).PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution,
		&affinity(follower).PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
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
	daemon := b.sized("logs", 300, 900)
	daemon.Spec.PriorityClassName = b.tier(pick(b, 0, 200))
	b.addDaemonSet(daemon)
	for _, app := range b.apps(1, 2) {
		t := b.sized(app, 100, 500)
		t.Spec.PriorityClassName = b.tier(pick(b, 0, 0, 200))
		b.addDeployment(t, b.between(1, 3))
	}
	b.addQuota(b.between(1, 5), 400)
	b.racy = true
	return "apply"
}

func (b *builder) namedNodes() string {
	b.addNodes(2, 4)
	b.roughenNodes()
	apps := append(b.apps(1, 2), "anchor")
	for _, app := range apps {
		t := b.sized(app, 200, 900)
		for range b.between(1, 2) {
			b.relate(t, pick(b, apps...))
		}
		if app == "anchor" {
			// It arrives first and fits, since no kubelet is there to refuse it.
			t.Spec.NodeName = b.anyNode().Name
		}
		b.addDeployment(t, b.between(1, 2))
	}
	return "apply"
}
