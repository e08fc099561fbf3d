package analysis

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/assumption"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
	"github.com/schedlint/schedlint/internal/sim/scenario"
)

// Identity is equal for the same fault in two models of a unit.
type Identity struct {
	Subject finding.Object
	Effect  Effect
	Event   scenario.Kind
	Reason  Reason
}

// Identity leaves out the numbers and the targets.
func (f *Fault) Identity() Identity {
	reason := f.Cause().Reason
	if reason == Oversubscribed {
		reason = NoRoom // These are two proofs of the same lack of room.
	}
	return Identity{Subject: f.Subject(), Effect: f.Effect, Event: f.Event.Kind, Reason: reason}
}

// identities are all that the fault may have in another model. A proof about several workloads
// goes to the one that lost in the simulation, and there a tie-break may pick another.
func (f *Fault) identities() []Identity {
	own := f.Identity()
	identities := []Identity{own}
	if f.Effect == Stalled && own.Reason < Unknown {
		// With another strategy, a pod that finds no node stalls no rollout, and is Pending all the same.
		pending := own
		pending.Effect = Pending
		pending.Event = scenario.Applied
		identities = append(identities, pending)
	}
	for _, rival := range f.Rivals {
		identity := own
		identity.Subject = rival.Ref
		identities = append(identities, identity)
	}
	return identities
}

// Subject is the object that is at fault: the workload, or a budget of the unit that blocks drains by itself.
func (f *Fault) Subject() finding.Object {
	cause := f.Cause()
	blocksByItself := cause.Reason == BudgetAllowsNone || cause.Reason == BudgetUnscalable
	if blocksByItself && cause.Budgets[0].Provenance == provenance.InUnit {
		return cause.Budgets[0].Ref
	}
	return f.Workload.Ref
}

// addAssumptions names what each fault rests on. An error stays one only if every alternative model has it too.
func (a *Analysis) addAssumptions(models *assumption.Models) {
	errorsIn := map[*assumption.Alternative]map[Identity]bool{}
	for i := range a.Faults {
		f := &a.Faults[i]
		isCertainIn := func(alternative *assumption.Alternative) bool {
			if errorsIn[alternative] == nil {
				errorsIn[alternative] = ErrorsOf(alternative.Model()).provedIdentities()
			}
			return slices.ContainsFunc(f.identities(), func(identity Identity) bool {
				identity.Subject = alternative.Counterpart(identity.Subject)
				return errorsIn[alternative][identity]
			})
		}
		f.Assumption = models.AssumptionOf(f.asClaim(), isCertainIn)
		if f.Proved && f.Assumption.Text != "" {
			f.Severity = finding.Warning
		}
	}
}

func (a *Analysis) provedIdentities() map[Identity]bool {
	identities := map[Identity]bool{}
	for i := range a.Faults {
		if f := &a.Faults[i]; f.Proved {
			for _, identity := range f.identities() {
				identities[identity] = true
			}
		}
	}
	return identities
}

func (f *Fault) asClaim() assumption.Claim {
	isAboutPlacement := f.SchedulerMessage != ""
	isAboutAdmission := f.Effect == Refused && f.Event.Kind == scenario.Applied
	claim := assumption.Claim{
		Subject:     f.Subject(),
		IsCertain:   f.Proved,
		IsAboutPods: isAboutPlacement || isAboutAdmission,
	}
	cause := f.Cause()
	for _, w := range slices.Concat([]*cluster.Workload{f.Workload}, f.Rivals, cause.Others) {
		claim.Others = append(claim.Others, w.Ref)
	}
	for _, budget := range cause.Budgets {
		claim.Others = append(claim.Others, budget.Ref)
	}
	return claim
}
