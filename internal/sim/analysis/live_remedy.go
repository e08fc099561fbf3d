package analysis

import (
	"cmp"
	"slices"
	"sort"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// Action is a kind of remedy.
type Action int

// The actions, the smallest change first.
const (
	Uncordon Action = iota
	MovePod
	HonorTaints
	SoftenSpread
	SoftenAntiAffinity
	LowerRequests
	Tolerate
	DropSelection
	AddNodes
)

// Remedy is a change that, in the simulation, gave all of a workload's Pending pods a node without preempting any.
type Remedy struct {
	Action Action
	// Nodes are those to uncordon or add, or the one that Pod leaves.
	Nodes    []*cluster.Node
	Pod      *cluster.ExistingPod
	Requests []resources.Amount
	Taint    corev1.Taint
}

// addRemedies gives each certain fault the smallest remedy on the nodes that are there, and the fewest nodes to add.
func (a *Analysis) addRemedies(pending []Fault) {
	pendingBefore := map[*scenario.WorkloadState]int{}
	for _, state := range a.sim.States {
		pendingBefore[state] = a.sim.Pending(state)
	}
	var unschedulable []*scenario.WorkloadState
	for i := range pending {
		f := &pending[i]
		if !f.Cause().Certain {
			continue
		}
		state := a.sim.StateOf(f.Workload)
		unschedulable = append(unschedulable, state)
		misses := nearestMisses(a.sim, state.OldestPending())
		if len(misses) == 0 {
			continue
		}
		f.NearestMiss = &misses[0]
		search := remedySearch{sim: a.sim, state: state, misses: misses, pendingBefore: pendingBefore}
		if remedy := search.smallest(); remedy != nil {
			f.Remedies = append(f.Remedies, *remedy)
		}
	}

	nodesToAdd := a.nodesToAdd(unschedulable)
	for i := range pending {
		f := &pending[i]
		if nodes := nodesToAdd[a.sim.StateOf(f.Workload)]; nodes != nil {
			f.Remedies = append(f.Remedies, Remedy{Action: AddNodes, Nodes: nodes})
		}
	}
}

// remedySearch tries out remedies for the Pending pods of one workload.
type remedySearch struct {
	sim    *scenario.Simulation
	state  *scenario.WorkloadState
	misses []NearestMiss
	// pendingBefore counts every workload's Pending pods without a remedy.
	pendingBefore map[*scenario.WorkloadState]int
}

// smallest returns the first remedy that works, or nil.
func (s remedySearch) smallest() *Remedy {
	remedies := []func() *Remedy{
		s.uncordon,
		s.movePod,
		s.softenConstraint,
		s.lowerRequests,
		s.tolerate,
		s.dropSelection,
	}
	for _, try := range remedies {
		if remedy := try(); remedy != nil {
			return remedy
		}
	}
	return nil
}

// works reports whether a change places all of the workload's pods, and leaves no other with more Pending ones.
func (s remedySearch) works(change func()) (works bool) {
	isWorseOff := func(other *scenario.WorkloadState) bool { return s.sim.Pending(other) > s.pendingBefore[other] }
	s.sim.WhatIf(func() {
		s.sim.ForbidPreemption()
		change()
		works = s.sim.Pending(s.state) == 0 && !slices.ContainsFunc(s.sim.Touched(), isWorseOff)
	})
	return works
}

// worksInTemplate replaces every pod, as an edit of the pod template does in the end.
func (s remedySearch) worksInTemplate(edit func(*cluster.Pod)) bool {
	everyPod := func(*scenario.Pod) bool { return true }
	return s.works(func() { s.sim.ReplacePods(s.state, everyPod, edit) })
}

// missedOnlyFor returns the nearest node that nothing but some of these reasons speaks against, or nil.
func (s remedySearch) missedOnlyFor(reasons scheduler.Reason) *NearestMiss {
	for i := range s.misses {
		miss := &s.misses[i]
		if miss.Reasons != 0 && miss.Reasons&^reasons == 0 {
			return miss
		}
	}
	return nil
}

func addToleration(taint corev1.Taint) func(*cluster.Pod) {
	toleration := corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpExists, Effect: taint.Effect}
	return func(pod *cluster.Pod) { pod.Spec.Tolerations = append(pod.Spec.Tolerations, toleration) }
}

// uncordon lets the Pending pods tolerate the cordon, which to them is the same, and sees which nodes they take.
func (s remedySearch) uncordon() *Remedy {
	if s.missedOnlyFor(scheduler.Unschedulable) == nil {
		return nil
	}
	isPending := func(pod *scenario.Pod) bool { return pod.Node == nil }
	var nodes []*cluster.Node
	works := s.works(func() {
		s.sim.ReplacePods(s.state, isPending, addToleration(cluster.CordonTaint))
		for pod := range s.state.Pods() {
			isNew := pod.Existing == nil
			if isNew && pod.Node != nil && pod.Node.Spec.Unschedulable {
				nodes = append(nodes, pod.Node.Node)
			}
		}
	})
	if !works || len(nodes) == 0 {
		return nil
	}
	slices.SortFunc(nodes, byName)
	return &Remedy{Action: Uncordon, Nodes: slices.Compact(nodes)}
}

// movePod looks on the nearest full nodes for the smallest pod that makes room, and fits elsewhere.
func (s remedySearch) movePod() *Remedy {
	const nodesTried, podsTried = 8, 3
	for _, miss := range s.misses[:min(len(s.misses), nodesTried)] {
		if miss.Reasons != scheduler.Full {
			continue
		}
		pods := s.podsThatMakeRoom(miss)
		for _, pod := range pods[:min(len(pods), podsTried)] {
			if s.works(func() { s.sim.Evict(pod) }) {
				return &Remedy{Action: MovePod, Pod: pod.Existing, Nodes: []*cluster.Node{miss.Node.Node}}
			}
		}
	}
	return nil
}

