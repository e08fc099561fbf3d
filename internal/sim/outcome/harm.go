package outcome

// Harm is what is wrong with a workload at the end of a scenario.
type Harm struct {
	Pending, Preempted          int
	Refused, Stalled, Undrained bool
}

// HarmOf reads a workload's harm.
func HarmOf(w Workload) Harm {
	return Harm{w.Pending, w.Preempted, w.Refused != "", w.Stalled, w.Undrained}
}

// Fails reports whether a workload ends short of what it should be.
func (w Workload) Fails() bool { return HarmOf(w).Stuck() || w.Down > 0 || w.QuorumLost }

// Stuck reports whether something waits for good. Preemption alone is over once
// the replacements run.
func (h Harm) Stuck() bool { return h.Pending > 0 || h.Refused || h.Stalled || h.Undrained }

// Size counts the pods that suffer, and at least one for a workload that is stuck.
func (h Harm) Size() int {
	if h.Stuck() {
		return max(h.Pending, 1) + h.Preempted
	}
	return h.Preempted
}

// Since leaves out the pods that suffered before.
func (h Harm) Since(before Harm) Harm {
	h.Pending = max(h.Pending-before.Pending, 0)
	h.Preempted = max(h.Preempted-before.Preempted, 0)
	h.Refused = h.Refused && !before.Refused
	return h
}
