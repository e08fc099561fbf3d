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

// account gives all that the rules can learn from an analysis.
func account(a *Analysis) (lines []string) {
	for _, f := range a.Faults {
		line := fmt.Sprint(
			f.Workload.Ref,
			f.Effect,
			f.Severity,
			f.Event,
			f.Targets,
			f.AllTargets,
			f.Size,
			f.Desired,
			f.Running,
			f.Pending,
			f.Cause().Reason,
			f.Budget != nil,
			f.Upgrade != nil,
			f.Scheduler,
		)
		for _, rival := range f.Rivals {
			line += " " + rival.Ref.String()
		}
		lines = append(lines, line)
	}
	for _, halt := range a.Halts {
		lines = append(lines, fmt.Sprint(halt.Node.Name, halt))
	}
	for _, d := range scenario.Definitions {
		if d.Growth != "" {
			lines = append(lines, fmt.Sprint(d.Kind, cluster.CountNodes(a.Added[d.Kind])))
		}
	}
	return lines
}

func analyseCluster(c *cluster.Cluster, options Options) *Analysis {
	return analyse(assumption.Model{Cluster: c}, options)
}

func holdEqual(t fixture.T, c *cluster.Cluster) []Fault {
	t.Helper()
	plain := analyseCluster(c, Options{Exhaustive: true})
	if diff := cmp.Diff(account(plain), account(analyseCluster(c, Options{}))); diff != "" {
		t.Fatalf("plain (-) and with shortcuts (+):\n%s", diff)
	}
	return plain.Faults
}
func TestEndingEventsEarlyChangesNothing(t *testing.T) {
	for name, generator := range map[string]*rapid.Generator[fixture.Random]{"clusters": fixture.Clusters(), "dumps": fixture.Dumps()} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			random := generator.Draw(t, "cluster")
			holdEqual(t, fixture.Cluster(t, random.Manifests(), random.Nodes))
		}))
	}
}

func TestPreemptingWithinTheUnitDoesNotPassForPreemptingAResident(t *testing.T) {
	random := fixture.Dumps().Example(1819355)
	faults := holdEqual(t, fixture.Cluster(t, random.Manifests(), random.Nodes))
	if !slices.ContainsFunc(faults, func(f Fault) bool { return f.Effect == Preempts }) {
		t.Error("the generator no longer makes this case")
	}
}

func TestEndingEventsEarlyChangesNothingOnAFullCluster(t *testing.T) {
	met := map[Effect]bool{}
	for seed := range 3 {
		dump := fixture.Inventory(t, bench.NewBusy(30, uint64(seed)).Dump)
		for i, tier := range []string{"", "batch", "standard", "critical"} {
			app := strings.NewReplacer(
				"      containers:",
				"      priorityClassName: '"+tier+"'\n      containers:",
				"cpu: ",
				"cpu: "+[]string{"", "1", "2"}[seed],
			).
				Replace(
					bench.Size{Replicas: 3}.App(1000 + i + seed),
				)
			for _, f := range holdEqual(t, cluster.New(fixture.Unit(t, app), dump, cluster.Options{})) {
				met[f.Effect] = true
			}
		}
	}
	if !met[Preempted] || !met[Preempts] {
		t.Errorf("the units do not both preempt and suffer it: %v", met)
	}
}

func TestEqualHarmsAreFoldedOverTheirNodes(t *testing.T) {
	manifests := fixture.Workload(
		"Deployment",
		"web",
		"1",
		"replicas: 3, strategy: {type: Recreate},",
		fixture.Apart("web", "kubernetes.io/hostname"),
	)
	c := fixture.Cluster(t, manifests, fixture.Pools("name: n, count: 3, allocatable: {cpu: 4, memory: 8Gi}"))
	var got []string
	for _, harm := range analyseCluster(c, Options{}).harms {
		got = append(got, fmt.Sprint(harm.Event, harm.Targets, " ", harm.Cause().Constraint()))
	}
	const rest = "=n-1 [n-1 n-2 n-3] anti-affinity on kubernetes.io/hostname"
	if diff := cmp.Diff([]string{"drain" + rest, "fail-node" + rest, "remove-node" + rest}, got); diff != "" {
		t.Error(diff)
	}
}
