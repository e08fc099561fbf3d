package run

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/sim/capacity"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/placement"
	"github.com/schedlint/schedlint/internal/text"
	"github.com/schedlint/schedlint/internal/triage"
	"github.com/schedlint/schedlint/report"
)

// ErrNoInventory is returned when pods are to be placed and no nodes are named.
var ErrNoInventory = errors.New(
	"there are no nodes to place pods on: name an inventory with --nodes FILE, or with nodes in the config",
)

// Simulate plays one scenario for the units that share each inventory. The version in
// options is set for each of them.
func Simulate(in Input, options placement.Options) (report.Simulation, Verdict, error) {
	w, err := loadRunning(in)
	if err != nil {
		return report.Simulation{}, Incomplete, err
	}
	units, err := w.toSimulate()
	if err != nil {
		return report.Simulation{}, Incomplete, err
	}
	result := report.Simulation{Scenario: options.Scenario}
	result.Clusters, result.Problems, result.Skipped, err = collect(w.workspace, w.play(units, options, w.asPlaced))
	if len(options.Then) > 0 && len(result.Clusters) > 0 {
		result.Scenario = result.Clusters[0].Scenario
	}
	if err == nil && options.Why != "" && len(result.Clusters) > 0 {
		err = checkWhy(options.Why, result.Clusters)
	}
	harmed := slices.ContainsFunc(result.Clusters, func(c outcome.Cluster) bool {
		return slices.ContainsFunc(c.Workloads, outcome.Workload.Fails)
	})
	return result, w.verdict(result.Problems, harmed), err
}

// Capacity measures what runs on each inventory. A need for more nodes is an answer, not a fault.
func Capacity(in Input, shrink bool) (report.Capacity, Verdict, error) {
	w, err := loadRunning(in)
	if err != nil {
		return report.Capacity{}, Incomplete, err
	}
	units, leftOut, err := w.toMeasure()
	if err != nil {
		return report.Capacity{}, Incomplete, err
	}
	var result report.Capacity
	result.Units, result.Problems, result.Skipped, err = collect(
		w.workspace,
		onClusters(w.workspace, units, "Measuring",
			func(unit *manifest.Unit, c cluster) (outcome.Capacity, []finding.Skipped, error) {
				return capacity.Measure(
					w.asMeasured(unit),
					c.inventory,
					capacity.Options{
						Version:  c.version,
						Gates:    w.Config.FeatureGates,
						Tiers:    w.Config.Policy.Tiers,
						Sidecars: w.Config.Sidecars,
					},
					shrink,
				)
			}),
	)
	result.Skipped = append(result.Skipped, leftOut...)
	return result, w.verdict(result.Problems, false), err
}

func loadWithNodes(in Input) (*workspace, error) {
	w, err := prepare(in)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(slices.Collect(maps.Values(w.clusters)), func(c cluster) bool { return c.nodes != "" }) {
		return nil, ErrNoInventory
	}
	if err := w.load(); err != nil {
		return nil, err
	}
	if units := w.loaded.Units; len(units) > 0 &&
		!slices.ContainsFunc(units, func(u *manifest.Unit) bool { return w.clusterOf(u).nodes != "" }) {
		return nil, ErrNoInventory
	}
	return w, nil
}

// answer is what one unit gave on its cluster.
type answer[T any] struct {
	unit    *manifest.Unit
	value   T
	skipped []finding.Skipped
	err     error
}

// onClusters asks a question of each unit that has an inventory.
func onClusters[T any](
	w *workspace,
	units []*manifest.Unit,
	stage string,
	ask func(*manifest.Unit, cluster) (T, []finding.Skipped, error),
) []answer[T] {
	var answers []answer[T]
	for _, unit := range units {
		if w.clusterOf(unit).inventory != nil {
			answers = append(answers, answer[T]{unit: unit})
		}
	}
	parallel.Each(len(answers), w.progress(stage), func(i int) {
		a := &answers[i]
		a.err = guarded(func() (err error) {
			a.value, a.skipped, err = ask(a.unit, w.clusterOf(a.unit))
			return err
		})
	})
	return answers
}

// play simulates each unit in the form that as gives it.
func (w *workspace) play(
	units []*manifest.Unit,
	options placement.Options,
	as func(*manifest.Unit) *manifest.Unit,
) []answer[outcome.Cluster] {
	return onClusters(
		w,
		units,
		"Simulating",
		func(unit *manifest.Unit, c cluster) (outcome.Cluster, []finding.Skipped, error) {
			own := options
			own.Version = c.version
			own.Gates = w.Config.FeatureGates
			own.Tiers = w.Config.Policy.Tiers
			own.Sidecars = w.Config.Sidecars
			own.Base = w.before(unit)
			if w.base != nil && own.Base == nil {
				own.Base = unit
			}
			return placement.Run(as(unit), c.inventory, own)
		},
	)
}

// collect sorts answers into results, problems and gaps. When every unit fails
// alike, as with an unknown scenario, the fault lies with the question.
func collect[T any](
	w *workspace,
	answers []answer[T],
) (values []T, problems []finding.Finding, skipped []finding.Skipped, err error) {
	if len(answers) > 0 &&
		!slices.ContainsFunc(
			answers,
			func(a answer[T]) bool { return a.err == nil || a.err.Error() != answers[0].err.Error() },
		) {
		return nil, nil, nil, answers[0].err
	}
	problems = w.problems()
	for _, a := range answers {
		if a.err != nil {
			problems = append(problems, failure(a.unit, a.err))
			continue
		}
		values = append(values, a.value)
		skipped = append(skipped, a.skipped...)
	}
	for _, unit := range w.loaded.Units {
		if w.clusterOf(unit).inventory == nil {
			skipped = append(
				skipped,
				finding.Skipped{Path: unit.Name(), Reason: "there is no inventory to place it on"},
			)
		}
		skipped = append(skipped, unreadable(unit)...)
	}
	for _, remark := range w.remarks {
		skipped = append(skipped, finding.Skipped{Reason: remark})
	}
	return values, triage.Fold(problems), w.skipped(skipped), nil
}

// unreadable lists the objects that are too wrong to take part, such as one
// whose kind is misspelt. lint has findings for them.
func unreadable(unit *manifest.Unit) []finding.Skipped {
	var skipped []finding.Skipped
	for _, object := range unit.Objects {
		if object.Value == nil && len(object.Faults) > 0 {
			reason := "the API server will refuse it: " + object.Faults[0].Message
			skipped = append(skipped, finding.Skipped{Path: object.Origin.File(), Object: object.Ref, Reason: reason})
		}
	}
	return skipped
}

func checkWhy(asked string, clusters []outcome.Cluster) error {
	var names, labels []string
	for _, c := range clusters {
		if len(c.Why) > 0 {
			return nil
		}
		for _, w := range c.Workloads {
			if !w.Existing {
				names = append(names, w.Name)
				labels = append(labels, w.Kind+"/"+w.Namespace+"/"+w.Name)
			}
		}
	}
	if len(labels) == 0 {
		return fmt.Errorf("--why %s matches nothing: there are no workloads", asked)
	}
	if meant, ok := text.Closest(asked, append(names, labels...)); ok && meant != asked {
		return fmt.Errorf("--why %s matches no workload; did you mean %s?", asked, meant)
	}
	return fmt.Errorf("--why %s matches no workload; there are %s", asked, text.Some(lists.Union(labels), 8))
}
