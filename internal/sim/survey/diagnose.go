package survey

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// Cause is the most specific reason why a pod stays Pending.
type Cause int

// The causes.
const (
	// Mixed is when different things keep the pod off different nodes.
	Mixed Cause = iota
	NoNodeMatches
	Tainted
	// Closed is when the nodes that would do are cordoned, unreachable or gone.
	Closed
	VolumeElsewhere
	ClaimInUse
	KeyMissing
	TooLarge
	NoRoom
	PortTaken
	// OwnAntiAffinity is a term that keeps the workload's pods apart.
	OwnAntiAffinity
	// CatchesOthers is such a term meeting another workload's pods.
	CatchesOthers
	// Avoids is a term of the pod's against others; Repelled one of theirs.
	Avoids
	Repelled
	NoPartner
	TooFewDomains
	UnusableDomain
	Skewed
)

// Diagnosis is a cause and the facts behind it. Which are set depends on it.
type Diagnosis struct {
	Cause Cause
	Run   *scenario.Run
	// Message is the scheduler's.
	Message string
	// Eligible are the nodes that the pod selects and tolerates.
	Eligible []*scheduler.Node
	// Node is one that shows the cause.
	Node  *scheduler.Node
	Taint corev1.Taint
	// Resource is the one lacking, and Free the most that a node has of it.
	Resource corev1.ResourceName
	Free     int64
	// Daemons is how much of Resource the DaemonSets take on Node.
	Daemons int64
	Port    *cluster.HostPort
	Mount   *cluster.Mount
	Volume  *cluster.Volume
	Key     string
	// Term belongs to TermOwner.
	Term      *cluster.Term
	TermOwner *cluster.Workload
	// Spread is the constraint at fault, and Other one that it clashes with.
	Spread, Other *cluster.Spread
	Domains       int
	// Domain is the one that holds the others back, and Unselected tells that
	// the pod does not select it, as opposed to not tolerating it.
	Domain     string
	Unselected bool
	// Rivals are the workloads whose pods are in the way.
	Rivals []*cluster.Workload
	// Capped is set when a pool could take the pod, but may grow no further.
	Capped bool
}

type examination struct {
	*Diagnosis
	sim *scenario.Simulation
	pod *scenario.Pod
	// eligible pass the static filters; usable also those of volumes and keys;
	// roomy also have the resources.
	all, eligible, usable, roomy []scheduler.Obstacles
	spreads                      []scheduler.SpreadState
}

// Diagnose finds out why a pod is Pending.
func Diagnose(sim *scenario.Simulation, pod *scenario.Pod) *Diagnosis {
	seen := sim.Scheduler.Diagnose(&pod.Pod)
	e := &examination{Diagnosis: &Diagnosis{Run: pod.Run, Message: sim.Scheduler.Message(&pod.Pod)}, sim: sim, pod: pod, all: seen.Nodes, spreads: seen.Spreads}
	e.eligible = without(e.all, scheduler.Static)
	e.usable = without(e.eligible, scheduler.Volumes|scheduler.SpreadKeyMissing)
	e.roomy = without(e.usable, scheduler.NoRoom)
	for _, o := range e.eligible {
		e.Eligible = append(e.Eligible, o.Node)
	}
	e.Capped = pod.Pin == nil && slices.ContainsFunc(sim.Cluster.Shapes(), e.welcomeOn)
	e.Cause = e.cause()
	return e.Diagnosis
}

func (e *examination) welcomeOn(shape *cluster.Node) bool {
	return e.sim.Scheduler.WelcomesShape(e.pod.PodInfo, shape)
}

func without(nodes []scheduler.Obstacles, reasons scheduler.Reason) []scheduler.Obstacles {
	return slices.DeleteFunc(slices.Clone(nodes), func(o scheduler.Obstacles) bool { return o.Reasons&reasons != 0 })
}

func allHave(nodes []scheduler.Obstacles, reasons scheduler.Reason) bool {
	return !slices.ContainsFunc(nodes, func(o scheduler.Obstacles) bool { return o.Reasons&reasons == 0 })
}

// cause goes from what no other pod could change to what is merely in the way.
func (e *examination) cause() Cause {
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
func (e *examination) obstacleOn(nodes []scheduler.Obstacles) Cause {
	switch {
	case len(nodes) == 0:
	case allHave(nodes, scheduler.ClaimInUse):
		e.pickMount(func(m cluster.Mount) bool { return m.Has(corev1.ReadWriteOncePod) })
		return ClaimInUse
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

func (e *examination) staticCause() Cause {
	selected := without(e.all, scheduler.NotSelected|scheduler.NotNamed)
	for _, shape := range e.sim.Cluster.Shapes() {
		if e.sim.Scheduler.SelectsShape(e.pod.PodInfo, shape) && len(selected) == 0 {
			e.Taint, e.Node = *e.pod.Untolerated(shape.Spec.Taints), &scheduler.Node{Node: shape}
			return Tainted
		}
	}
	if len(selected) == 0 {
		wasThere := func(n *scheduler.Node) bool { return !n.Added && e.sim.Scheduler.Selects(e.pod.PodInfo, n) }
		if slices.ContainsFunc(e.sim.Scheduler.Nodes(), wasThere) {
			return Closed
		}
		return NoNodeMatches
	}
	for _, o := range selected {
		lasting := slices.DeleteFunc(slices.Clone(o.Node.Spec.Taints), func(t corev1.Taint) bool { return cluster.IsConditionTaint(t.Key) })
		taint := e.pod.Untolerated(lasting)
		if taint == nil {
			e.Node = o.Node
			return Closed
		}
		if e.Node == nil || e.nearlyTolerates(taint) && !e.nearlyTolerates(&e.Taint) {
			e.Node, e.Taint = o.Node, *taint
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
	nodes := slices.DeleteFunc(e.sim.Cluster.Shapes(), func(shape *cluster.Node) bool { return e.pod.Pin != nil || !e.welcomeOn(shape) })
	for _, node := range e.Eligible {
		nodes = append(nodes, node.Node)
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
			e.Term, e.TermOwner = term, e.pod.Run.Workload
			return true
		}
	}
	return false
}

func (e *examination) volumeCause() Cause {
	if !allHave(e.eligible, scheduler.Volumes) {
		return Mixed
	}
	s := e.sim.Scheduler
	e.pickMount(func(m cluster.Mount) bool { return s.VolumeOf(m.Claim) != nil || m.Confines() })
	e.pickMount(func(m cluster.Mount) bool {
		claim := *m.Claim
		claim.Volume = s.VolumeOf(m.Claim)
		return !slices.ContainsFunc(e.Eligible, func(n *scheduler.Node) bool { return s.CanMount(&claim, n) })
	})
	e.Volume = s.VolumeOf(e.Mount.Claim)
	return VolumeElsewhere
}

func (e *examination) pickMount(suits func(cluster.Mount) bool) {
	if i := slices.IndexFunc(e.pod.Mounts, suits); i >= 0 {
		e.Mount = &e.pod.Mounts[i]
	}
}

func (e *examination) addRival(pod *scheduler.Pod) {
	if w := e.sim.PodOf(pod).Run.Workload; w != e.pod.Run.Workload && !slices.Contains(e.Rivals, w) {
		e.Rivals = append(e.Rivals, w)
	}
}

func (e *examination) portCause(nodes []scheduler.Obstacles) Cause {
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
