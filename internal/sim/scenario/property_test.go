package scenario_test

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
	"github.com/schedlint/schedlint/internal/testing/bench"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

func TestMain(m *testing.M) {
	fixture.Seed()
	os.Exit(m.Run())
}

// state describes all that a report could say of a simulation.
func state(s *scenario.Simulation) []string {
	var lines []string
	for _, run := range s.States {
		var nodes []string
		for node, count := range run.Placement() {
			nodes = append(nodes, fmt.Sprint(node.Name, "=", count))
		}
		slices.Sort(nodes)
		lines = append(
			lines,
			fmt.Sprint(
				run.Ref,
				nodes,
				s.Pending(run),
				len(run.Preempted),
				s.Stalled(run),
				run.Undrained != nil,
				s.Message(run),
			),
		)
	}
	return lines
}

func eachEvent(s *scenario.Simulation, visit func(scenario.Event)) {
	for _, definition := range scenario.Definitions {
		kind := definition.Kind
		for _, event := range s.Events(kind) {
			s.WhatIf(func() {
				s.Play(event)
				visit(event)
			})
		}
	}
}

func TestShortcutsEqualThePlainComputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		c := fixture.Cluster(t, random.Manifests(), random.Nodes)
		results := map[bool]map[scenario.Event][]string{}
		for _, exhaustive := range []bool{false, true} {
			s := scenario.Apply(c, scheduler.Options{Exhaustive: exhaustive})
			results[exhaustive] = map[scenario.Event][]string{}
			eachEvent(s, func(event scenario.Event) { results[exhaustive][event] = state(s) })
		}
		if diff := cmp.Diff(results[true], results[false]); diff != "" {
			t.Fatalf("plain (-) and with shortcuts (+):\n%s", diff)
		}
	})
}

func TestShortcutsHoldOnAFullCluster(t *testing.T) {
	for seed := range uint64(3) {
		busy := bench.NewBusy(18, seed)
		for _, c := range []*cluster.Cluster{
			fixture.Cluster(t, busy.Manifests(), busy.Inventory), fixture.Cluster(t, bench.Size{Replicas: 3}.App(int(seed)), busy.Dump),
		} {
			var results [2][]string
			preempted := 0
			for i, exhaustive := range []bool{true, false} {
				s := scenario.Apply(c, scheduler.Options{Exhaustive: exhaustive})
				eachEvent(s, func(event scenario.Event) {
					line := event.String()
					for _, node := range s.Scheduler.Nodes() {
						for _, pod := range node.Pods {
							line += " " + strconv.Itoa(pod.ID)
							preempted += len(s.PodOf(pod).Owner.Victims)
						}
						line += ";"
					}
					results[i] = append(results[i], line)
				})
			}
			if diff := cmp.Diff(results[0], results[1]); diff != "" || preempted == 0 {
				t.Errorf(
					"seed %d, with %d preemptions: plain (-) and with shortcuts (+):\n%.2000s",
					seed,
					preempted,
					diff,
				)
			}
		}
	}
}

// The search through packed scores starts only at dozens of like nodes.
func TestShortcutsHoldOnManyNodes(t *testing.T) {
	size := bench.Size{Nodes: 110, Apps: 40, Replicas: 9}
	c := fixture.Cluster(t, size.Manifests(), size.Inventory())
	var results [2][]string
	for i, exhaustive := range []bool{true, false} {
		s := scenario.Apply(c, scheduler.Options{Exhaustive: exhaustive})
		for _, definition := range scenario.Definitions {
			events := s.Events(definition.Kind)
			for _, event := range events[:min(1, len(events))] {
				s.WhatIf(func() {
					s.Play(event)
					results[i] = append(results[i], state(s)...)
				})
			}
		}
	}
	if diff := cmp.Diff(results[0], results[1]); diff != "" {
		t.Errorf("plain (-) and with shortcuts (+):\n%s", diff)
	}
}

func TestAWhatIfEqualsAFreshRunAndLeavesNoTrace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		holdWhatIfsEqual(t, fixture.Cluster(t, random.Manifests(), random.Nodes))
	})
}

func holdWhatIfsEqual(t fixture.T, c *cluster.Cluster) {
	s := scenario.Apply(c, scheduler.Options{})
	applied := state(s)
	eachEvent(s, func(event scenario.Event) {
		fresh := scenario.Apply(c, scheduler.Options{})
		fresh.Play(event)
		if diff := cmp.Diff(state(fresh), state(s)); diff != "" {
			t.Fatalf("%s afresh (-) and as a what-if (+):\n%s", event, diff)
		}
	})
	if diff := cmp.Diff(applied, state(s)); diff != "" {
		t.Fatalf("before (-) and after (+) the what-ifs:\n%s", diff)
	}
}

func TestTheOrderOfDocumentsChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		shuffled := strings.Join(rapid.Permutation(random.Documents).Draw(t, "order"), "\n---\n")
		var results [2][]string
		for i, manifests := range []string{random.Manifests(), shuffled} {
			s := scenario.Apply(fixture.Cluster(t, manifests, random.Nodes), scheduler.Options{})
			eachEvent(s, func(scenario.Event) { results[i] = append(results[i], state(s)...) })
		}
		if diff := cmp.Diff(results[0], results[1]); diff != "" {
			t.Fatalf("as written (-) and shuffled (+):\n%s", diff)
		}
	})
}

func TestNoPlacementBreaksAHardConstraint(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		c := fixture.Cluster(t, random.Manifests(), random.Nodes)
		s := scenario.Apply(c, scheduler.Options{Seed: rapid.Uint64Range(0, 3).Draw(t, "seed")})
		eachEvent(s, func(event scenario.Event) {
			for _, node := range s.Scheduler.Nodes() {
				if fault := faultOn(s, node); fault != "" {
					t.Fatalf("after %s, on %s: %s", event, node.Name, fault)
				}
			}
		})
	})
}

// faultOn checks a node from scratch, with none of the scheduler's counts.
func faultOn(s *scenario.Simulation, node *scheduler.Node) string {
	var used cluster.Resources
	for i, pod := range node.Pods {
		used.Add(&pod.Requests, 1)
		if s.PodOf(pod).Existing != nil || pod.Spec.NodeName != "" {
			continue
		}
		switch {
		case used.CPU > node.Allocatable.CPU && pod.Requests.CPU > 0 || used.Memory > node.Allocatable.Memory && pod.Requests.Memory > 0 || used.Pods > node.Allocatable.Pods:
			return "the node is overfull"
		case !labels.SelectorFromSet(pod.Spec.NodeSelector).Matches(labels.Set(node.Labels)):
			return "a node selector is broken"
		case pod.Untolerated(node.Spec.Taints) != nil && !pod.Skips("TaintToleration"):
			return "a taint is not tolerated"
		case slices.ContainsFunc(node.Pods[:i], func(other *scheduler.Pod) bool { own, _ := pod.Clash(other.Pod); return own != nil }):
			return "a host port is held twice"
		case meetsAvoided(s, pod):
			return "an anti-affinity term is broken"
		}
	}
	return ""
}

func meetsAvoided(s *scenario.Simulation, pod *scheduler.Pod) bool {
	for _, term := range pod.Terms {
		for _, node := range s.Scheduler.Nodes() {
			avoided := func(other *scheduler.Pod) bool {
				return other != pod && other.Spec.NodeName == "" && s.Cluster.Selects(&term.Scope, other.Pod)
			}
			if term.Anti && term.Required && !pod.Skips("InterPodAffinity") &&
				node.Labels[term.Key()] == pod.Node.Labels[term.Key()] &&
				slices.ContainsFunc(node.Pods, avoided) {
				return true
			}
		}
	}
	return false
}

func TestPodsAreConserved(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		s := scenario.Apply(fixture.Cluster(t, random.Manifests(), random.Nodes), scheduler.Options{})
		eachEvent(s, func(event scenario.Event) {
			onNodes := map[*scenario.WorkloadState]int{}
			for _, node := range s.Scheduler.Nodes() {
				for _, pod := range node.Pods {
					if node.Live() {
						onNodes[s.PodOf(pod).Owner]++
					}
				}
			}
			for _, run := range s.States {
				if onNodes[run] != run.Running() {
					t.Fatalf(
						"after %s, %s has %d pods on nodes but counts %d",
						event,
						run.Ref,
						onNodes[run],
						run.Running(),
					)
				}
				overQuota, _ := s.OverQuota(run)
				mayLack := overQuota != nil || run.Ordered || s.Stalled(run) || event.Kind == scenario.FailNode ||
					event.Kind == scenario.FailZone
				if pods := run.Running() + s.Pending(run); !mayLack && pods != s.Desired(run) {
					t.Fatalf("after %s, %s has %d pods, not %d", event, run.Ref, pods, s.Desired(run))
				}
			}
		})
	})
}

