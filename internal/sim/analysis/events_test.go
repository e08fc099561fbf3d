package analysis

import (
	"fmt"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

func TestMain(m *testing.M) {
	fixture.Seed()
	os.Exit(m.Run())
}

func TestPassingOverHarmlessNodesChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		c := fixture.Cluster(t, random.Manifests(), random.Nodes)
		var harms [2][]string
		for i, exhaustive := range []bool{true, false} {
			for _, harm := range Of(c, scenario.Options{Exhaustive: exhaustive}).harms {
				harms[i] = append(harms[i], fmt.Sprint(harm.Workload.Ref, harm.Effect, harm.Event.Kind, harm.Targets, harm.Running, harm.Pending))
			}
		}
		if diff := cmp.Diff(harms[0], harms[1]); diff != "" {
			t.Fatalf("plain (-) and with shortcuts (+):\n%s", diff)
		}
	})
}

func TestEqualHarmsAreFoldedOverTheirNodes(t *testing.T) {
	manifests := fixture.Workload("Deployment", "web", "1", "replicas: 3, strategy: {type: Recreate},", fixture.Apart("web", "kubernetes.io/hostname"))
	c := fixture.Cluster(t, manifests, fixture.Pools("name: n, count: 3, allocatable: {cpu: 4, memory: 8Gi}"))
	var got []string
	for _, harm := range Of(c, scenario.Options{}).harms {
		got = append(got, fmt.Sprint(harm.Event, harm.Targets, " ", harm.Cause().Constraint()))
	}
	const rest = "=n-1 [n-1 n-2 n-3] anti-affinity on kubernetes.io/hostname"
	if diff := cmp.Diff([]string{"drain" + rest, "fail-node" + rest, "remove-node" + rest}, got); diff != "" {
		t.Error(diff)
	}
}
