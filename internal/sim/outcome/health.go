package outcome

// Harm is what has happened to a workload. It is the part of Health that can be
// told without counting the pods that the workload should have.
type Harm struct {
	// Pending counts the pods that exist and have no node.
	Pending int
	// Preempted counts the pods that were preempted, whether or not they were replaced.
	Preempted int
	// Refused is set if admission or a quota keeps pods from being created.
	Refused bool
	// Stalled is set if its rollout never finishes.
	Stalled bool
	// Undrained is set if the eviction of one of its pods is refused for good.
	Undrained bool
}

// TouchesPods reports whether a pod is Pending, preempted, refused or not evicted.
func (h Harm) TouchesPods() bool { return h.Pending > 0 || h.Preempted > 0 || h.Refused || h.Undrained }

// Health is how a workload stands. Its methods are the only definition of lacking
// pods, being down and failing: the simulator, the exit status and the reports all ask them.
type Health struct {
	Harm
	Desired, Running int
	// Stranded counts the pods that the inventory already has on unreachable nodes.
	Stranded int
	// QuorumLost is set if it is part of a quorum that has lost its majority.
	QuorumLost bool
	// NotSimulated is set if its pods never reach the scheduler.
	NotSimulated bool
	// MayBeAbsent is set if a pod that does not exist is no fault. A DaemonSet's
	// pod is of no use without its node, and an existing pod is its owner's to replace.
	MayBeAbsent bool
}

// Missing counts the desired pods that do not run, for whatever reason.
func (h Health) Missing() int { return max(h.Desired-h.Running, 0) }

// LacksPods reports whether the simulation could not run all the pods. Stranded
// pods do not count, as they were lost before it began.
func (h Health) LacksPods() bool { return !h.NotSimulated && h.Missing() > h.Stranded }

// Down counts the missing pods that nothing else accounts for: they are not
// Pending and not refused, but Terminating or never created.
func (h Health) Down() int {
	if h.NotSimulated || h.Refused || h.MayBeAbsent {
		return 0
	}
	return max(h.Missing()-h.Pending, 0)
}

// IsBlocked reports whether the creation, the rollout or the eviction of its pods cannot go on.
func (h Health) IsBlocked() bool { return h.Refused || h.Stalled || h.Undrained }

// Fails reports whether the workload ends worse than it should, which is exit
// status 1. Preemption alone is no failure, as it is over once the replacements run.
func (h Health) Fails() bool { return h.FailsMoreThan(Health{}) }

// FailsMoreThan reports whether the workload fails in a new way, or by more pods.
func (h Health) FailsMoreThan(before Health) bool {
	hasFewerPods := h.Pending > before.Pending || h.Down() > before.Down()
	isNewlyRefused := h.Refused && !before.Refused
	isNewlyWithoutQuorum := h.QuorumLost && !before.QuorumLost
	isNewlyUnfinished := h.Stalled && !before.Stalled || h.Undrained && !before.Undrained
	return hasFewerPods || isNewlyRefused || isNewlyWithoutQuorum || isNewlyUnfinished
}

// Damage is roughly how many pods suffer. It serves only to rank scenarios.
func (h Health) Damage() int {
	damage := h.Missing() + h.Pending + h.Preempted
	if h.IsBlocked() && h.Pending == 0 {
		damage++
	}
	if h.QuorumLost {
		damage += h.Desired
	}
	return damage
}

// Condition is a heading under which reports list a workload.
type Condition string

// The conditions. A workload fails if it has any but Preempted.
const (
	Pending    Condition = "pending"
	Down       Condition = "down"
	QuorumLost Condition = "quorumLost"
	Refused    Condition = "refused"
	Preempted  Condition = "preempted"
	Stalled    Condition = "stalled"
	Undrained  Condition = "undrained"
)

// Conditions lists those that the workload has.
func (h Health) Conditions() (conditions []Condition) {
	addIf := func(holds bool, condition Condition) {
		if holds {
			conditions = append(conditions, condition)
		}
	}
	addIf(h.Pending > 0, Pending)
	// A Pending pod explains the others, such as the later ordinals of a StatefulSet.
	addIf(h.Down() > 0 && h.Pending == 0, Down)
	addIf(h.QuorumLost, QuorumLost)
	addIf(h.Refused, Refused)
	addIf(h.Preempted > 0, Preempted)
	addIf(h.Stalled, Stalled)
	addIf(h.Undrained, Undrained)
	return conditions
}

// SetHealth fills in the fields that the JSON report has for a workload's health.
// Refused and NotSimulated hold reasons, and are left to the caller.
func (w *Workload) SetHealth(h Health) {
	w.Desired = h.Desired
	w.Running = h.Running
	w.Pending = h.Pending
	w.Down = h.Down()
	w.Preempted = h.Preempted
	w.Stalled = h.Stalled
	w.Undrained = h.Undrained
	w.QuorumLost = h.QuorumLost
}

// Health reads back what SetHealth has recorded. That is enough for every question but LacksPods.
func (w Workload) Health() Health {
	return Health{
		Harm: Harm{
			Pending:   w.Pending,
			Preempted: w.Preempted,
			Refused:   w.Refused != "",
			Stalled:   w.Stalled,
			Undrained: w.Undrained,
		},
		Desired:      w.Desired,
		Running:      w.Running,
		QuorumLost:   w.QuorumLost,
		NotSimulated: w.NotSimulated != "",
		MayBeAbsent:  w.Down == 0,
	}
}

// Fails is that of the workload's Health.
func (w Workload) Fails() bool { return w.Health().Fails() }
