package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/text"
)

var rolloutDeadlock = rule{
	id:         "rollout-deadlock",
	summary:    "A rollout's new pod cannot start, and no old pod may be removed.",
	severities: anySeverity,
	explanation: `
		By default 'maxUnavailable' is 25% rounded down, which is 0 for up to three replicas. The rollout must then
		start an extra pod before it removes any old one. If anti-affinity, a host port, a GPU, a spread constraint, a
		quota or a lack of capacity leaves no place for that pod, the rollout hangs, although the first install
		worked. A DaemonSet that surges needs two of its pods on one node. PodDisruptionBudgets do not affect
		rollouts.

		With '--base', the actual change is simulated too, in which the old pods keep their own requests, ports and
		anti-affinity. If the new pods would not fit even without the old ones, the finding points at what keeps them
		out, because 'maxSurge: 0' would only take a running pod down.

		Without an inventory, the rule says how many nodes the rollout needs. That is a note, or a warning if it needs
		more than three zones.`,
	example: example{inventory: threeNodes, documents: documents{app{pod: onePerNode, spec: `
replicas: 3
strategy: #+
  rollingUpdate: {maxSurge: 0, maxUnavailable: 1} #+`}}},
	otherReasons: []analysis.Reason{analysis.SurgeNeedsSameNode, analysis.SurgeNeedsExtraDomain},
	takes: func(f *analysis.Fault) bool {
		// A rollout that waits for a volume is left to volume-blocks-rollout.
		return f.Effect == analysis.Stalled && f.Cause().Reason != analysis.SurgeNeedsVolume
	},
	word: wordRollout,
}

func wordRollout(p *pass, f *analysis.Fault) draft {
	w := f.Workload
	c := f.Cause()
	if c.Reason == analysis.SurgeNeedsExtraDomain {
		return wordRolloutNeed(w, c)
	}
	d := explainStall(p, w, c)
	if failsWithoutOldPods(p, f) {
		return wordUnfitRevision(f, d)
	}
	d = withSurgeRemedy(p, c, d)
	d.at = rolloutLimitsOf(w)
	d.related = slices.DeleteFunc(d.related, func(other fieldRef) bool {
		return other.object == w.Object && slices.Equal(other.field, d.at.field)
	})
	d.message = stallConsequence(f) + ": " + d.message
	switch {
	case lacksReplicaSet(c):
		// No strategy does without a new ReplicaSet.
	case w.Strategy.KeepsStable:
		d.message += "; the stable pods stay until all new ones are Ready, which needs room for twice the replicas"
	case w.MustSurge() && len(w.Fields.Rolling) == 0:
		d.message += "; its operator removes no old pod first"
		d.remedy = cmp.Or(d.remedy, "make room for one more pod")
	case w.MustSurge():
		d.message += "; its strategy removes no old pod first"
		d.proposals = append(proposeNoSurge(w), d.proposals...)
		if d.remedy == "" {
			d.remedy = noSurgeAdvice(w)
		} else {
			d.remedy = noSurgeAdvice(w) + "; or " + d.remedy
		}
	}
	return d
}

// failsWithoutOldPods reports whether the new pods would not all run even if the old ones made way. Removing an old
// pod first then only takes a working one down.
func failsWithoutOldPods(p *pass, stall *analysis.Fault) bool {
	if stall.Cause().Reason.FitsNoNode() {
		return true
	}

	isStalled := func(w *cluster.Workload) bool { return w.ID() == stall.Workload.ID() }
	return slices.ContainsFunc(p.analysis.Faults, func(f analysis.Fault) bool {
		lacksPods := f.Effect == analysis.Pending || f.Effect == analysis.Refused
		if !lacksPods || f.Event.Kind != scenario.Applied {
			return false
		}
		return isStalled(f.Workload) || slices.ContainsFunc(f.Rivals, isStalled) || waitsFor(f.Cause(), stall)
	})
}

// waitsFor reports whether the pods of another workload wait for the place that an old pod of a rollout would free.
func waitsFor(other *analysis.Cause, stall *analysis.Fault) bool {
	if other.Quota != nil {
		return other.Quota.Object.Ref.Namespace == stall.Workload.Ref.Namespace
	}
	isStalled := func(w *cluster.Workload) bool { return w.ID() == stall.Workload.ID() }
	_, sharedPort := other.Workload.Pod.Clash(stall.Workload.Pod)
	return sharedPort != nil || slices.ContainsFunc(other.Others, isStalled)
}

// wordUnfitRevision is for a stall that the strategy is not to blame for. It stands on the field of the cause.
func wordUnfitRevision(f *analysis.Fault, cause draft) draft {
	d := cause
	if d.at.object == nil {
		d.at = replicasOf(f.Workload)
	} else {
		d.related = d.related[1:] // The first is the field of the cause.
	}
	d.message = stallConsequence(f) + ": " + d.message
	if f.Workload.MustSurge() {
		d.message += "; removing an old pod first may only take a running one down"
	}
	d.remedy = cmp.Or(d.remedy, "make room for the new pods on its nodes")
	return d
}

func stallConsequence(f *analysis.Fault) string {
	rollout := "a rollout"
	if f.Event.Kind == scenario.Change {
		rollout = "this change's rollout"
	}
	verb := "hangs"
	if f.Proved {
		verb = "will hang"
	}
	return fmt.Sprintf("%s of %s %s", rollout, partText(f.Workload), verb)
}