// podsThatMakeRoom lists the other workloads' replicas on a node that each free all that it lacks, the smallest first.
func (s remedySearch) podsThatMakeRoom(miss NearestMiss) (pods []*scenario.Pod) {
	for _, placed := range miss.Node.Pods {
		pod := s.sim.PodOf(placed)
		runsInDump := pod.Existing != nil && !pod.Existing.IsUnscheduled()
		isOthersReplica := pod.Owner.Controller.Scales() && pod.Owner != s.state
		frees := func(lack resources.Amount) bool { return pod.Requests.Get(lack.Name) >= lack.Value }
		if runsInDump && isOthersReplica && lists.All(miss.Lacks, frees) {
			pods = append(pods, pod)
		}
	}
	sizeOf := func(pod *scenario.Pod) int64 { return pod.Requests.Get(miss.Lacks[0].Name) }
	slices.SortStableFunc(pods, func(a, b *scenario.Pod) int { return cmp.Compare(sizeOf(a), sizeOf(b)) })
	return pods
}

// softenings are the edits that relax a constraint, each with the reasons that it may remove.
var softenings = []struct {
	action  Action
	reasons scheduler.Reason
	edit    func(*cluster.Pod)
}{
	{action: HonorTaints, reasons: scheduler.Skewed, edit: honorTaints},
	{action: SoftenSpread, reasons: scheduler.Skewed | scheduler.SpreadKeyMissing, edit: scheduleAnyway},
	{
		action:  SoftenAntiAffinity,
		reasons: scheduler.AntiAffinity | scheduler.ExistingPodsAntiAffinity,
		edit:    dropRequiredAntiAffinity,
	},
}

func honorTaints(pod *cluster.Pod) {
	for i := range pod.Spec.TopologySpreadConstraints {
		pod.Spec.TopologySpreadConstraints[i].NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor)
	}
}

func scheduleAnyway(pod *cluster.Pod) {
	for i := range pod.Spec.TopologySpreadConstraints {
		pod.Spec.TopologySpreadConstraints[i].WhenUnsatisfiable = corev1.ScheduleAnyway
	}
}

func dropRequiredAntiAffinity(pod *cluster.Pod) {
	if affinity := pod.Spec.Affinity; affinity != nil && affinity.PodAntiAffinity != nil {
		affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution = nil
	}
}

func (s remedySearch) softenConstraint() *Remedy {
	for _, softening := range softenings {
		if s.missedOnlyFor(softening.reasons) != nil && s.worksInTemplate(softening.edit) {
			return &Remedy{Action: softening.action}
		}
	}
	return nil
}

// requestSteps has the resources whose requests may be lowered, and what they are rounded down to: 1m and 1Mi.
var requestSteps = map[corev1.ResourceName]int64{corev1.ResourceCPU: 1, corev1.ResourceMemory: 1 << 20}

// lowerRequests finds the largest requests that fit, down to a quarter of the present ones.
func (s remedySearch) lowerRequests() *Remedy {
	const largestCut = 75 // In percent.
	miss := s.missedOnlyFor(scheduler.NoRoom)
	canBeLowered := func(lack resources.Amount) bool { return requestSteps[lack.Name] > 0 }
	if miss == nil || !lists.All(miss.Lacks, canBeLowered) {
		return nil
	}
	worksWithCut := func(percent int) bool {
		return s.worksInTemplate(func(pod *cluster.Pod) {
			for _, request := range s.cutRequests(miss.Lacks, percent) {
				pod.Requests.Accumulate(request.Name, request.Value-pod.Requests.Get(request.Name))
			}
		})
	}
	if !worksWithCut(largestCut) {
		return nil
	}
	smallestCut := 1 + sort.Search(largestCut-1, func(i int) bool { return worksWithCut(1 + i) })
	return &Remedy{Action: LowerRequests, Requests: s.cutRequests(miss.Lacks, smallestCut)}
}

// cutRequests returns the workload's requests for the lacking resources, less a percentage.
func (s remedySearch) cutRequests(lacks []resources.Amount, percent int) (requests []resources.Amount) {
	for _, lack := range lacks {
		step := requestSteps[lack.Name]
		steps := s.state.Pod.Requests.Get(lack.Name) / step
		stepsLeft := steps * int64(100-percent) / 100
		requests = append(requests, resources.Amount{Name: lack.Name, Value: stepsLeft * step})
	}
	return requests
}

// tolerate opens the nearest node to the workload, if only a taint is in the way.
func (s remedySearch) tolerate() *Remedy {
	nearest := s.misses[0]
	if nearest.Reasons != scheduler.Tainted {
		return nil
	}
	// It would be bad advice to use a sick node, or the control plane.
	taint := s.state.Pod.Untolerated(nearest.Node.Taints())
	if taint == nil || kube.IsPassingTaint(taint.Key) || nearest.Node.RunsControlPlane() {
		return nil
	}
	if !s.worksInTemplate(addToleration(*taint)) {
		return nil
	}
	return &Remedy{Action: Tolerate, Taint: *taint}
}

// dropSelection opens the nearest node to the workload, if only its node selection is in the way.
func (s remedySearch) dropSelection() *Remedy {
	drop := func(pod *cluster.Pod) {
		pod.Spec.NodeSelector = nil
		if pod.Spec.Affinity != nil {
			pod.Spec.Affinity.NodeAffinity = nil
		}
	}
	if s.misses[0].Reasons == scheduler.NotSelected && s.worksInTemplate(drop) {
		return &Remedy{Action: DropSelection}
	}
	return nil
}
