package analysis

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
)

// diagnoser works out the cause of one Pending pod. Its methods return a reason, and fill in the facts behind it.
type diagnoser struct {
	Cause
	sim *scenario.Simulation
	pod *scenario.Pod
	// view tells which nodes the pod selects and tolerates.
	view *scheduler.View

	// all has every node that the pod could be meant for. Each of the next three lists is part of the one before.
	all []scheduler.Obstacles
	// eligible are selected and tolerated.
	eligible []scheduler.Obstacles
	// usable can also mount the pod's volumes, and have its devices and the keys that it spreads over.
	usable []scheduler.Obstacles
	// withRoom also have the resources.
	withRoom []scheduler.Obstacles

	// templates are the nodes that an autoscaler could add for the pod.
	templates []*cluster.Node
	spreads   []scheduler.SpreadState
}

// Diagnose finds the most specific reason why a pod is Pending.
func Diagnose(sim *scenario.Simulation, pod *scenario.Pod) Cause {
	diagnosis := sim.Scheduler.Diagnose(&pod.Pod)
	d := &diagnoser{
		Cause:   Cause{Workload: pod.Owner.Workload},
		sim:     sim,
		pod:     pod,
		view:    sim.Scheduler.View(pod.PodInfo),
		all:     diagnosis.Nodes,
		spreads: diagnosis.Spreads,
	}
	d.eligible = notRefusedFor(d.all, scheduler.Static)
	d.usable = notRefusedFor(d.eligible, scheduler.Volumes|scheduler.Devices|scheduler.SpreadKeyMissing)
	d.withRoom = notRefusedFor(d.usable, scheduler.NoRoom)
	if pod.PinnedNode == nil {
		d.templates = d.view.Eligibility().Templates
	}
	d.PoolAtMaximum = len(d.templates) > 0
	d.Reason = d.findReason()
	return d.Cause
}

// notRefusedFor keeps the nodes that have none of the reasons.
func notRefusedFor(nodes []scheduler.Obstacles, reasons scheduler.Reason) []scheduler.Obstacles {
	return lists.Filter(nodes, func(o scheduler.Obstacles) bool { return o.Reasons&reasons == 0 })
}

// areAllRefusedFor reports whether each node has one of the reasons.
func areAllRefusedFor(nodes []scheduler.Obstacles, reasons scheduler.Reason) bool {
	return lists.All(nodes, func(o scheduler.Obstacles) bool { return o.Reasons&reasons != 0 })
}

// findReason goes from what no other pod could change to what is merely in the way.
func (d *diagnoser) findReason() Reason {
	switch {
	case d.pod.IsGated():
		return Gated
	case namesNode(d.pod.Pod.Pod):
		return NoNodeMatches
	case len(d.eligible) == 0 && len(d.templates) == 0:
		return d.ineligibilityReason()
	case d.findMissingKey():
		return TopologyKeyMissing
	case len(d.eligible) > 0 && len(d.usable) == 0:
		return d.unusableReason()
	case d.isTooLarge():
		return TooLarge
	case d.isWithoutClaims():
		return d.claimReason()
	case len(d.usable) == 0:
		return d.roomReason(nil) // Only a new node would do, and none was added.
	case areAllRefusedFor(d.usable, scheduler.NoAffinityPartner):
		return d.partnerReason()
	}
	// What bars every usable node explains more than a lack of room does.
	if reason := d.commonReason(d.usable); reason != SeveralReasons {
		return reason
	}
	if len(d.withRoom) == 0 {
		return d.roomReason(d.usable)
	}
	return d.commonReason(d.withRoom)
}

// commonReason returns the one reason that bars all of some nodes, or Mixed.
func (d *diagnoser) commonReason(nodes []scheduler.Obstacles) Reason {
	switch {
	case areAllRefusedFor(nodes, scheduler.ClaimInUse):
		d.pickMount(func(m storage.Mount) bool { return m.Has(corev1.ReadWriteOncePod) })
		return ClaimInUse
	case areAllRefusedFor(nodes, scheduler.TooManyVolumes):
		d.Node = nodes[0].Node.Node
		d.pickMount(func(storage.Mount) bool { return true })
		return AttachLimit
	case areAllRefusedFor(nodes, scheduler.DevicesTaken):
		return d.takenReason(nodes)
	case areAllRefusedFor(nodes, scheduler.PortsTaken):
		return d.portReason(nodes)
	case areAllRefusedFor(nodes, scheduler.AntiAffinity|scheduler.ExistingPodsAntiAffinity):
		return d.antiAffinityReason(nodes)
	case areAllRefusedFor(nodes, scheduler.Skewed):
		return d.spreadReason(nodes)
	case areAllRefusedFor(nodes, scheduler.NoAffinityPartner):
		// Other nodes do have a partner, but those are full.
		return d.roomReason(notRefusedFor(d.usable, scheduler.NoAffinityPartner))
	}
	return SeveralReasons
}