// wordRolloutNeed says how many nodes or zones a rollout takes, where there is no inventory to compare with.
func wordRolloutNeed(w *cluster.Workload, c *analysis.Cause) draft {
	obstacle, field := surgeObstacle(w, c)
	need := text.Count(w.Replicas+1, domainNoun(c.Key))
	oldPods := text.Plural(w.Replicas, "its only pod", fmt.Sprintf("any of its %d pods", w.Replicas))
	message := fmt.Sprintf("%s needs %s to roll out: %s, and a new pod must be running before %s is removed",
		w.Ref, need, obstacle, oldPods)
	return draft{
		at:        rolloutLimitsOf(w),
		related:   []fieldRef{field},
		message:   message,
		remedy:    fmt.Sprintf("make sure that %s can run it, or %s", need, noSurgeAdvice(w)),
		proposals: proposeNoSurge(w),
	}
}

// surgeObstacle gives the host port or the anti-affinity that keeps a new pod away from an old one.
func surgeObstacle(w *cluster.Workload, c *analysis.Cause) (clause string, field fieldRef) {
	if c.Port != nil {
		clause = fmt.Sprintf("only one pod per node can use host port %s", c.Port)
		return clause, inPod(w, c.Port.Field, "in use by the old pod")
	}
	clause = "its anti-affinity allows one pod per " + domainNoun(c.Key)
	return clause, inTerm(w, c.Term, "topologyKey", "applies to both old and new pods")
}

const newPodPending = "a new pod stays Pending because "

// explainStall says why the new pod does not start, and how to remove that cause.
func explainStall(p *pass, w *cluster.Workload, c *analysis.Cause) draft {
	switch {
	case isStrategyAntiAffinity(w, c):
		return draft{
			related: []fieldRef{inPod(w, c.Term.Item(), "required")},
			message: newPodPending + "the strategy's antiAffinity keeps it off every node with a stable pod",
			remedy:  "make that antiAffinity preferred, or add a node",
		}
	case isOldAntiAffinity(p, w, c):
		noun := domainNoun(c.Term.Key())
		d := draft{
			message: newPodPending + "the old pods' anti-affinity keeps it out of every " + noun + " that has one",
			remedy:  "add a " + noun + " until the old pods are gone",
		}
		if !w.MustSurge() && len(w.Fields.Rolling) > 0 {
			d.remedy += ", or set maxUnavailable: 100% for this rollout, if all its pods may be down at once"
		}
		return d
	case c.Reason == analysis.Unknown:
		return draft{
			message: "a pod never becomes Ready",
			remedy:  "see the details with `schedlint simulate --scenario rollout`",
		}
	case lacksReplicaSet(c):
		return draft{
			related: []fieldRef{inObject(c.Quota.Object, c.Quota.Field(), "has no room for one more ReplicaSet")},
			message: "the new ReplicaSet is refused because " + c.Clause,
			remedy:  "raise the quota, so that it holds the revisionHistoryLimit of each Deployment and two more",
		}
	case c.Reason == analysis.OverQuota:
		quota := inObject(c.Quota.Object, c.Quota.Field(), "has no room for one more pod")
		return draft{
			related: append([]fieldRef{quota}, namesOf(c.Others, "waits for the same quota")...),
			message: "the new pod is refused because " + c.Clause,
			remedy:  "raise the quota for " + string(c.Quota.Name),
		}
	case c.Reason == analysis.SurgeNeedsSameNode:
		obstacle, field := surgeObstacle(w, c)
		return draft{
			related: []fieldRef{field},
			message: "the new pod must start on the same node as the old one, but " + obstacle,
		}
	}
	return explainPendingSurge(p, c)
}

func lacksReplicaSet(c *analysis.Cause) bool {
	return c.Reason == analysis.OverQuota && c.Quota.CountsReplicaSets()
}

// isStrategyAntiAffinity reports whether the cause is the term that Argo Rollouts adds against the stable pods.
func isStrategyAntiAffinity(w *cluster.Workload, c *analysis.Cause) bool {
	isOwnTerm := c.Term != nil && c.TermOwner == w
	return w.AvoidsStablePods() && isOwnTerm && w.Fields.Implies(c.Term.Item())
}

// isOldAntiAffinity reports whether the cause is a term that the base has and the change removes.
func isOldAntiAffinity(p *pass, w *cluster.Workload, c *analysis.Cause) bool {
	hasOldPods := w.Before != nil || len(w.Inherited) > 0
	return c.Reason == analysis.OwnAntiAffinity && hasOldPods && p.Exclusion(w, acrossRevisions) == nil
}

func explainPendingSurge(p *pass, c *analysis.Cause) draft {
	d := p.explain(pendingCause{Cause: c, isOnePod: true})
	d.related = slices.Insert(d.related, 0, d.at)
	d.message = newPodPending + d.message
	return d
}

// withSurgeRemedy replaces the remedy for too many replicas where only the extra pod of a rollout lacks a place.
func withSurgeRemedy(p *pass, c *analysis.Cause, d draft) draft {
	w := c.Workload
	exclusion := p.Exclusion(w, acrossRevisions)
	isAboutPendingPod := d.at.object != nil
	if exclusion == nil || !isAboutPendingPod {
		return d
	}
	isExcluded := c.Reason == analysis.OwnAntiAffinity || c.Reason == analysis.PortTaken
	switch {
	case w.Controller == cluster.DaemonSet && w.MustSurge():
		// More nodes do not help a DaemonSet whose pods exclude each other.
		d.remedy = ""
	case isExcluded && len(c.Others) == 0:
		d.remedy = "add a " + domainNoun(exclusion.Key())
	}
	return d
}
