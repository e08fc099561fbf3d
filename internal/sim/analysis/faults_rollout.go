package analysis

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/podspec"
	"github.com/schedlint/schedlint/internal/sim/cluster/storage"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// commonZones is how many zones most clusters span at most.
const commonZones = 3

// rolloutFaults finds the rollouts that never end. A workload that cannot even be
// applied in full has that fault already.
func (a *Analysis) rolloutFaults(refused, pending []Fault) (faults []Fault) {
	refusedOnApply := faultsOnApply(refused)
	pendingOnApply := faultsOnApply(pending)
	stalls := map[*cluster.Workload]*observation{}
	for _, seen := range a.observed(Stalled) {
		stalls[seen.Workload] = seen
	}
	for _, w := range a.cluster.Accepted() {
		if cause := a.volumeHeldByOldPod(w); cause != nil {
			faults = append(faults, newFault(Stalled, w, scenario.Rollout, *cause))
			if cause.Certain {
				continue
			}
		}
		if refusedOnApply[w] != nil {
			continue
		}
		if seen := stalls[w]; seen != nil {
			if seen.Event.Kind != scenario.Applied || pendingOnApply[w] == nil {
				faults = append(faults, a.stallFault(seen))
			}
		} else if a.sim == nil && pendingOnApply[w] == nil {
			if f, found := a.stallOnAnyCluster(w); found {
				faults = append(faults, f)
			}
		}
	}
	return faults
}

// volumeHeldByOldPod finds a PersistentVolumeClaim that the old pod keeps from the new one, or returns
// nil. The scheduler does not enforce ReadWriteOnce, so no simulation shows that.
func (a *Analysis) volumeHeldByOldPod(w *cluster.Workload) *Cause {
	if w.Controller != cluster.Deployment || !w.Simulated() || !w.MustSurge() {
		return nil
	}
	for _, mount := range a.cluster.Storage.Mounts(w, w.Pod, 0) {
		if mount.PerPod || mount.Shareable() {
			continue
		}
		if mount.Has(corev1.ReadWriteOncePod) {
			// It is the scheduler that enforces this mode, and a pod that names its node bypasses it.
			return &Cause{Reason: SurgeNeedsVolume, Mount: &mount, Certain: !namesNode(w.Pod)}
		}
		// This is never certain, since the new pod can share the volume if it lands on the old pod's node.
		if mount.Has(corev1.ReadWriteOnce) && !staysOnItsNode(w) && mayBeAttachedElsewhere(mount) {
			return &Cause{Reason: SurgeNeedsVolume, Mount: &mount}
		}
	}
	return nil
}

// staysOnItsNode reports whether a workload's new pod is meant to land where the old one is.
func staysOnItsNode(w *cluster.Workload) bool {
	followsPartner := func(t *podspec.Term) bool { return isRequiredAffinity(t) && isPerNode(t) }
	return selectsHostname(w) || namesNode(w.Pod) || slices.ContainsFunc(w.Pod.Terms, followsPartner)
}

func selectsHostname(w *cluster.Workload) bool {
	return w.Pod.Spec.NodeSelector[corev1.LabelHostname] != ""
}

// mayBeAttachedElsewhere is false for a volume that draws the new pod to its node, and for one that is not attached.
func mayBeAttachedElsewhere(mount storage.Mount) bool {
	if mount.TopologyKey == corev1.LabelHostname {
		return false
	}
	if mount.Volume == nil {
		return true
	}
	spec := &mount.Volume.Spec
	return spec.Local == nil && spec.HostPath == nil && spec.NFS == nil
}

// stallOnAnyCluster finds what keeps a rollout's surge pod from running, as far as that shows without the nodes.
func (a *Analysis) stallOnAnyCluster(w *cluster.Workload) (f Fault, found bool) {
	if !w.Simulated() || !w.MustSurge() {
		return Fault{}, false
	}
	// Without the nodes, it is not known how much of a quota a DaemonSet takes.
	if cause := a.quotas.surgeRefusal(w); cause != nil && !isDaemonSet(w) {
		return newFault(Stalled, w, scenario.Rollout, *cause), true
	}
	exclusion := a.cluster.Exclusion(w, true)
	if exclusion == nil {
		return Fault{}, false
	}
	cause := Cause{Port: exclusion.Port, Term: exclusion.Term, Key: exclusion.Key()}
	if isDaemonSet(w) || selectsHostname(w) {
		// The new pod has no other node than the old pod's.
		cause.Reason = SurgeNeedsSameNode
		cause.Certain = cause.Key == corev1.LabelHostname
		return newFault(Stalled, w, scenario.Rollout, cause), true
	}
	// The new pod needs one domain more than the replicas take. Only zones are likely to run out.
	cause.Reason = SurgeNeedsExtraDomain
	f = newFault(Stalled, w, scenario.Rollout, cause)
	if takesAllZones := cause.Key == corev1.LabelTopologyZone && w.Replicas >= commonZones; !takesAllZones {
		f.Severity = finding.Note
	}
	return f, true
}

// stallFault is for a rollout that stalled in the simulation.
func (a *Analysis) stallFault(seen *observation) Fault {
	f := seen.Fault
	f.Causes = slices.Clone(f.Causes)
	if len(f.Causes) == 0 {
		f.Causes = []Cause{{Reason: Unknown, Workload: f.Workload}}
	}
	// The proof is for a rollout between like pods, which one from the inventory's outdated pods is not.
	lacksReplicaSet := f.Cause().Quota != nil && f.Cause().Quota.CountsReplicaSets()
	if f.Event.Kind != scenario.Applied && !lacksReplicaSet {
		a.proveStall(&f)
	}
	f.updateSeverity()
	return f
}

// proveStall makes a cause certain if no old pod can leave before a new one runs, and no new one can run beside them.
func (a *Analysis) proveStall(f *Fault) {
	w := f.Workload
	if !w.MustSurge() {
		return
	}
	// A preempted old pod would leave a place that the new one may take. With more replicas, the next step stalls.
	hasOnePodToReplace := isDaemonSet(w) || w.Replicas == 1
	if hasOnePodToReplace && a.fixed.mayBePreempted(w) {
		return
	}
	if isDaemonSet(w) {
		exclusion := a.cluster.Exclusion(w, true)
		f.Cause().Certain = exclusion != nil && exclusion.Key() == corev1.LabelHostname
		return
	}
	if quota := a.quotas.surgeRefusal(w); f.Cause().Reason == OverQuota && quota != nil && quota.Certain {
		f.Cause().Certain = true
		return
	}

	cause := a.tightestBound(w, true)
	hasRoomForSurge := cause.Bound.MaxPods > w.Replicas
	if hasRoomForSurge || namesNode(w.Pod) {
		return
	}
	if cause.Reason == f.Cause().Reason {
		f.Cause().Certain = true
		return
	}
	cause.Certain = true
	f.Causes = mergeCauses(*f.Cause(), cause)
}
