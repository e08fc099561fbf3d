package scenario

import (
	"slices"

	"github.com/schedlint/schedlint/internal/sim/journal"
)

// WhatIf lets play change the simulation, and then takes everything back.
func (s *Simulation) WhatIf(play func()) {
	if s.journal.Recording() {
		s.Try(func() bool {
			play()
			return false
		})
		return
	}
	s.Scheduler.WhatIf(func() {
		play()
		s.lastTouched = append(s.lastTouched[:0], s.touched...)
	})
	for _, state := range s.lastTouched {
		s.forgetAllowances(state)
	}
}

// Try is a what-if within another, whose changes stay if play returns true.
func (s *Simulation) Try(play func() bool) (kept bool) {
	s.journal.Begin()
	touchedBefore := s.touched
	for _, state := range touchedBefore {
		journal.Set(s.journal, &state.touched, false)
	}
	journal.Set(s.journal, &s.touched, nil)
	if play() {
		s.journal.Keep()
		for _, state := range touchedBefore {
			s.touch(state)
		}
		return true
	}
	undone := slices.Clone(s.touched)
	s.journal.Rollback()
	for _, state := range undone {
		s.forgetAllowances(state)
	}
	return false
}

// ForbidPreemption holds until the end of the what-if.
func (s *Simulation) ForbidPreemption() { journal.Set(s.journal, &s.noPreemption, true) }

// Touched lists the unit's workloads whose pods the current what-if has
// changed, in order of arrival.
func (s *Simulation) Touched() []*WorkloadState {
	touched := slices.DeleteFunc(slices.Clone(s.touched), isExisting)
	slices.SortFunc(touched, func(a, b *WorkloadState) int { return a.arrival - b.arrival })
	return touched
}

// TouchedExisting is Touched for the owners of existing pods, in the order in which they changed.
func (s *Simulation) TouchedExisting() []*WorkloadState {
	touched := make([]*WorkloadState, 0, len(s.touched))
	for _, state := range s.touched {
		if state.Existing {
			touched = append(touched, state)
		}
	}
	return touched
}

func isExisting(state *WorkloadState) bool { return state.Existing }

func (s *Simulation) touch(state *WorkloadState) {
	if !state.touched && s.journal.Recording() {
		journal.Set(s.journal, &state.touched, true)
		journal.Append(s.journal, &s.touched, state)
	}
}

// markChanged drops all that was worked out from a workload's pods.
func (s *Simulation) markChanged(state *WorkloadState) {
	s.touch(state)
	s.forgetAllowances(state)
	if state.rolloutWaits {
		journal.Set(s.journal, &state.rolloutWaits, false)
	}
}

// forgetAllowances has the workload's budgets counted again. That cache is not in the journal.
func (s *Simulation) forgetAllowances(state *WorkloadState) {
	for _, budget := range state.Budgets {
		s.allowances.Forget(budget.Index)
	}
}
