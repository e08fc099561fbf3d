package analysis

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// commonZones is how many zones most clusters span at most.
const commonZones = 3

// rolloutFaults finds the rollouts that never end. One that cannot even be
// applied in full has that fault already.
func (a *Analysis) rolloutFaults(refused, pending []Fault) []Fault {
	overQuota := atApply(refused)
	unplaced := atApply(pending)
	stalls := map[*cluster.Workload]*harm{}
	for _, h := range a.harmsWith(Stalled) {
		stalls[h.Workload] = h
	}
	var faults []Fault
	for _, w := range a.cluster.Accepted() {
		claim := a.surgesOnClaim(w)
		if claim != nil {
			faults = append(faults, fault(Stalled, w, scenario.Rollout, *claim))
		}
		switch {
		case overQuota[w] != nil || claim != nil && claim.Certain:
		case stalls[w] != nil:
			faults = append(faults, a.weighStall(stalls[w]))
		case a.sim == nil && w.Simulated() && w.MustSurge() && unplaced[w] == nil:
			faults = append(faults, a.surgesAnywhere(w)...)
		}
	}
	return faults
}

// surgesOnClaim finds a claim that the old pod keeps from the new one. The
// scheduler does not enforce ReadWriteOnce, so no simulation shows that.
func (a *Analysis) surgesOnClaim(w *cluster.Workload) *Cause {
	if w.Controller != cluster.Deployment || !w.Simulated() || !w.MustSurge() {
		return nil
	}
	besideOld := pinned(w) || w.Pod.Spec.NodeName != "" ||
		slices.ContainsFunc(
			w.Pod.Terms,
			func(t *cluster.Term) bool { return t.Required && !t.Anti && t.Key() == corev1.LabelHostname },
		)
	for _, mount := range a.cluster.Storage.Mounts(w, w.Pod, 0) {
		local := mount.TopologyKey == corev1.LabelHostname ||
			mount.Volume != nil &&
				(mount.Volume.Spec.Local != nil || mount.Volume.Spec.HostPath != nil || mount.Volume.Spec.NFS != nil)
		if exclusive := mount.Has(
			corev1.ReadWriteOncePod,
		); !mount.Own && !mount.Shareable() &&
			(exclusive || mount.Has(corev1.ReadWriteOnce) && !besideOld && !local) {
			return &Cause{
				Reason:  SurgesOnClaim,
				Mount:   &mount,
				Certain: exclusive && w.Pod.Spec.NodeName == "" && len(w.Unchecked) == 0,
			}
		}
	}
	return nil
}

func pinned(w *cluster.Workload) bool { return w.Pod.Spec.NodeSelector[corev1.LabelHostname] != "" }

// surgesAnywhere says what can be said of a surge without knowing the nodes.
func (a *Analysis) surgesAnywhere(w *cluster.Workload) []Fault {
	if cause := a.quotas.refusesSurge(w); cause != nil && w.Controller != cluster.DaemonSet {
		return []Fault{fault(Stalled, w, scenario.Rollout, *cause)}
	}
	e := a.cluster.Exclusion(w, true)
	if e == nil {
		return nil
	}
	cause := Cause{Reason: SurgesBeyond, Port: e.Port, Term: e.Term, Key: e.Key()}
	if w.Controller == cluster.DaemonSet || pinned(w) {
		cause.Reason, cause.Certain = SurgesOnNode, e.Key() == corev1.LabelHostname
	}
	f := fault(Stalled, w, scenario.Rollout, cause)
	if cause.Reason == SurgesBeyond && (e.Key() != corev1.LabelTopologyZone || w.Replicas < commonZones) {
		f.Severity = finding.Note
	}
	return []Fault{f}
}

func (a *Analysis) weighStall(h *harm) Fault {
	f, w := h.Fault, h.Workload
	f.Causes = slices.Clone(f.Causes)
	if len(f.Causes) == 0 {
		f.Causes = []Cause{{Reason: Unknown, Workload: w}}
	}
	switch {
	case !w.MustSurge() || len(w.Unchecked) > 0:
	case w.Controller == cluster.DaemonSet:
		e := a.cluster.Exclusion(w, true)
		f.Cause().Certain = e != nil && e.Key() == corev1.LabelHostname && a.ground.unpreemptible(w)
	case w.Replicas == 1 && !a.ground.unpreemptible(w):
		// A preempted old pod would leave a place that the new one may take.
	default:
		quota := a.quotas.refusesSurge(w)
		f.Cause().Certain = f.Cause().Reason == OverQuota && quota != nil && quota.Certain
		if bound := a.tightest(
			h.run,
			true,
		); bound.Bound.Most <= w.Replicas && w.Pod.Spec.NodeName == "" &&
			!f.Cause().Certain {
			bound.Certain = true
			if bound.Reason == f.Cause().Reason {
				f.Cause().Certain = true
			} else {
				f.Causes = overrule(*f.Cause(), bound)
			}
		}
	}
	f.rank()
	return f
}