func TestNestedWhatIfsEqualAFreshRun(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		c := fixture.Cluster(t, random.Manifests(), random.Nodes)
		s := scenario.Apply(c, scheduler.Options{})
		fresh := scenario.Apply(c, scheduler.Options{Exhaustive: true})
		applied := state(s)
		s.WhatIf(func() {
			for range 3 {
				events := slices.Concat(
					s.Events(scenario.Drain),
					s.Events(scenario.FailNode),
					s.Events(scenario.RemoveNode),
					s.Events(scenario.Rollout),
				)
				event := rapid.SampledFrom(events).Draw(t, "event")
				if s.Try(func() bool { s.Play(event); return rapid.Bool().Draw(t, "kept") }) {
					fresh.Play(event)
				}
				if diff := cmp.Diff(state(fresh), state(s)); diff != "" {
					t.Fatalf("%s afresh (-) and nested (+):\n%s", event, diff)
				}
			}
		})
		if diff := cmp.Diff(applied, state(s)); diff != "" {
			t.Fatalf("before (-) and after (+):\n%s", diff)
		}
	})
}

func TestTheOrderOfADumpChangesNoVictim(t *testing.T) {
	const urgent = "{apiVersion: v1, kind: Pod, metadata: {name: urgent}, spec: {priorityClassName: system-cluster-critical, containers: [{name: c, image: c, resources: {requests: {cpu: 1}}}]}}"
	dump := []string{"{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {cpu: 4, memory: 8Gi}}}"}
	for _, name := range []string{"a", "b", "c", "d"} {
		dump = append(
			dump,
			"{apiVersion: v1, kind: Pod, metadata: {name: "+name+"}, spec: {nodeName: n1, containers: [{name: c, resources: {requests: {cpu: 1}}}]}}",
		)
	}
	rapid.Check(t, func(t *rapid.T) {
		s := scenario.Apply(
			fixture.Cluster(t, urgent, strings.Join(rapid.Permutation(dump).Draw(t, "order"), "\n---\n")),
			scheduler.Options{},
		)
		if victims := s.Disrupted(); len(victims) != 1 || victims[0].Name() != "d" {
			t.Fatalf("the victims are %v", victims)
		}
	})
}

func FuzzEventNames(f *testing.F) {
	for _, seed := range []string{"drain=general-1,general-2", "fail-zone=a --then remove-pool=general", "upgrade-pool=general --then drain=general-1-new", "fail-node=,", "=", "rollout --then hpa-max"} {
		f.Add(seed)
	}
	busy := bench.NewBusy(6, 1)
	c := fixture.Cluster(f, busy.Manifests(), busy.Inventory)
	f.Fuzz(func(t *testing.T, chain string) {
		s := scenario.Apply(c, scheduler.Options{})
		name, err := s.PlayNamed(strings.Split(chain, scenario.Then)...)
		if err != nil {
			return
		}
		again := scenario.Apply(c, scheduler.Options{})
		if _, err := again.PlayNamed(
			strings.Split(name, scenario.Then)...); err != nil ||
			!slices.Equal(state(s), state(again)) {
			t.Errorf("%q is named %q, which plays otherwise: %v", chain, name, err)
		}
	})
}

func TestAStatefulSetThatLosesAPodAndGrowsIsTakenBack(t *testing.T) {
	c := fixture.Cluster(t, fixture.Workload("StatefulSet", "db", "1", "replicas: 2,", ""), sixNodes(""))
	s := scenario.Apply(c, scheduler.Options{})
	rollout := func() (lines []string) {
		s.WhatIf(func() { s.Play(scenario.Event{Kind: scenario.Rollout}); lines = state(s) })
		return lines
	}
	want := rollout()
	s.WhatIf(func() {
		s.Play(scenario.Event{Kind: scenario.RemoveNode, Target: "n-1"})
		s.Scale(s.States[0], 9)
	})
	if diff := cmp.Diff(want, rollout()); diff != "" {
		t.Error(diff)
	}
}

func TestEarlierWhatIfsDoNotDecideTiesAmongAddedNodes(t *testing.T) {
	manifests := fixture.Workload(
		"Deployment",
		"api",
		"100m, memory: 1500Mi",
		"replicas: 5,",
		"",
	) + fixture.Workload(
		"Deployment",
		"db",
		"100m, memory: 128Mi",
		"replicas: 3,",
		"",
	)
	nodes := fixture.Pools(
		"name: n, count: 3, maxCount: 5, zones: [a, b, c], allocatable: {cpu: 2, memory: 2Gi}",
	) + fixture.Residents(
		"old",
		"500m",
		"",
		"n-1",
	)
	holdWhatIfsEqual(t, fixture.Cluster(t, manifests, nodes))
}

func sixNodes(fields string) string {
	return fixture.Pools("name: n, count: 6, zones: [a, b], " + fields + " allocatable: {cpu: 4, memory: 8Gi}")
}
