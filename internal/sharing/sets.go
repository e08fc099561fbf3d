// Package sharing decides which units run on the same nodes at once, and joins them.
package sharing

import (
	"maps"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// Set is some units that run on one inventory at once.
type Set struct {
	// Stage tells it from the other sets, as prod does from staging. It may be empty.
	Stage string
	Units []*manifest.Unit
}

// member is a unit, and how it stands to the others.
type member struct {
	*manifest.Unit
	// rivals are its alternatives on its cluster.
	rivals map[*member]bool
	// stage is what its name says that theirs do not.
	stage string
}

// Sets sorts the units of one inventory into the fewest guesses at what runs together. No set
// holds two alternatives, and each unit that matters to others is in at least one. Of each group
// of alternatives a set takes the one of its stage, else the one of no stage, else none.
func Sets(units []*manifest.Unit) (sets []Set) {
	members := membersOf(units)
	// A set starts from the unit that says most of where it runs.
	slices.SortStableFunc(members, func(a, b *member) int { return b.rank() - a.rank() })
	placed := map[*member]bool{}
	for _, first := range members {
		if placed[first] {
			continue
		}
		set := Set{Stage: first.stage}
		for _, m := range gather(first, members) {
			set.Units = append(set.Units, m.Unit)
			placed[m] = true
		}
		slices.SortFunc(set.Units, func(a, b *manifest.Unit) int { return strings.Compare(a.Name(), b.Name()) })
		sets = append(sets, set)
	}
	return sets
}

func (m *member) rank() (rank int) {
	if m.Deployment.Cluster != "" {
		rank += 2
	}
	if m.stage != "" {
		rank++
	}
	return rank
}

// gather takes the members that can run beside the first, those of its stage before the rest.
func gather(first *member, members []*member) []*member {
	taken := []*member{first}
	barred := maps.Clone(first.rivals)
	barred[first] = true
	for _, stage := range []string{first.stage, ""} {
		for _, m := range members {
			onCluster := m.Deployment.Cluster == "" || m.Deployment.Cluster == first.Deployment.Cluster
			if onCluster && m.stage == stage && !barred[m] {
				taken, barred[m] = append(taken, m), true
				maps.Copy(barred, m.rivals)
			}
		}
	}
	return taken
}

func membersOf(units []*manifest.Unit) (members []*member) {
	for _, unit := range units {
		if matters(unit) {
			members = append(members, &member{Unit: unit, rivals: map[*member]bool{}})
		}
	}
	findRivals(members)
	for _, m := range members {
		m.stage = stageOf(m)
	}
	return members
}

// matters reports whether a unit bears on others, beyond what every unit sees anyway.
func matters(unit *manifest.Unit) bool {
	bears := func(object *manifest.Object) bool {
		return object.Value != nil && (object.Ref.Namespace != "" || object.Ref.Kind == "PersistentVolume")
	}
	return unit.Deployment.Undeployed == "" && slices.ContainsFunc(unit.Objects, bears)
}

// findRivals pairs the units that are built from one base, or that define one object.
func findRivals(members []*member) {
	type definition struct {
		*member
		object *manifest.Object
	}
	builtFrom := map[string][]*member{}
	defined := map[finding.Object][]definition{}
	for _, m := range members {
		for _, base := range m.Deployment.Bases {
			for _, other := range builtFrom[base] {
				m.rival(other)
			}
			builtFrom[base] = append(builtFrom[base], m)
		}
		for _, object := range m.Objects {
			if object.Value == nil || object.Ref.Namespace == "" {
				continue
			}
			for _, other := range defined[object.Ref] {
				movable := isMovable(m.Unit, object) && isMovable(other.Unit, other.object)
				if !movable && m.mayMeet(other.member) && (object.MakesPods() || !manifest.Same(object, other.object)) {
					m.rival(other.member)
				}
			}
			defined[object.Ref] = append(defined[object.Ref], definition{m, object})
		}
	}
}

func (m *member) rival(other *member) {
	if m.mayMeet(other) {
		m.rivals[other], other.rivals[m] = true, true
	}
}

func (m *member) mayMeet(other *member) bool {
	own := m.Deployment.Cluster
	theirs := other.Deployment.Cluster
	return own == "" || theirs == "" || own == theirs
}
