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
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
	"github.com/schedlint/schedlint/internal/testing/bench"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

func TestMain(m *testing.M) {
	fixture.Seed()
	os.Exit(m.Run())
}

// describe gives all that a report could say of a simulation.
func describe(s *scenario.Simulation) []string {
	var lines []string
	for _, state := range s.States {
		var nodes []string
		for node, count := range state.Placement() {
			nodes = append(nodes, fmt.Sprint(node.Name, "=", count))
		}
		slices.Sort(nodes)
		lines = append(lines, fmt.Sprintf("%s %s %+v %s", state.Ref, nodes, s.Health(state), s.SchedulerMessage(state)))
	}
	return lines
}

// describeAfter plays an event as a what-if.
func describeAfter(s *scenario.Simulation, event scenario.Event) (lines []string) {
	s.WhatIf(func() {
		s.Play(event)
		lines = describe(s)
	})
	return lines
}

// eachEvent visits the end of each event that lint plays.
func eachEvent(s *scenario.Simulation, visit func(scenario.Event)) {
	for _, definition := range scenario.Definitions {
		for _, event := range s.Events(definition.Kind) {
			s.WhatIf(func() {
				s.Play(event)
				visit(event)
			})
		}
	}
}

func describeEachEvent(s *scenario.Simulation) map[scenario.Event][]string {
	results := map[scenario.Event][]string{}
	eachEvent(s, func(event scenario.Event) { results[event] = describe(s) })
	return results
}

// holdShortcutsEqual compares what observe sees with and without the scheduler's shortcuts.
func holdShortcutsEqual[Result any](t fixture.T, c *cluster.Cluster, observe func(*scenario.Simulation) Result) {
	t.Helper()
	plain := observe(scenario.Apply(c, scheduler.Options{Exhaustive: true}))
	quick := observe(scenario.Apply(c, scheduler.Options{}))
	if diff := cmp.Diff(plain, quick); diff != "" {
		t.Fatalf("plain (-) and with shortcuts (+):\n%.4000s", diff)
	}
}

func TestShortcutsEqualThePlainComputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		holdShortcutsEqual(t, fixture.Cluster(t, random.Manifests(), random.Nodes), describeEachEvent)
	})
}

func TestShortcutsHoldOnAFullCluster(t *testing.T) {
	podsOnNodes := func(s *scenario.Simulation) (lines []string) {
		victims := 0
		eachEvent(s, func(event scenario.Event) {
			line := event.String()
			for _, node := range s.Scheduler.Nodes() {
				for _, pod := range node.Pods {
					line += " " + strconv.Itoa(pod.ID)
					victims += len(s.PodOf(pod).Owner.Victims)
				}
				line += ";"
			}
			lines = append(lines, line)
		})
		if victims == 0 {
			t.Error("the cluster is not full enough for any preemption")
		}
		return lines
	}
	for seed := range uint64(3) {
		busy := bench.NewBusy(18, seed)
		app := bench.Size{Replicas: 3}.App(int(seed))
		holdShortcutsEqual(t, fixture.Cluster(t, busy.Manifests(), busy.Inventory), podsOnNodes)
		holdShortcutsEqual(t, fixture.Cluster(t, app, busy.Dump), podsOnNodes)
	}
}

// The search through packed scores starts only at dozens of like nodes.
func TestShortcutsHoldOnManyNodes(t *testing.T) {
	size := bench.Size{Nodes: 110, Apps: 40, Replicas: 9}
	firstOfEachKind := func(s *scenario.Simulation) (lines []string) {
		for _, definition := range scenario.Definitions {
			if events := s.Events(definition.Kind); len(events) > 0 {
				lines = append(lines, describeAfter(s, events[0])...)
			}
		}
		return lines
	}
	holdShortcutsEqual(t, fixture.Cluster(t, size.Manifests(), size.Inventory()), firstOfEachKind)
}

func TestAWhatIfEqualsAFreshRunAndLeavesNoTrace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		holdWhatIfsEqual(t, fixture.Cluster(t, random.Manifests(), random.Nodes))
	})
}

