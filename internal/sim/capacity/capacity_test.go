package capacity_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/schedlint/schedlint/internal/sim/capacity"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

func TestMain(m *testing.M) {
	fixture.Seed()
	os.Exit(m.Run())
}

const general = "name: general, count: 3, zones: [a, b, c], allocatable: {cpu: 4, memory: 16Gi}"

func measure(t fixture.T, manifests, nodes string) outcome.Capacity {
	t.Helper()
	return measureWith(t, manifests, nodes, false)
}

func shrink(t fixture.T, manifests, nodes string) []outcome.Plan {
	t.Helper()
	return measureWith(t, manifests, nodes, true).Plans
}

func measureWith(t fixture.T, manifests, nodes string, shrink bool) outcome.Capacity {
	t.Helper()
	unit := fixture.Unit(t, manifests)
	answer, _, err := capacity.Measure(unit, fixture.Inventory(t, nodes), cluster.Options{}, shrink)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return answer
}

func TestHeadroomNamesWhatBindsFirst(t *testing.T) {
	manifests := fixture.Workload("Deployment", "apart", "100m", "", fixture.Apart("apart", "kubernetes.io/hostname")) +
		fixture.Workload("Deployment", "heavy", "1500m", "", "priorityClassName: system-cluster-critical,") +
		fixture.Workload("Deployment", "lost", "1", "", "nodeSelector: {disk: ssd},") +
		fixture.Workload("Deployment", "tiny", "1m", "", "")
	var got []string
	for _, w := range measure(t, manifests, fixture.Pools(general)).Workloads {
		got = append(got, fmt.Sprint(w.Name, " ", w.MaxReplicas, " ", w.Limit))
	}
	want := []string{
		"apart 3 anti-affinity on kubernetes.io/hostname",
		"heavy 6 cpu",
		"lost 0 node selection",
		"tiny 328 pods",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestHeadroomBeyondWhatIsSimulatedIsAddedUp(t *testing.T) {
	nodes := fixture.Pools("name: big, count: 250, allocatable: {cpu: 64, memory: 16Gi, pods: 100}")
	got := measure(t, fixture.Workload("Job", "tiny", "1m", "", ""), nodes).Workloads[0]
	if got.MaxReplicas != 25_000 || got.AtLeast {
		t.Errorf("got %+v", got)
	}
}

func describePlans(answer outcome.Capacity) map[string]string {
	plans := map[string]string{}
	for _, plan := range answer.Plans {
		nodes := map[string]int{}
		for _, added := range plan.Add {
			nodes[added.Pool] += added.Count
		}
		plans[plan.Goal] = strings.TrimPrefix(fmt.Sprint(nodes), "map")
		for _, obstacle := range plan.Obstacles {
			plans[plan.Goal] += " but " + obstacle.Workload.Name
		}
	}
	return plans
}

func forEveryGoal(plan string) map[string]string {
	plans := map[string]string{}
	for _, goal := range []string{"apply", "rollout", "hpa-max", "node-loss", "zone-loss", "all"} {
		plans[goal] = plan
	}
	return plans
}

func TestPlans(t *testing.T) {
	const large = "name: large, count: 0, maxCount: 1, zones: [a], allocatable: {cpu: 16, memory: 16Gi}"
	onePerNode := fixture.Apart("web", "kubernetes.io/hostname")
	onePerZone := fixture.Apart("zonal", "topology.kubernetes.io/zone")
	for name, c := range map[string]struct {
		manifests, nodes string
		want             map[string]string
	}{
		"one pod a node": {
			manifests: fixture.Workload("Deployment", "web", "100m", "replicas: 3,", onePerNode),
			nodes:     fixture.Pools(general),
			want: map[string]string{
				"apply":     "[]",
				"rollout":   "[general:1]",
				"hpa-max":   "[]",
				"node-loss": "[general:1]",
				"zone-loss": "[general:2]",
				"all":       "[general:2]",
			},
		},
		"one large node beats several small": {
			manifests: fixture.Workload("StatefulSet", "db", "3", "replicas: 7,", ""),
			nodes:     fixture.Pools(general, large),
			want:      forEveryGoal("[large:1]"),
		},
		"no node makes a zone": {
			manifests: fixture.Workload("Deployment", "zonal", "100m", "replicas: 4,", onePerZone) +
				fixture.Workload("StatefulSet", "db", "3", "replicas: 4,", ""),
			nodes: fixture.Pools(general),
			want:  forEveryGoal("[general:1] but zonal"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, describePlans(measure(t, c.manifests, c.nodes))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestTheNodesOfAPlanLetEverythingRun(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cpu := rapid.SampledFrom([]string{"700m", "1500m", "3"}).Draw(t, "cpu")
		replicas := fmt.Sprintf("replicas: %d,", rapid.IntRange(1, 9).Draw(t, "replicas"))
		manifests := fixture.Workload("Deployment", "api", cpu, replicas, "")
		nodes := fixture.Pools("name: general, count: 1, zones: [a], allocatable: {cpu: 4, memory: 16Gi}")
		c := fixture.Cluster(t, manifests, nodes)
		needed := 0
		for _, added := range measure(t, manifests, nodes).Plans[0].Add {
			needed += added.Count
		}
		for count := max(needed-1, 0); count <= needed; count++ {
			var added []*cluster.Node
			for i := range count {
				added = append(added, c.Pools[0].TemplateNodes[0].Named(fmt.Sprint("extra-", i)))
			}
			s := scenario.Apply(c.WithNodes(added), scheduler.Options{})
			if fits := s.Pending(s.States[0]) == 0; fits != (count == needed) {
				t.Fatalf("the plan has %d nodes, and with %d whether all pods fit is %t", needed, count, fits)
			}
		}
	})
}

func TestALargeClustersPlanIsEnoughAndNearlyTheLeast(t *testing.T) {
	const pool = ", count: 81, zones: [a, b, c], allocatable: {cpu: 12, memory: 64Gi}"
	var manifests strings.Builder
	for i := range 110 {
		manifests.WriteString(fixture.Workload("Deployment", fmt.Sprint("app-", i), "250m", "replicas: 100,", ""))
	}
	plans := measure(t, manifests.String(), fixture.Pools("name: p"+pool, "name: q"+pool, "name: r"+pool)).Plans
	for _, plan := range plans[len(plans)-2:] {
		byZone := map[string]int{"a": 81, "b": 81, "c": 81}
		for _, added := range plan.Add {
			byZone[added.Zone] += added.Count
		}
		// Any two zones need 230 nodes of 48 pods each.
		all := byZone["a"] + byZone["b"] + byZone["c"]
		if left := all - max(byZone["a"], byZone["b"], byZone["c"]); !plan.AtMost || left < 230 || all > 345+10 {
			t.Errorf("%s: got %v, atMost %t", plan.Goal, byZone, plan.AtMost)
		}
	}
}

func TestWhatShrinkingLeavesMeetsTheGoal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		for _, plan := range shrink(t, random.Manifests(), random.Nodes) {
			if len(plan.Drain) == 0 || !plan.Reachable {
				continue
			}
			withoutAutoscaling := fixture.Cluster(t, random.Manifests(), random.Nodes).WithNodes(nil)
			s := scenario.Apply(withoutAutoscaling, scheduler.Options{})
			for _, node := range plan.Drain {
				if _, err := s.PlayNamed(
					"drain="+node,
					"remove-node="+node,
				); err != nil ||
					s.FirstEvictionRefusal() != nil {
					t.Fatalf("%s: the drain of %s gives %v, %v", plan.Goal, node, err, s.FirstEvictionRefusal())
				}
			}
			events := []scenario.Event{{Kind: scenario.Applied}}
			if plan.Goal == "node-loss" || plan.Goal == "all" {
				events = append(events, s.Events(scenario.FailNode)...)
			}
			for _, event := range events {
				s.WhatIf(func() {
					s.Play(event)
					for _, state := range s.States {
						if s.Pending(state) > 0 {
							t.Fatalf("%s: without %v, %s is Pending at %s", plan.Goal, plan.Drain, state.Ref, event)
						}
					}
				})
			}
		}
	})
}

func TestShrinkingKeepsZonesEven(t *testing.T) {
	web := fixture.Workload("Deployment", "web", "2", "replicas: 6,", "")
	nodes := fixture.Pools("name: general, count: 9, zones: [a, b, c], allocatable: {cpu: 4, memory: 8Gi}")
	plan := shrink(t, web, nodes)[0]
	got := fmt.Sprint(plan.Remove)
	if got != "[{general a 2} {general b 2} {general c 2}]" || !strings.Contains(plan.WhyNoMore, "cpu") {
		t.Errorf("got %s, %q", got, plan.WhyNoMore)
	}
}

func TestNoGoalHasAnObstacleAtApplyThatApplyItselfLacks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		plans := measure(t, random.Manifests(), random.Nodes).Plans
		for _, plan := range plans {
			for _, obstacle := range plan.Obstacles {
				alike := func(other outcome.Obstacle) bool { return other.Workload == obstacle.Workload }
				if obstacle.Scenario == "apply" && !slices.ContainsFunc(plans[0].Obstacles, alike) {
					t.Fatalf("%s has %+v, and apply %+v", plan.Goal, obstacle, plans[0])
				}
			}
		}
	})
}

