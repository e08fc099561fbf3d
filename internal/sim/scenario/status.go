package scenario

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// Desired is how many pods of the workload should run.
func (s *Simulation) Desired(run *WorkloadState) int {
	if run.absent {
		return 0
	}
	return run.controller.desired(s, run)
}

// Harm says how the workload suffers now.
func (s *Simulation) Harm(run *WorkloadState) outcome.Harm {
	return outcome.Harm{
		Pending:   s.Pending(run),
		Preempted: len(run.Preempted),
		Refused:   s.Refused(run) != "",
		Stalled:   s.Stalled(run),
		Undrained: run.Undrained != nil,
	}
}

// Refused says why the API server keeps pods from being created, or is empty.
func (s *Simulation) Refused(run *WorkloadState) string {
	refusal := run.Refusal()
	if refusal != nil && (s.Desired(run) > 0 || refusal.Cause == cluster.InvalidObject) {
		return refusal.Reason
	}
	_, reason := s.OverQuota(run)
	return reason
}

// Running counts the pods, of any revision, on live nodes.
func (r *WorkloadState) Running() int {
	if r.previous != nil {
		return r.current.ready + r.previous.ready
	}
	return r.current.ready
}

func (r *WorkloadState) pendingObjects() int {
	if r.previous != nil {
		return r.current.pending + r.previous.pending
	}
	return r.current.pending
}

// Pending counts the pods that exist and have no node.
func (s *Simulation) Pending(run *WorkloadState) int {
	pending := run.pendingObjects()
	if pending < mostPending || run.Controller == cluster.DaemonSet || run.KnownByPods() {
		return pending
	}
	room, _ := s.quota.Room(run.current.pod)
	return pending + min(run.uncreated(), room)
}

// uncreated counts the pods that the controller wants and has not made.
func (r *WorkloadState) uncreated() int {
	uncreated := 0
	switch controller := r.controller.(type) {
	case *statefulSet:
		uncreated = r.replicas - len(controller.slots) + controller.vacant
	case *daemonSet:
		uncreated = len(controller.vacancies)
	default:
		for _, rev := range r.revisions() {
			uncreated += rev.wanted - len(rev.pods)
		}
	}
	return uncreated
}

// OverQuota returns the charge that keeps pods from being created, and says
// why in a clause. It returns nil if there is none.
func (s *Simulation) OverQuota(run *WorkloadState) (*cluster.Charge, string) {
	surging := run.Controller == cluster.DaemonSet && s.Stalled(run)
	if run.overQuota == nil || run.uncreated() == 0 && !surging {
		return nil, ""
	}
	return run.overQuota, run.overQuota.Exceeded(s.quota[run.overQuota.Limit.Index])
}

// Pods yields the pods that are not terminating, in no particular order.
func (r *WorkloadState) Pods() iter.Seq[*Pod] {
	return func(yield func(*Pod) bool) {
		for _, rev := range r.revisions() {
			for _, pod := range rev.pods {
				if !yield(pod) {
					return
				}
			}
		}
	}
}

// Placement counts the running pods on each node.
func (r *WorkloadState) Placement() map[*scheduler.Node]int {
	placement := map[*scheduler.Node]int{}
	for pod := range r.Pods() {
		if pod.ready {
			placement[pod.Node]++
		}
	}
	return placement
}

// OldestPending returns the pod that has waited longest, or nil.
func (r *WorkloadState) OldestPending() *Pod {
	if r.pendingObjects() == 0 {
		return nil
	}
	var oldest *Pod
	for pod := range r.Pods() {
		if pod.Node == nil && (oldest == nil || pod.ID < oldest.ID) {
			oldest = pod
		}
	}
	return oldest
}

// PodOf returns the pod behind one of the scheduler's.
func (s *Simulation) PodOf(pod *scheduler.Pod) *Pod { return s.pods[pod.ID] }

// Message is the scheduler's for the oldest Pending pod, or "".
func (s *Simulation) Message(run *WorkloadState) string {
	if pod := run.OldestPending(); pod != nil {
		return s.Scheduler.Message(&pod.Pod)
	}
	return ""
}

// String says in a clause why the eviction is refused.
func (b *EvictionRefusal) String() string {
	budget := b.Budgets[0]
	_, bound := budget.Bound()
	switch {
	case len(b.Budgets) > 1:
		return fmt.Sprintf("both %s and %s select the pod", budget.Title(), b.Budgets[1].Title())
	case budget.NeedsScale() && b.Counts.Unscalable:
		return fmt.Sprintf("%s has %s, but selects pods whose owner has no replica count", budget.Title(), bound)
	}
	return fmt.Sprintf(
		"%s has %s, and %d of its %d pods are healthy",
		budget.Title(),
		bound,
		b.Counts.Healthy,
		max(b.Counts.Pods, b.Counts.Scale),
	)
}

// LargestHolders names the few workloads, other than a run's, that hold most of a resource on some nodes.
func (s *Simulation) LargestHolders(
	nodes []scheduler.Obstacles,
	resource corev1.ResourceName,
	other *WorkloadState,
	count int,
) []*cluster.Workload {
	held := make([]int64, len(s.runOf))
	runs := make([]*WorkloadState, len(s.runOf))
	for _, o := range nodes {
		for _, pod := range o.Node.Pods {
			run := s.pods[pod.ID].Owner
			held[run.arrival] = held[run.arrival] + pod.Requests.Get(resource)
			runs[run.arrival] = run
		}
	}
	var largest []*WorkloadState
	for i, run := range runs {
		if held[i] > 0 && run != other && (len(largest) < count || held[i] >= held[largest[count-1].arrival]) {
			largest = append(largest, run)
			slices.SortFunc(largest, func(a, b *WorkloadState) int {
				return cmp.Or(cmp.Compare(held[b.arrival], held[a.arrival]), cluster.CompareRefs(a.Ref, b.Ref))
			})
			largest = largest[:min(len(largest), count)]
		}
	}
	workloads := make([]*cluster.Workload, len(largest))
	for i, run := range largest {
		workloads[i] = run.Workload
	}
	return workloads
}

// LacksPods reports whether a workload has fewer pods running than it should.
func (s *Simulation) LacksPods(run *WorkloadState) bool {
	return run.Simulated() && run.Running()+run.stranded < s.Desired(run)
}
