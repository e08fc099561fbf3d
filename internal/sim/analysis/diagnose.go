package analysis

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

type examination struct {
	Cause
	sim *scenario.Simulation
	pod *scenario.Pod
	// eligible pass the static filters; usable also those of volumes and keys;
	// roomy also have the resources.
	all, eligible, usable, roomy []scheduler.Obstacles
	shapes                       []*cluster.Node
	spreads                      []scheduler.SpreadState
}

// Diagnose finds the most specific reason why a pod is Pending.
func Diagnose(sim *scenario.Simulation, pod *scenario.Pod) Cause {
	seen := sim.Scheduler.Diagnose(&pod.Pod)
	e := &examination{
		Cause:   Cause{Workload: pod.Owner.Workload},
		sim:     sim,
		pod:     pod,
		all:     seen.Nodes,
		spreads: seen.Spreads,
	}
	e.eligible = without(e.all, scheduler.Static)
	e.usable = without(e.eligible, scheduler.Volumes|scheduler.SpreadKeyMissing)
	e.roomy = without(e.usable, scheduler.NoRoom)
	if pod.Pin == nil {
		e.shapes = sim.Scheduler.View(pod.PodInfo).Eligibility().Templates
	}
	e.Capped = len(e.shapes) > 0
	e.Reason = e.cause()
	return e.Cause
}

func without(nodes []scheduler.Obstacles, reasons scheduler.Reason) []scheduler.Obstacles {
	return slices.DeleteFunc(slices.Clone(nodes), func(o scheduler.Obstacles) bool { return o.Reasons&reasons != 0 })
}

func allHave(nodes []scheduler.Obstacles, reasons scheduler.Reason) bool {
	return !slices.ContainsFunc(nodes, func(o scheduler.Obstacles) bool { return o.Reasons&reasons == 0 })
}

// cause goes from what no other pod could change to what is merely in the way.
func (e *examination) cause() Reason {
	switch {
	case e.pod.Spec.NodeName != "":
		return NoNodeMatches
	case len(e.eligible) == 0 && !e.Capped:
		return e.staticCause()
	case e.lacksKey():
		return KeyMissing
	case len(e.eligible) > 0 && len(e.usable) == 0:
		return e.volumeCause()
	case e.tooLarge():
		return TooLarge
	case len(e.usable) == 0:
		return e.roomCause(nil)
	case allHave(e.usable, scheduler.NoAffinityPartner):
		return e.partnerCause()
	}
	// What bars every usable node explains more than a lack of room does.
	for _, nodes := range [][]scheduler.Obstacles{e.usable, e.roomy} {
		if cause := e.obstacleOn(nodes); len(nodes) > 0 && cause != Mixed {
			return cause
		}
	}
	if len(e.roomy) == 0 {
		return e.roomCause(e.usable)
	}
	return Mixed
}

// obstacleOn returns the one cause that bars all the nodes, or Mixed.
func (e *examination) obstacleOn(nodes []scheduler.Obstacles) Reason {
	switch {
	case len(nodes) == 0:
	case allHave(nodes, scheduler.ClaimInUse):
		e.pickMount(func(m cluster.Mount) bool { return m.Has(corev1.ReadWriteOncePod) })
		return ClaimInUse
	case allHave(nodes, scheduler.TooManyVolumes):
		e.Node = nodes[0].Node.Node
		e.pickMount(func(cluster.Mount) bool { return true })
		return AttachLimit
	case allHave(nodes, scheduler.PortsTaken):
		return e.portCause(nodes)
	case allHave(nodes, scheduler.AntiAffinity|scheduler.Repelled):
		return e.antiAffinityCause(nodes)
	case allHave(nodes, scheduler.Skewed):
		return e.spreadCause(nodes)
	case allHave(nodes, scheduler.NoAffinityPartner):
		return e.roomCause(without(e.usable, scheduler.NoAffinityPartner))
	}
	return Mixed
}

