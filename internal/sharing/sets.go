// Package sharing guesses which units run on the same nodes at once, and joins them so that
// they can be checked together.
//
// Units such as the prod and staging overlays of one base are alternatives: a cluster runs
// only one of them. alternatives.go finds those, stage.go reads from a unit's name which stage
// it is for, sets.go groups the units by stage, and join.go makes one unit of each group.
package sharing

import (
	"maps"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/manifest"
)

// Set is a group of units that run on one inventory at once.
type Set struct {
	// Stage tells it from the other sets, as "prod" does from "staging". It may be empty.
	Stage string
	Units []*manifest.Unit
}

// member is a unit that is to be put into a set.
type member struct {
	*manifest.Unit
	// alternatives are the units that cannot run on a cluster beside this one.
	alternatives map[*member]bool
	stage        string
}

// Sets groups the units of one inventory into as few sets as it can. No set holds two
// alternatives, and each unit that can affect others is in at least one set. Of several
// alternatives, a set takes the one of its stage, else the one without a stage, else none.
func Sets(units []*manifest.Unit) (sets []Set) {
	members := membersOf(units)
	slices.SortStableFunc(members, func(a, b *member) int { return b.specificity() - a.specificity() })
	isInASet := map[*member]bool{}
	for _, first := range members {
		if isInASet[first] {
			continue
		}
		set := Set{Stage: first.stage}
		for _, m := range runningWith(first, members) {
			set.Units = append(set.Units, m.Unit)
			isInASet[m] = true
		}
		slices.SortFunc(set.Units, func(a, b *manifest.Unit) int { return strings.Compare(a.Name(), b.Name()) })
		sets = append(sets, set)
	}
	return sets
}

func membersOf(units []*manifest.Unit) (members []*member) {
	for _, unit := range units {
		isDeployed := unit.Deployment.Undeployed == ""
		if isDeployed && slices.ContainsFunc(unit.Objects, affectsOtherUnits) {
			members = append(members, &member{Unit: unit, alternatives: map[*member]bool{}})
		}
	}
	markCommonBases(members)
	markConflictingObjects(members)
	for _, m := range members {
		m.stage = m.inferStage()
	}
	return members
}

// affectsOtherUnits reports whether it matters which units an object is checked with. Apart
// from PersistentVolumes, every unit sees the cluster-scoped objects anyway.
func affectsOtherUnits(object *manifest.Object) bool {
	isNamespaced := object.Ref.Namespace != ""
	return object.Value != nil && (isNamespaced || object.Ref.Kind == "PersistentVolume")
}

// specificity is higher the more is known about where a unit runs. Each set
// starts from the most specific unit that is in none yet.
func (m *member) specificity() (score int) {
	if m.Deployment.Cluster != "" {
		score += 2
	}
	if m.stage != "" {
		score++
	}
	return score
}

// runningWith returns first and the members that can run beside it. Those of its
// stage take precedence over those without a stage.
func runningWith(first *member, members []*member) []*member {
	var chosen []*member
	excluded := map[*member]bool{}
	choose := func(m *member) {
		chosen = append(chosen, m)
		excluded[m] = true
		maps.Copy(excluded, m.alternatives)
	}
	choose(first)
	for _, stage := range []string{first.stage, ""} {
		for _, m := range members {
			isOnCluster := m.Deployment.Cluster == "" || m.Deployment.Cluster == first.Deployment.Cluster
			if isOnCluster && m.stage == stage && !excluded[m] {
				choose(m)
			}
		}
	}
	return chosen
}
