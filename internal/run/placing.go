package run

import (
	"errors"
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/text"
	"github.com/schedlint/schedlint/internal/triage"
)

// ErrNoInventory is returned when pods are to be placed and no nodes are named.
var ErrNoInventory = errors.New("there are no nodes to place pods on: " +
	"name an inventory with --nodes PATH, which may be a folder of Terraform, or with nodes in the config")

// mostNamed is how many environments or workloads an error lists.
const mostNamed = 8

// placing is the input of the commands that place pods, Simulate and Capacity.
type placing struct {
	*workspace
	// sets are those that make pods.
	sets []sharedSet
	// undeployed are the units that are taken not to run, and so are in no set.
	undeployed []*manifest.Unit
}

func loadForPlacing(in Input) (*placing, error) {
	w, err := prepare(in)
	if err != nil {
		return nil, err
	}
	// This is asked before the loading too, which may take long.
	if !w.namesAnyNodes() {
		return nil, ErrNoInventory
	}
	if err := w.load(); err != nil {
		return nil, err
	}
	units := w.loaded.Units
	hasNodes := func(unit *manifest.Unit) bool { return w.clusterOf(unit).nodes != "" }
	if len(units) > 0 && !slices.ContainsFunc(units, hasNodes) {
		return nil, ErrNoInventory
	}
	isUndeployed := func(unit *manifest.Unit) bool { return unit.Deployment.Undeployed != "" }
	return &placing{
		workspace:  w,
		sets:       lists.Filter(w.sharedSets(), sharedSet.makesPods),
		undeployed: lists.Filter(units, isUndeployed),
	}, nil
}

func (w *workspace) namesAnyNodes() bool {
	for _, c := range w.clusters {
		if c.nodes != "" {
			return true
		}
	}
	return false
}

// ambiguityError asks the user to choose between two sets for the same nodes.
func (p *placing) ambiguityError(one, other sharedSet) error {
	remedy := "name the paths that run there, with -f for a chart's values, " +
		"or join them in an environment of the config and pass --env"
	if names := p.Config.EnvironmentNames(); len(names) > 0 {
		choices := text.Some(names, mostNamed)
		remedy = fmt.Sprintf("choose an environment with --env (%s), or name the paths that run there", choices)
	}
	const message = "%s and %s are alternatives, and it is not known which runs on %s; %s"
	return fmt.Errorf(message, one.memberNotIn(other), other.memberNotIn(one), one.cluster.nodes, remedy)
}

// memberNotIn names a unit that tells the set from another one, or else its first unit.
func (s sharedSet) memberNotIn(other sharedSet) string {
	for _, unit := range s.Units {
		if !slices.Contains(other.Units, unit) {
			return unit.Name()
		}
	}
	return s.Units[0].Name()
}

// withDisplayName copies a unit. If it is a joined one in which a single member makes pods,
// the copy has that member's name.
func (p *placing) withDisplayName(unit *manifest.Unit) *manifest.Unit {
	name := unit.Name()
	for _, set := range p.sets {
		if set.joined != unit {
			continue
		}
		if withPods := lists.Filter(set.Units, makesPods); len(withPods) == 1 {
			name = withPods[0].Name()
		}
	}
	return unit.Renamed(name)
}

// unitResult is what simulating or measuring one unit has given.
type unitResult[T any] struct {
	unit    *manifest.Unit
	value   T
	skipped []finding.Skipped
	err     error
}

// placeFunc simulates or measures a unit on its cluster.
type placeFunc[T any] func(*manifest.Unit, target) (T, []finding.Skipped, error)

// placeEach calls place, in parallel, for each of the units that has an inventory.
func placeEach[T any](w *workspace, units []*manifest.Unit, stage string, place placeFunc[T]) []unitResult[T] {
	units = lists.Filter(units, func(unit *manifest.Unit) bool { return w.clusterOf(unit).inventory != nil })
	results := make([]unitResult[T], len(units))
	parallel.Each(len(units), w.progress(stage), func(i int) {
		r := &results[i]
		r.unit = units[i]
		r.err = catchPanic(func() (err error) {
			r.value, r.skipped, err = place(r.unit, w.clusterOf(r.unit))
			return err
		})
	})
	return results
}

// combinedResults are those of all units, with what the loading has to report.
type combinedResults[T any] struct {
	values   []T
	problems []finding.Finding
	skipped  []finding.Skipped
}

// combine turns the error of a unit into a problem. But if all units fail in the same way, as they
// do with an unknown scenario, the options are at fault, and it returns that error.
func combine[T any](w *workspace, results []unitResult[T]) (all combinedResults[T], err error) {
	failsLikeFirst := func(r unitResult[T]) bool {
		return r.err != nil && r.err.Error() == results[0].err.Error()
	}
	if len(results) > 0 && lists.All(results, failsLikeFirst) {
		return all, results[0].err
	}
	all.problems = w.problems()
	for _, r := range results {
		if r.err != nil {
			all.problems = append(all.problems, failureFinding(r.unit, r.err))
			continue
		}
		all.values = append(all.values, r.value)
		all.skipped = append(all.skipped, r.skipped...)
	}
	all.problems = triage.Fold(all.problems)
	all.skipped = w.skipped(append(all.skipped, w.notPlaced()...))
	return all, nil
}

// notPlaced lists the units and objects that take no part in a placement, and the run's remarks.
func (w *workspace) notPlaced() (skipped []finding.Skipped) {
	for _, unit := range w.loaded.Units {
		if w.clusterOf(unit).inventory == nil {
			const reason = "there is no inventory to place it on"
			skipped = append(skipped, finding.Skipped{Path: unit.Name(), Reason: reason})
		}
		skipped = append(skipped, undecodableObjects(unit)...)
	}
	for _, remark := range w.remarks {
		skipped = append(skipped, finding.Skipped{Reason: remark})
	}
	return skipped
}

// undecodableObjects lists those that are too wrong to be placed, such as one
// whose kind is misspelt. Lint reports them as findings.
func undecodableObjects(unit *manifest.Unit) (skipped []finding.Skipped) {
	for _, object := range unit.Objects {
		if object.Value == nil && len(object.Faults) > 0 {
			reason := "the API server will refuse it: " + object.Faults[0].Message
			skipped = append(skipped, finding.Skipped{Path: object.Origin.File(), Object: object.Ref, Reason: reason})
		}
	}
	return skipped
}