func TestWhatShrinkingLeavesAlone(t *testing.T) {
	const size = ", allocatable: {cpu: 4, memory: 16Gi}"
	const tainted = `name: data, count: 3, taints: ["team=data:NoSchedule"]`
	threeRunning := fixture.ExistingPods("web", "3", "", "general-1", "general-2", "general-3")
	small := fixture.Workload("Deployment", "web", "100m", "replicas: 2,", "")
	for name, c := range map[string]struct {
		manifests, nodes, goal string
		// gone is how many nodes can go.
		gone  int
		holds string
	}{
		"two nodes of a system pool": {
			manifests: small,
			nodes:     fixture.Pools("name: system, count: 5, labels: {kubernetes.azure.com/mode: system}" + size),
			goal:      "apply",
			gone:      3,
			holds:     "add-ons",
		},
		"a pool that is for others": {
			manifests: small,
			nodes:     fixture.Pools("name: a, count: 1"+size, tainted+size),
			goal:      "apply",
		},
		"one zone": {
			manifests: small,
			nodes:     fixture.Pools("name: a, count: 6, zones: [a]" + size),
			goal:      "zone-loss",
			holds:     "adding nodes cannot meet",
		},
		"no zones": {
			manifests: small,
			nodes:     fixture.Pools("name: a, count: 6" + size),
			goal:      "zone-loss",
			holds:     "not in several zones",
		},
		"a StatefulSet's zones": {
			manifests: fixture.Workload("StatefulSet", "db", "100m", "replicas: 3,", ""),
			nodes:     fixture.Pools(general),
			goal:      "zone-loss",
			holds:     "loses 2 pods",
		},
		"pods that are not simulated": {
			manifests: small + fixture.Workload("Deployment", "ml", "3", "", "schedulerName: other,"),
			nodes:     fixture.Pools(general),
			goal:      "apply",
			holds:     "pods of Deployment default/ml is not known",
		},
		"the replicas that run now": {
			manifests: fixture.Workload("ReplicaSet", "web", "3", "replicas: 1,", ""),
			nodes:     fixture.Pools(general) + threeRunning,
			goal:      "apply",
			holds:     "cpu",
		},
	} {
		t.Run(name, func(t *testing.T) {
			plans := shrink(t, c.manifests, c.nodes)
			plan := plans[slices.IndexFunc(plans, func(plan outcome.Plan) bool { return plan.Goal == c.goal })]
			assumesOnlyIfNodesGo := (plan.Assumes != "") == (c.gone > 0)
			if len(plan.Drain) != c.gone || !strings.Contains(plan.WhyNoMore, c.holds) || !assumesOnlyIfNodesGo {
				t.Errorf("got %+v", plan)
			}
		})
	}
}