func holdWhatIfsEqual(t fixture.T, c *cluster.Cluster) {
	s := scenario.Apply(c, scheduler.Options{})
	applied := describe(s)
	eachEvent(s, func(event scenario.Event) {
		fresh := scenario.Apply(c, scheduler.Options{})
		fresh.Play(event)
		if diff := cmp.Diff(describe(fresh), describe(s)); diff != "" {
			t.Fatalf("%s afresh (-) and as a what-if (+):\n%s", event, diff)
		}
	})
	if diff := cmp.Diff(applied, describe(s)); diff != "" {
		t.Fatalf("before (-) and after (+) the what-ifs:\n%s", diff)
	}
}

func TestTheOrderOfDocumentsChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Clusters().Draw(t, "cluster")
		shuffled := strings.Join(rapid.Permutation(random.Documents).Draw(t, "order"), "\n---\n")
		resultsOf := func(manifests string) map[scenario.Event][]string {
			return describeEachEvent(scenario.Apply(fixture.Cluster(t, manifests, random.Nodes), scheduler.Options{}))
		}
		if diff := cmp.Diff(resultsOf(random.Manifests()), resultsOf(shuffled)); diff != "" {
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
	var used resources.List
	for i, pod := range node.Pods {
		used.Add(&pod.Requests, 1)
		if s.PodOf(pod).Existing != nil || pod.Spec.NodeName != "" {
			continue
		}
		exceedsCPU := pod.Requests.CPU > 0 && used.CPU > node.Allocatable.CPU
		exceedsMemory := pod.Requests.Memory > 0 && used.Memory > node.Allocatable.Memory
		sharesPort := func(other *scheduler.Pod) bool {
			port, _ := pod.Clash(other.Pod)
			return port != nil
		}
		switch {
		case exceedsCPU || exceedsMemory || used.Pods > node.Allocatable.Pods:
			return "the node is overfull"
		case !labels.SelectorFromSet(pod.Spec.NodeSelector).Matches(labels.Set(node.Labels)):
			return "a node selector is broken"
		case pod.Untolerated(node.Spec.Taints) != nil && !pod.Skips("TaintToleration"):
			return "a taint is not tolerated"
		case slices.ContainsFunc(node.Pods[:i], sharesPort):
			return "a host port is held twice"
		case breaksAntiAffinity(s, pod):
			return "an anti-affinity term is broken"
		}
	}
	return ""
}