func (e *examination) staticCause() Reason {
	selected := without(e.all, scheduler.NotSelected|scheduler.NotNamed|scheduler.NotEnforced)
	for _, shape := range e.sim.Cluster.TemplateNodes() {
		if e.sim.Scheduler.View(e.pod.PodInfo).SelectsTemplate(shape) && len(selected) == 0 {
			e.Taint = *e.pod.Untolerated(shape.Spec.Taints)
			e.Node = shape
			return Tainted
		}
	}
	if len(selected) == 0 {
		wasThere := func(n *scheduler.Node) bool {
			return !n.Added && e.sim.Scheduler.View(e.pod.PodInfo).SelectsTemplate(n.Node)
		}
		if slices.ContainsFunc(e.sim.Scheduler.Nodes(), wasThere) {
			return Closed
		}
		return NoNodeMatches
	}
	for _, o := range selected {
		lasting := slices.DeleteFunc(
			slices.Clone(o.Node.Spec.Taints),
			func(t corev1.Taint) bool { return cluster.IsConditionTaint(t.Key) },
		)
		taint := e.pod.Untolerated(lasting)
		if taint == nil {
			e.Node = o.Node.Node
			return Closed
		}
		if e.Node == nil || e.nearlyTolerates(taint) && !e.nearlyTolerates(&e.Taint) {
			e.Node, e.Taint = o.Node.Node, *taint
		}
	}
	return Tainted
}

func (e *examination) nearlyTolerates(taint *corev1.Taint) bool {
	return slices.ContainsFunc(e.pod.Spec.Tolerations, func(t corev1.Toleration) bool { return t.Key == taint.Key })
}

// lacksKey finds a key of a hard constraint that no eligible node has, nor any
// that could be added.
func (e *examination) lacksKey() bool {
	nodes := slices.Clone(e.shapes)
	for _, o := range e.eligible {
		nodes = append(nodes, o.Node.Node)
	}
	nowhere := func(key string) bool {
		e.Key = key
		return !slices.ContainsFunc(nodes, func(n *cluster.Node) bool { _, has := n.Labels[key]; return has })
	}
	for _, spread := range e.pod.Spreads {
		if spread.Hard() && nowhere(spread.Key()) {
			e.Spread = spread
			return true
		}
	}
	for _, term := range e.pod.Terms {
		if term.Required && !term.Anti && nowhere(term.Key()) {
			e.Term = term
			e.TermOwner = e.pod.Owner.Workload
			return true
		}
	}
	return false
}

func (e *examination) volumeCause() Reason {
	if !allHave(e.eligible, scheduler.Volumes) {
		return Mixed
	}
	s := e.sim.Scheduler
	e.pickMount(func(m cluster.Mount) bool { return s.VolumeOf(m.PersistentVolumeClaim) != nil || m.Confines() })
	e.pickMount(func(m cluster.Mount) bool {
		claim := *m.PersistentVolumeClaim
		claim.Volume = s.VolumeOf(m.PersistentVolumeClaim)
		return !slices.ContainsFunc(e.eligible, func(o scheduler.Obstacles) bool { return s.CanMount(&claim, o.Node) })
	})
	e.Volume = s.VolumeOf(e.Mount.PersistentVolumeClaim)
	return VolumeElsewhere
}

func (e *examination) pickMount(suits func(cluster.Mount) bool) {
	if i := slices.IndexFunc(e.pod.Mounts, suits); i >= 0 {
		e.Mount = &e.pod.Mounts[i]
	}
}

func (e *examination) addRival(pod *scheduler.Pod) {
	if w := e.sim.PodOf(pod).Owner.Workload; w != e.pod.Owner.Workload && !slices.Contains(e.Others, w) {
		e.Others = append(e.Others, w)
	}
}

func (e *examination) portCause(nodes []scheduler.Obstacles) Reason {
	for _, o := range nodes {
		for _, other := range o.Node.Pods {
			if own, _ := e.pod.Clash(other.Pod); own != nil {
				e.Port = own
				e.addRival(other)
			}
		}
	}
	return PortTaken
}