// ineligibilityReason is for a pod that may use no node, nor any that could be added.
func (d *diagnoser) ineligibilityReason() Reason {
	selected := notRefusedFor(d.all, scheduler.NotSelected|scheduler.NotNamed|scheduler.NotEnforced)
	if len(selected) > 0 {
		return d.taintReason(selected)
	}
	for _, template := range d.sim.Cluster.TemplateNodes() {
		taint := d.pod.Untolerated(template.Spec.Taints)
		if taint != nil && d.view.SelectsTemplate(template) {
			d.Taint = *taint
			d.Node = template
			return Tainted
		}
	}
	// The nodes that it selects may have been removed by the event.
	wasSelected := func(node *scheduler.Node) bool { return !node.Added && d.view.SelectsTemplate(node.Node) }
	if slices.ContainsFunc(d.sim.Scheduler.Nodes(), wasSelected) {
		return NodesUnavailable
	}
	return NoNodeMatches
}

// taintReason tells taints that someone has set from those that only show a node's condition. It prefers to
// name a taint whose key the pod has a toleration for, since that toleration is likely to be mistaken.
func (d *diagnoser) taintReason(selected []scheduler.Obstacles) Reason {
	isDeliberate := func(taint corev1.Taint) bool { return !kube.IsPassingTaint(taint.Key) }
	for _, o := range selected {
		taint := d.pod.Untolerated(lists.Filter(o.Node.Spec.Taints, isDeliberate))
		if taint == nil {
			d.Node = o.Node.Node
			return NodesUnavailable
		}
		isBetterExample := d.hasTolerationFor(taint.Key) && !d.hasTolerationFor(d.Taint.Key)
		if d.Node == nil || isBetterExample {
			d.Node = o.Node.Node
			d.Taint = *taint
		}
	}
	return Tainted
}

func (d *diagnoser) hasTolerationFor(key string) bool {
	return slices.ContainsFunc(d.pod.Spec.Tolerations, func(t corev1.Toleration) bool { return t.Key == key })
}

// findMissingKey looks for a topology key of a hard constraint that no eligible node has, nor any that could be added.
func (d *diagnoser) findMissingKey() (found bool) {
	nodes := slices.Clone(d.templates)
	for _, o := range d.eligible {
		nodes = append(nodes, o.Node.Node)
	}
	isMissing := func(key string) bool {
		d.Key = key
		return !slices.ContainsFunc(nodes, func(node *cluster.Node) bool { return hasLabel(node, key) })
	}
	for _, spread := range d.pod.Spreads {
		if spread.Hard() && isMissing(spread.Key()) {
			d.Spread = spread
			return true
		}
	}
	for _, term := range d.pod.Terms {
		if isRequiredAffinity(term) && isMissing(term.Key()) {
			d.Term = term
			d.TermOwner = d.Workload
			return true
		}
	}
	return false
}

// unusableReason is for a pod whose volumes or devices rule out every eligible node.
func (d *diagnoser) unusableReason() Reason {
	switch {
	case areAllRefusedFor(d.eligible, scheduler.Volumes):
		return d.volumeReason()
	case areAllRefusedFor(d.eligible, scheduler.Devices):
		return d.deviceReason()
	}
	return SeveralReasons
}

// volumeReason names a claim that no eligible node can mount, or else the first that limits the pod's nodes at all.
func (d *diagnoser) volumeReason() Reason {
	s := d.sim.Scheduler
	limitsNodes := func(m storage.Mount) bool { return s.VolumeOf(m.PersistentVolumeClaim) != nil || m.RestrictsNodes() }
	switch {
	case d.pickMount(d.isOutOfReach):
	case d.pickMount(hasObstacle):
		return NeverBound
	default:
		d.pickMount(limitsNodes)
	}
	d.Volume = s.VolumeOf(d.Mount.PersistentVolumeClaim)
	return VolumeElsewhere
}

// isOutOfReach reports whether no eligible node can mount a claim, as the simulation has bound it.
func (d *diagnoser) isOutOfReach(mount storage.Mount) bool {
	s := d.sim.Scheduler
	bound := *mount.PersistentVolumeClaim
	bound.Volume = s.VolumeOf(mount.PersistentVolumeClaim)
	bound.InAnyOrder = nil
	return !slices.ContainsFunc(d.eligible, func(o scheduler.Obstacles) bool { return s.CanMount(&bound, o.Node) })
}

// pickMount names the first of the pod's mounts that suits, if any does.
func (d *diagnoser) pickMount(suits func(storage.Mount) bool) (found bool) {
	i := slices.IndexFunc(d.pod.Mounts, suits)
	if i >= 0 {
		d.Mount = &d.pod.Mounts[i]
	}
	return i >= 0
}

func (d *diagnoser) portReason(nodes []scheduler.Obstacles) Reason {
	for _, o := range nodes {
		for _, other := range o.Node.Pods {
			if port, _ := d.pod.Clash(other.Pod); port != nil {
				d.Port = port
				d.addOther(d.workloadOf(other))
			}
		}
	}
	return PortTaken
}

func (d *diagnoser) workloadOf(pod *scheduler.Pod) *cluster.Workload {
	return d.sim.PodOf(pod).Owner.Workload
}

// addOther notes a workload as being in the way, unless it is the pod's own.
func (d *diagnoser) addOther(w *cluster.Workload) {
	if w != d.Workload && !slices.Contains(d.Others, w) {
		d.Others = append(d.Others, w)
	}
}