func breaksAntiAffinity(s *scenario.Simulation, pod *scheduler.Pod) bool {
	if pod.Skips("InterPodAffinity") {
		return false
	}
	for _, term := range pod.Terms {
		if !term.Anti || !term.Required {
			continue
		}
		isAvoided := func(other *scheduler.Pod) bool {
			return other != pod && other.Spec.NodeName == "" && s.Cluster.Selects(&term.Scope, other.Pod)
		}
		for _, node := range s.Scheduler.Nodes() {
			sharesDomain := node.Labels[term.Key()] == pod.Node.Labels[term.Key()]
			if sharesDomain && slices.ContainsFunc(node.Pods, isAvoided) {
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
			leavesPodsTerminating := event.Kind == scenario.FailNode || event.Kind == scenario.FailZone
			for _, state := range s.States {
				health := s.Health(state)
				if onNodes[state] != health.Running {
					t.Fatalf("after %s, %s has %d pods on nodes, and %+v", event, state.Ref, onNodes[state], health)
				}
				overQuota, _ := s.OverQuota(state)
				mayWaitToCreate := overQuota != nil || state.Ordered || health.Stalled
				mayDiffer := mayWaitToCreate || leavesPodsTerminating
				if pods := health.Running + health.Pending; !mayDiffer && pods != health.Desired {
					t.Fatalf("after %s, %s has %d pods, not %d", event, state.Ref, pods, health.Desired)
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
		applied := describe(s)
		s.WhatIf(func() {
			for range 3 {
				events := slices.Concat(
					s.Events(scenario.Drain),
					s.Events(scenario.FailNode),
					s.Events(scenario.RemoveNode),
					s.Events(scenario.Rollout),
				)
				event := rapid.SampledFrom(events).Draw(t, "event")
				kept := s.Try(func() bool {
					s.Play(event)
					return rapid.Bool().Draw(t, "kept")
				})
				if kept {
					fresh.Play(event)
				}
				if diff := cmp.Diff(describe(fresh), describe(s)); diff != "" {
					t.Fatalf("%s afresh (-) and nested (+):\n%s", event, diff)
				}
			}
		})
		if diff := cmp.Diff(applied, describe(s)); diff != "" {
			t.Fatalf("before (-) and after (+):\n%s", diff)
		}
	})
}

func TestTheOrderOfADumpChangesNoVictim(t *testing.T) {
	const (
		container = "containers: [{name: c, image: c, resources: {requests: {cpu: 1}}}]"
		pod       = "{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {%s, " + container + "}}"
		node      = "{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {cpu: 4, memory: 8Gi}}}"
	)
	urgent := fmt.Sprintf(pod, "urgent", "priorityClassName: system-cluster-critical")
	documents := []string{node}
	for _, name := range []string{"a", "b", "c", "d"} {
		documents = append(documents, fmt.Sprintf(pod, name, "nodeName: n1"))
	}
	rapid.Check(t, func(t *rapid.T) {
		dump := strings.Join(rapid.Permutation(documents).Draw(t, "order"), "\n---\n")
		s := scenario.Apply(fixture.Cluster(t, urgent, dump), scheduler.Options{})
		if victims := s.Disrupted(); len(victims) != 1 || victims[0].Name() != "d" {
			t.Fatalf("the victims are %v", victims)
		}
	})
}

func FuzzEventNames(f *testing.F) {
	f.Add("drain=general-1,general-2")
	f.Add("fail-zone=a --then remove-pool=general")
	f.Add("upgrade-pool=general --then drain=general-1-new")
	f.Add("fail-node=,")
	f.Add("=")
	f.Add("rollout --then hpa-max")
	busy := bench.NewBusy(6, 1)
	c := fixture.Cluster(f, busy.Manifests(), busy.Inventory)
	f.Fuzz(func(t *testing.T, chain string) {
		s := scenario.Apply(c, scheduler.Options{})
		name, err := s.PlayNamed(strings.Split(chain, scenario.Then)...)
		if err != nil {
			return
		}
		again := scenario.Apply(c, scheduler.Options{})
		_, err = again.PlayNamed(strings.Split(name, scenario.Then)...)
		if err != nil || !slices.Equal(describe(s), describe(again)) {
			t.Errorf("%q is named %q, which plays otherwise: %v", chain, name, err)
		}
	})
}

func TestAStatefulSetThatLosesAPodAndGrowsIsTakenBack(t *testing.T) {
	nodes := fixture.Pools("name: n, count: 6, zones: [a, b], allocatable: {cpu: 4, memory: 8Gi}")
	c := fixture.Cluster(t, fixture.Workload("StatefulSet", "db", "1", "replicas: 2,", ""), nodes)
	s := scenario.Apply(c, scheduler.Options{})
	rollout := scenario.Event{Kind: scenario.Rollout}
	want := describeAfter(s, rollout)
	s.WhatIf(func() {
		s.Play(scenario.Event{Kind: scenario.RemoveNode, Target: "n-1"})
		s.Scale(s.States[0], 9)
	})
	if diff := cmp.Diff(want, describeAfter(s, rollout)); diff != "" {
		t.Error(diff)
	}
}

func TestEarlierWhatIfsDoNotDecideTiesAmongAddedNodes(t *testing.T) {
	manifests := fixture.Workload("Deployment", "api", "100m, memory: 1500Mi", "replicas: 5,", "")
	manifests += fixture.Workload("Deployment", "db", "100m, memory: 128Mi", "replicas: 3,", "")
	nodes := fixture.Pools("name: n, count: 3, maxCount: 5, zones: [a, b, c], allocatable: {cpu: 2, memory: 2Gi}")
	nodes += fixture.ExistingPods("old", "500m", "", "n-1")
	holdWhatIfsEqual(t, fixture.Cluster(t, manifests, nodes))
}
