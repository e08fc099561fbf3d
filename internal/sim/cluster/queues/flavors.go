package queues

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/admission"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/selectors"
	"github.com/schedlint/schedlint/internal/text"
)

// assign gives the job the flavors in which it fits now, or else those in which it will fit once the queue is empty.
func (k *Kueue) assign(queue *manifest.Object, job Job) Verdict {
	now := k.newAssignment(queue, k.used)
	if now.fit(job) == nil {
		k.used = now.used
		return now.verdict()
	}
	later := k.newAssignment(queue, usage{})
	obstacle := later.fit(job)
	if obstacle == nil {
		verdict := later.verdict()
		verdict.Waits = true
		return verdict
	}
	if job.IsDivisible && later.fitCounts(job, 1) == nil {
		obstacle.Reason += ", so only some of its pods are admitted"
		verdict := later.verdict()
		verdict.Obstacle = doubt(obstacle, "unless fewer replicas run")
		return verdict
	}
	return Verdict{Obstacle: obstacle}
}

// assignment is one attempt to give flavors to a job's sets.
type assignment struct {
	*Kueue
	queue *manifest.Object
	// before is the usage without the job, and used that with the sets so far.
	before, used usage
	sets         []PodSet
	// hasChoice is set if other jobs decide which flavor a set gets.
	hasChoice bool
}

func (k *Kueue) newAssignment(queue *manifest.Object, before usage) *assignment {
	return &assignment{Kueue: k, queue: queue, before: before}
}

// fit takes as many pods as it can, down to the job's MinParallelism.
func (a *assignment) fit(job Job) *admission.Refusal {
	obstacle := a.fitCounts(job, math.MaxInt)
	if obstacle == nil || job.MinParallelism <= 0 || len(job.Sets) != 1 {
		return obstacle
	}
	most := sort.Search(job.Sets[0].Count, func(count int) bool { return a.fitCounts(job, count+1) != nil })
	return a.fitCounts(job, max(most, job.MinParallelism))
}

// fitCounts takes at most a number of pods of each set.
func (a *assignment) fitCounts(job Job, most int) *admission.Refusal {
	a.used = maps.Clone(a.before)
	a.sets = slices.Clone(job.Sets)
	for i := range a.sets {
		set := &a.sets[i]
		set.Count = min(set.Count, most)
		for index := range queueOf(a.queue).Spec.ResourceGroups {
			if obstacle := a.chooseFlavor(set, index); obstacle != nil {
				return obstacle
			}
		}
	}
	return nil
}

// chooseFlavor gives a set the first flavor of a resource group that suits it and has the quota.
func (a *assignment) chooseFlavor(set *PodSet, index int) *admission.Refusal {
	group := queueOf(a.queue).Spec.ResourceGroups[index]
	isRequested := func(name corev1.ResourceName) bool { return set.Requests.Get(name) > 0 }
	requested := lists.Filter(group.CoveredResources, isRequested)
	if len(requested) == 0 {
		return nil
	}
	var suitable []*manifest.Object
	var reasons []string
	for _, quotas := range group.Flavors {
		flavor := a.find("ResourceFlavor", "", quotas.Name)
		if reason := whyUnsuitable(flavor.Value.(*manifest.ResourceFlavor), set.Spec); reason != "" {
			reasons = append(reasons, reason)
		} else {
			suitable = append(suitable, flavor)
		}
	}
	mayBorrowMore := false
	for _, flavor := range suitable {
		lack := a.take(flavor.Ref.Name, requested, set)
		if lack == nil {
			set.Flavors = append(set.Flavors, flavor)
			a.hasChoice = a.hasChoice || len(suitable) > 1
			return nil
		}
		reasons = append(reasons, lack.String())
		mayBorrowMore = mayBorrowMore || lack.mayBorrowMore
	}
	remedy := "raise the quota, or make the job smaller"
	if len(suitable) == 0 {
		remedy = "let its pods select and tolerate the nodes of one of the flavors"
	}
	reason := fmt.Sprintf("in %s, %s", a.queue.Ref, strings.Join(reasons, ", and "))
	obstacle := obstacleAt(a.queue, groupsField.Index(index).Key("flavors"), reason, remedy)
	if mayBorrowMore {
		doubt(obstacle, "unless its cohort has further members that lend")
	}
	return obstacle
}

// whyUnsuitable is empty for a flavor whose taints are tolerated, and whose labels the pod does not rule out.
func whyUnsuitable(flavor *manifest.ResourceFlavor, pod *corev1.PodSpec) string {
	tolerations := slices.Concat(pod.Tolerations, flavor.Spec.Tolerations)
	for _, taint := range flavor.Spec.NodeTaints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !podspec.Tolerates(tolerations, &taint) {
			const untolerated = "the flavor %s has the taint %s, which its pods do not tolerate"
			return fmt.Sprintf(untolerated, flavor.Name, taint.ToString())
		}
	}
	nodeLabels := flavor.Spec.NodeLabels
	allowsFlavor := func(term []corev1.NodeSelectorRequirement) bool {
		isOfFlavor := func(r corev1.NodeSelectorRequirement) bool { return labels.Set(nodeLabels).Has(r.Key) }
		relevant := lists.Filter(term, isOfFlavor)
		return len(relevant) == 0 || selectors.Satisfies(relevant, nodeLabels)
	}
	if terms := podspec.NodeTerms(pod); len(terms) > 0 && !slices.ContainsFunc(terms, allowsFlavor) {
		return fmt.Sprintf("the flavor %s has labels that its pods do not select", flavor.Name)
	}
	return ""
}

func (a *assignment) verdict() Verdict {
	verdict := Verdict{Sets: a.sets}
	var names []string
	for _, set := range a.sets {
		for _, flavor := range set.Flavors {
			names = lists.Union(names, []string{flavor.Ref.Name})
			verdict.IsGang = verdict.IsGang || flavor.Value.(*manifest.ResourceFlavor).Spec.TopologyName != ""
		}
	}
	if a.hasChoice {
		verdict.Assumption = "Kueue gives it the flavor " + text.List(names)
	}
	return verdict
}
