package cluster

import (
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
	"github.com/schedlint/schedlint/internal/sim/cluster/queues"
	"github.com/schedlint/schedlint/internal/source"
)

// queuedGroups hold the kinds of job that Kueue gives to the default queue.
var queuedGroups = []string{
	"batch",
	"jobset.x-k8s.io",
	"kubeflow.org",
	"trainer.kubeflow.org",
	"ray.io",
	"leaderworkerset.x-k8s.io",
}

// admitByQueues does to each job what Kueue would. A job is all the workloads of one object.
func (b *builder) admitByQueues() {
	var objects []provenance.Object
	for _, object := range b.visible {
		if object.Ref.Group == manifest.KueueGroup && b.checkUsable(object.Object) {
			objects = append(objects, object)
		}
	}
	kueue := queues.New(objects)
	var jobs []*manifest.Object
	parts := map[*manifest.Object][]*Workload{}
	for _, w := range b.Workloads {
		if w.Replicas > 0 && w.Refusal() == nil && queueOf(w, kueue) != "" {
			if parts[w.Object] == nil {
				jobs = append(jobs, w.Object)
			}
			parts[w.Object] = append(parts[w.Object], w)
		}
	}
	for _, object := range jobs {
		b.admitByQueue(parts[object], kueue)
	}
}

// jobMetadata is that of the object which Kueue sees, and the field that holds it.
func (w *Workload) jobMetadata() (metav1.Object, source.Field) {
	if cronJob, is := w.Value.(*batchv1.CronJob); is {
		return &cronJob.Spec.JobTemplate, source.Dotted("spec.jobTemplate.metadata")
	}
	return w.Value, source.Field{"metadata"}
}

// queueOf names the workload's LocalQueue, or is empty.
func queueOf(w *Workload, kueue *queues.Kueue) string {
	metadata, _ := w.jobMetadata()
	name := metadata.GetLabels()[queues.QueueLabel]
	if name == "" && kueue.HasDefaultQueue(w.Ref.Namespace) && slices.Contains(queuedGroups, w.Ref.Group) {
		return queues.DefaultQueue
	}
	return name
}

func (b *builder) admitByQueue(parts []*Workload, kueue *queues.Kueue) {
	first := parts[0]
	metadata, metadataField := first.jobMetadata()
	job := queues.Job{Namespace: first.Ref.Namespace, Queue: queueOf(first, kueue)}
	job.NamespaceLabels, job.IsNamespaceDefined = b.NamespaceLabels(job.Namespace)
	job.IsDivisible = first.Controller == Deployment && first.Set == nil || first.Ref.Kind == "LeaderWorkerSet"
	job.MinParallelism, _ = strconv.Atoi(metadata.GetAnnotations()["kueue.x-k8s.io/job-min-parallelism"])
	for _, w := range parts {
		job.Sets = append(job.Sets, queues.PodSet{Spec: w.Pod.Spec, Requests: w.Pod.Requests, Count: w.Replicas})
	}
	verdict := kueue.Admit(job)
	if obstacle := verdict.Obstacle; obstacle != nil {
		obstacle.Field = metadataField.Key("labels", queues.QueueLabel)
		for _, w := range parts {
			w.Refusals = append(w.Refusals, *obstacle)
		}
	}
	if verdict.Unchecked != "" {
		b.skip(first.Object, verdict.Unchecked)
	}
	b.noteAssumption(first.Ref, verdict.Assumption)
	for i, w := range parts {
		w.follow(verdict, i)
		if verdict.Assumption != "" && b.options.Lenient {
			w.Suspended = true
		}
	}
	if verdict.IsGang {
		formGang(lists.Filter(parts, func(w *Workload) bool { return w.Sample == "" }), allPods, first.Object)
	}
}

// follow applies a verdict to the workload that is one of the job's sets.
func (w *Workload) follow(verdict queues.Verdict, set int) {
	// Kueue resumes a Job, but not the CronJob that makes it.
	cronJob, isCronJob := w.Value.(*batchv1.CronJob)
	w.Suspended = isCronJob && isSetTo(cronJob.Spec.Suspend, true)
	if verdict.Sets == nil {
		if obstacle := verdict.Obstacle; obstacle != nil && obstacle.Doubtful && verdict.Assumption == "" {
			w.makeSample("its queue seems never to admit it")
		}
		return
	}
	w.Replicas = verdict.Sets[set].Count
	w.DeclaredReplicas = w.Replicas
	w.Flavors = verdict.Sets[set].Flavors
	w.Pod = w.Pod.Edited(func(pod *Pod) {
		for _, object := range w.Flavors {
			flavor := object.Value.(*manifest.ResourceFlavor).Spec
			pod.Spec.NodeSelector = labels.Merge(pod.Spec.NodeSelector, flavor.NodeLabels)
			pod.Spec.Tolerations = append(pod.Spec.Tolerations, flavor.Tolerations...)
		}
	})
	if verdict.Waits {
		w.makeSample("it waits in its queue until other jobs have ended")
	}
}
