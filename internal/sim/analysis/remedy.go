package analysis

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// Action is a kind of remedy.
type Action int

// The actions, the smallest first.
const (
	Uncordon Action = iota
	MovePod
	HonourTaints
	SoftenSpread
	SoftenAntiAffinity
	LowerRequests
	Tolerate
	DropSelection
	AddNodes
)

// Remedy has been played, and gave all of a workload's Pending pods a node without preempting any.
type Remedy struct {
	Action Action
	// Nodes are those to uncordon or add, or the one that Pod leaves.
	Nodes    []*cluster.Node
	Pod      *cluster.ExistingPod
	Requests []cluster.Amount
	Taint    corev1.Taint
}

// findRemedies gives each certain fault the smallest remedy on today's nodes, and the fewest nodes to add.
func (a *Analysis) findRemedies(faults []Fault) {
	var stuck []*scenario.WorkloadState
	before := map[*scenario.WorkloadState]int{}
	for _, run := range a.sim.States {
		before[run] = a.sim.Pending(run)
	}
	for _, f := range faults {
		if f.Cause().Certain {
			stuck = append(stuck, a.sim.StateOf(f.Workload))
		}
	}
	for i := range faults {
		f := &faults[i]
		run := a.sim.StateOf(faults[i].Workload)
		if !f.Cause().Certain {
			continue
		}
		t := trier{a.sim, run, misses(a.sim, run.OldestPending()), before}
		if len(t.misses) == 0 {
			continue
		}
		f.NearestMiss = &t.misses[0]
		for _, try := range []func() *Remedy{t.uncordon, t.move, t.soften, t.lower, t.widen} {
			if remedy := try(); remedy != nil {
				f.Remedies = append(f.Remedies, *remedy)
				break
			}
		}
	}
	needs := a.nodesToAdd(stuck)
	for i := range faults {
		if nodes := needs[a.sim.StateOf(faults[i].Workload)]; nodes != nil {
			faults[i].Remedies = append(faults[i].Remedies, Remedy{Action: AddNodes, Nodes: nodes})
		}
	}
}

// trier plays the remedies of one workload.
type trier struct {
	sim    *scenario.Simulation
	run    *scenario.WorkloadState
	misses []NearestMiss
	// before counts each workload's Pending pods.
	before map[*scenario.WorkloadState]int
}

// works also asks that nobody else ends with fewer pods.
func (t trier) works(play func()) (works bool) {
	t.sim.WhatIf(func() {
		t.sim.ForbidPreemption()
		play()
		works = t.sim.Pending(t.run) == 0 &&
			!slices.ContainsFunc(
				t.sim.Touched(),
				func(other *scenario.WorkloadState) bool { return t.sim.Pending(other) > t.before[other] },
			)
	})
	return works
}

// withTemplate replaces every pod, as an edit of the template does in the end.
func (t trier) withTemplate(edit func(*cluster.Pod)) bool {
	return t.works(func() { t.sim.Remake(t.run, func(*scenario.Pod) bool { return true }, edit) })
}

func (t trier) anyMiss(reasons scheduler.Reason) *NearestMiss {
	if i := slices.IndexFunc(
		t.misses,
		func(m NearestMiss) bool { return m.Reasons&reasons != 0 && m.Reasons&^reasons == 0 },
	); i >= 0 {
		return &t.misses[i]
	}
	return nil
}

func tolerating(taint corev1.Taint) func(*cluster.Pod) {
	return func(p *cluster.Pod) {
		p.Spec.Tolerations = append(
			p.Spec.Tolerations,
			corev1.Toleration{Key: taint.Key, Operator: corev1.TolerationOpExists, Effect: taint.Effect},
		)
	}
}

func (t trier) uncordon() *Remedy {
	remedy := &Remedy{Action: Uncordon}
	if t.anyMiss(scheduler.Unschedulable) == nil || !t.works(func() {
		// To a pod, that is the same as tolerating the cordon.
		t.sim.Remake(t.run, func(pod *scenario.Pod) bool { return pod.Node == nil }, tolerating(cluster.CordonTaint))
		for pod := range t.run.Pods() {
			if pod.Existing == nil && pod.Node != nil && pod.Node.Spec.Unschedulable &&
				!slices.Contains(remedy.Nodes, pod.Node.Node) {
				remedy.Nodes = append(remedy.Nodes, pod.Node.Node)
			}
		}
	}) || len(remedy.Nodes) == 0 {
		return nil
	}
	slices.SortFunc(remedy.Nodes, func(a, b *cluster.Node) int { return strings.Compare(a.Name, b.Name) })
	return remedy
}

// move looks on the nearest full nodes for the smallest pod that makes room, and fits elsewhere.
func (t trier) move() *Remedy {
	const nodesTried, podsTried = 8, 3
	for _, m := range t.misses[:min(len(t.misses), nodesTried)] {
		var pods []*scenario.Pod
		for _, bound := range m.Node.Pods {
			pod := t.sim.PodOf(bound)
			frees := !slices.ContainsFunc(
				m.Lacks,
				func(lack cluster.Amount) bool { return pod.Requests.Get(lack.Name) < lack.Value },
			)
			if m.Reasons == scheduler.Full && frees && pod.Owner.Controller.Scales() && pod.Owner != t.run &&
				pod.Existing != nil &&
				!pod.Existing.Waits() {
				pods = append(pods, pod)
			}
		}
		slices.SortStableFunc(pods, func(a, b *scenario.Pod) int {
			return cmp.Compare(a.Requests.Get(m.Lacks[0].Name), b.Requests.Get(m.Lacks[0].Name))
		})
		for _, pod := range pods[:min(len(pods), podsTried)] {
			if t.works(func() { t.sim.Evict(pod) }) {
				return &Remedy{Action: MovePod, Pod: pod.Existing, Nodes: []*cluster.Node{m.Node.Node}}
			}
		}
	}
	return nil
}

