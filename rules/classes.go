package rules

import (
	"github.com/schedlint/schedlint/internal/config/policy"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/cluster/priorities"
	"github.com/schedlint/schedlint/internal/sim/cluster/provenance"
)

// userClasses lists the PriorityClasses of known value that any unit defines, the highest first.
func (p *pass) userClasses() []*priorities.PriorityClass {
	return lists.Filter(p.PriorityClasses.All, func(c *priorities.PriorityClass) bool {
		return isUserClass(c) && c.Provenance != provenance.InInventory
	})
}

// ownClasses lists those of the userClasses that this unit defines.
func (p *pass) ownClasses() []*priorities.PriorityClass {
	return lists.Filter(p.PriorityClasses.All, func(c *priorities.PriorityClass) bool {
		return isUserClass(c) && c.Provenance == provenance.InUnit
	})
}

// highestPreemptor returns the highest class, other than a system class, that can preempt a priority, or nil.
func (p *pass) highestPreemptor(priority int32) *priorities.PriorityClass {
	for _, c := range p.PriorityClasses.All {
		if isUserClass(c) && c.Preempts && c.Value > priority {
			return c
		}
	}
	return nil
}

// isUserClass leaves out the system classes, those that the API server refuses, and those of unknown value.
func isUserClass(c *priorities.PriorityClass) bool {
	return !c.System && !c.Rejected && !c.ValueUnknown
}

// tier returns the config's tier for a class, or nil.
func (p *pass) tier(className string) *policy.Tier {
	tiers := p.options.Policy.Tiers
	for i := range tiers {
		if tiers[i].Name == className {
			return &tiers[i]
		}
	}
	return nil
}

// namesUserClass reports whether a pod names a class that exists and is not a system class.
func namesUserClass(pod *cluster.Pod) bool {
	return pod.Spec.PriorityClassName != "" && pod.PriorityClass != nil && !pod.PriorityClass.System
}

// ownClassesOfUnknownValue lists the unit's classes that ownClasses leaves out for a placeholder.
func (p *pass) ownClassesOfUnknownValue() []*priorities.PriorityClass {
	return lists.Filter(p.PriorityClasses.All, func(c *priorities.PriorityClass) bool {
		return c.ValueUnknown && !c.System && !c.Rejected && c.Provenance == provenance.InUnit
	})
}

// recreateClass completes a remedy that edits a PriorityClass, whose value and preemptionPolicy are immutable.
const recreateClass = "; a PriorityClass that exists must be deleted and created again to change"
