package analysis

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/schedlint/schedlint/internal/sim/assumption"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/testing/bench"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

func TestMain(m *testing.M) {
	fixture.Seed()
	os.Exit(m.Run())
}

// describe lists all that the rules can learn from an analysis.
func describe(a *Analysis) (lines []string) {
	for _, f := range a.Faults {
		what := fmt.Sprint(f.Workload.Ref, f.Effect, f.Severity, f.Cause().Reason, f.SchedulerMessage)
		where := fmt.Sprint(f.Event, f.Targets, f.AllTargets, f.BrokenBudget != nil, f.BlockedUpgrade != nil)
		pods := fmt.Sprint(f.Size, f.Desired, f.Running, f.Pending)
		line := what + " " + where + " " + pods
		for _, rival := range f.Rivals {
			line += " " + rival.Ref.String()
		}
		lines = append(lines, line)
	}
	for _, halt := range a.BlockedUpgrades {
		lines = append(lines, fmt.Sprint(halt.Node.Name, halt))
	}
	for _, d := range scenario.Definitions {
		if d.ScaleUpClause != "" {
			lines = append(lines, fmt.Sprint(d.Kind, cluster.CountNodes(a.AddedNodes[d.Kind])))
		}
	}
	return lines
}

func analyseCluster(c *cluster.Cluster, options Options) *Analysis {
	return analyse(assumption.Model{Cluster: c}, options)
}

// checkShortcuts fails unless the analysis is the same without shortcuts. It returns the faults.
func checkShortcuts(t fixture.T, c *cluster.Cluster) []Fault {
	t.Helper()
	plain := analyseCluster(c, Options{Exhaustive: true})
	if diff := cmp.Diff(describe(plain), describe(analyseCluster(c, Options{}))); diff != "" {
		t.Fatalf("plain (-) and with shortcuts (+):\n%s", diff)
	}
	return plain.Faults
}

func TestEndingEventsEarlyChangesNothing(t *testing.T) {
	generators := map[string]*rapid.Generator[fixture.Random]{"clusters": fixture.Clusters(), "dumps": fixture.Dumps()}
	for name, generator := range generators {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			random := generator.Draw(t, "cluster")
			checkShortcuts(t, fixture.Cluster(t, random.Manifests(), random.Nodes))
		}))
	}
}

func TestPreemptingWithinTheUnitDoesNotPassForPreemptingAnExistingPod(t *testing.T) {
	random := fixture.Dumps().Example(1819355)
	faults := checkShortcuts(t, fixture.Cluster(t, random.Manifests(), random.Nodes))
	if !slices.ContainsFunc(faults, func(f Fault) bool { return f.Effect == Preempts }) {
		t.Error("the generator no longer makes this case")
	}
}

func TestEndingEventsEarlyChangesNothingOnAFullCluster(t *testing.T) {
	effects := map[Effect]bool{}
	// A digit in front of the CPU request makes the pods much larger.
	for seed, leadingDigit := range []string{"", "1", "2"} {
		dump := fixture.Inventory(t, bench.NewBusy(30, uint64(seed)).Dump)
		for i, tier := range []string{"", "batch", "standard", "critical"} {
			const containers = "      containers:"
			app := bench.Size{Replicas: 3}.App(1000 + i + seed)
			app = strings.ReplaceAll(app, containers, "      priorityClassName: '"+tier+"'\n"+containers)
			app = strings.ReplaceAll(app, "cpu: ", "cpu: "+leadingDigit)
			for _, f := range checkShortcuts(t, cluster.New(fixture.Unit(t, app), dump, cluster.Options{})) {
				effects[f.Effect] = true
			}
		}
	}
	if !effects[Preempted] || !effects[Preempts] {
		t.Errorf("the units do not both preempt and suffer it: %v", effects)
	}
}

func TestEqualObservationsAreMergedOverTheirNodes(t *testing.T) {
	c := fixture.Cluster(t, deployment("web", "1", 3, fixture.Apart("web", hostname)), nodes(3))
	var got []string
	for _, seen := range analyseCluster(c, Options{}).observations {
		got = append(got, fmt.Sprint(seen.Event, seen.Targets, " ", seen.Cause().Constraint()))
	}
	const rest = "=n-1 [n-1 n-2 n-3] anti-affinity on kubernetes.io/hostname"
	if diff := cmp.Diff([]string{"drain" + rest, "fail-node" + rest, "remove-node" + rest}, got); diff != "" {
		t.Error(diff)
	}
}