var softenings = []struct {
	action  Action
	reasons scheduler.Reason
	edit    func(*cluster.Pod)
}{
	{HonourTaints, scheduler.Skewed, func(p *cluster.Pod) {
		for i := range p.Spec.TopologySpreadConstraints {
			p.Spec.TopologySpreadConstraints[i].NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor)
		}
	}},
	{SoftenSpread, scheduler.Skewed | scheduler.SpreadKeyMissing, func(p *cluster.Pod) {
		for i := range p.Spec.TopologySpreadConstraints {
			p.Spec.TopologySpreadConstraints[i].WhenUnsatisfiable = corev1.ScheduleAnyway
		}
	}},
	{SoftenAntiAffinity, scheduler.AntiAffinity | scheduler.Repelled, func(p *cluster.Pod) {
		if affinity := p.Spec.Affinity; affinity != nil && affinity.PodAntiAffinity != nil {
			affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution = nil
		}
	}},
}

func (t trier) soften() *Remedy {
	for _, s := range softenings {
		if t.anyMiss(s.reasons) != nil && t.withTemplate(s.edit) {
			return &Remedy{Action: s.action}
		}
	}
	return nil
}

// lower finds the largest requests that fit, down to a quarter of today's.
func (t trier) lower() *Remedy {
	m := t.anyMiss(scheduler.NoRoom)
	units := map[corev1.ResourceName]int64{corev1.ResourceCPU: 1, corev1.ResourceMemory: 1 << 20}
	if m == nil || slices.ContainsFunc(m.Lacks, func(lack cluster.Amount) bool { return units[lack.Name] == 0 }) {
		return nil
	}
	const mostCut = 75
	cut := func(percent int) (requests []cluster.Amount) {
		for _, lack := range m.Lacks {
			requests = append(
				requests,
				cluster.Amount{
					Name: lack.Name,
					Value: t.run.Pod.Requests.Get(
						lack.Name,
					) / units[lack.Name] * int64(
						100-percent,
					) / 100 * units[lack.Name],
				},
			)
		}
		return requests
	}
	fits := func(percent int) bool {
		return t.withTemplate(func(p *cluster.Pod) {
			for _, request := range cut(percent) {
				p.Requests.Accumulate(request.Name, request.Value-p.Requests.Get(request.Name))
			}
		})
	}
	if !fits(mostCut) {
		return nil
	}
	return &Remedy{
		Action:   LowerRequests,
		Requests: cut(1 + sort.Search(mostCut-1, func(i int) bool { return fits(i + 1) })),
	}
}

// widen opens further nodes to a workload that none is open to.
func (t trier) widen() *Remedy {
	switch m := t.misses[0]; {
	case m.Reasons == scheduler.Tainted:
		taint := t.run.Pod.Untolerated(m.Node.Taints())
		if taint != nil && !cluster.IsConditionTaint(taint.Key) && !m.Node.RunsControlPlane() &&
			t.withTemplate(tolerating(*taint)) {
			return &Remedy{Action: Tolerate, Taint: *taint}
		}
	case m.Reasons == scheduler.NotSelected && t.withTemplate(func(p *cluster.Pod) {
		p.Spec.NodeSelector = nil
		if p.Spec.Affinity != nil {
			p.Spec.Affinity.NodeAffinity = nil
		}
	}):
		return &Remedy{Action: DropSelection}
	}
	return nil
}

// nodesToAdd adds nodes of each shape, and of each pool in all its zones, for as long as that
// helps anyone. Other Pending pods take their share, so a workload's count includes theirs.
func (a *Analysis) nodesToAdd(stuck []*scenario.WorkloadState) map[*scenario.WorkloadState][]*cluster.Node {
	const most = 200
	needs := map[*scenario.WorkloadState][]*cluster.Node{}
	try := func(shapes []*cluster.Node) {
		var added []*cluster.Node
		for idle, before := 0, a.pendingOf(stuck); before > 0 && idle < len(shapes) && len(added) < most; {
			added = append(added, shapes[len(added)%len(shapes)])
			a.sim.Add(added[len(added)-1])
			for _, run := range stuck {
				if a.sim.Pending(run) == 0 && (needs[run] == nil || len(added) < len(needs[run])) {
					needs[run] = slices.Clone(added)
				}
			}
			now := a.pendingOf(stuck)
			idle++
			if now < before {
				idle, before = 0, now
			}
		}
	}
	for _, pool := range a.cluster.Pools {
		if pool.Elastic || len(pool.TemplateNodes) == 0 {
			continue
		}
		for _, shapes := range append(slices.Collect(slices.Chunk(pool.TemplateNodes, 1)), pool.TemplateNodes) {
			a.sim.WhatIf(func() { a.sim.ForbidPreemption(); try(shapes) })
		}
	}
	return needs
}

func (a *Analysis) pendingOf(runs []*scenario.WorkloadState) (pods int) {
	for _, run := range runs {
		pods += a.sim.Pending(run)
	}
	return pods
}
