package scenario_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

const hostKey, zoneKey = "kubernetes.io/hostname", "topology.kubernetes.io/zone"

func sixNodes(fields string) string {
	return fixture.Pools("name: n, count: 6, zones: [a, b], " + fields + " allocatable: {cpu: 4, memory: 8Gi}")
}

func TestOnlyAnUpgradeWithNoCatchIsSureToBeSmooth(t *testing.T) {
	web := fixture.Workload("Deployment", "web", "100m", "", "")
	old := func(pod string) string { return sixNodes("") + fixture.Residents("old", "1", pod, "n-1", "n-2") }
	for name, c := range map[string]struct {
		unit, nodes string
		want        bool
	}{
		"plain pods":                    {web, old(""), true},
		"pods that keep apart":          {web, old(fixture.Apart("old", zoneKey)), true},
		"an even spread":                {web, old(fixture.Spread("old", zoneKey, 1)), true},
		"a spread that may turn uneven": {web, old(fixture.Spread("old", zoneKey, 2)), false},
		"a spread over nodes":           {web, old(fixture.Spread("old", hostKey, 1)), false},
		"a spread that others disobey":  {web, sixNodes("") + fixture.Residents("old", "1", fixture.Spread("free", zoneKey, 1), "n-1") + fixture.Residents("free", "1", "", "n-1", "n-2"), false},
		"a pod that names its node":     {web, sixNodes("") + fixture.Residents("old", "1", "nodeSelector: {"+hostKey+": n-1},", "n-1"), false},
		"a pod that shuns a node":       {web, old("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: NotIn, values: [n-1-new]}]}]}}},"), false},
		"pods that need each other":     {web, old(strings.Replace(fixture.Apart("old", "kubernetes.io/os"), "Anti", "", 1)), false},
		"a counted pod with no owner":   {web, strings.ReplaceAll(old(fixture.Spread("old", zoneKey, 1)), "kind: ReplicaSet", "kind: Node"), false},
		"two nodes at once":             {web, sixNodes("upgrade: {maxSurge: 2},"), false},
		"a DaemonSet of the unit":       {fixture.Workload("DaemonSet", "agent", "100m", "", ""), old(""), false},
	} {
		s := scenario.Apply(fixture.Cluster(t, c.unit, c.nodes), scenario.Options{})
		if got := s.UpgradesSmoothly(scenario.Event{Kind: scenario.UpgradePool, Target: "n"}); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAPodIsSureToFitOnlyIfTheOthersCannotCloseEveryNode(t *testing.T) {
	const port = "initContainers: [{name: i, image: i, restartPolicy: Always, ports: [{containerPort: 80, hostPort: 80}]}],"
	for name, c := range map[string]struct {
		pod    string
		others cluster.Resources
		want   bool
	}{
		"many small pods":               {"", cluster.Resources{CPU: 4000, Pods: 40}, true},
		"enough to fill every node":     {"", cluster.Resources{CPU: 15000, Pods: 40}, false},
		"a few large pods":              {"", cluster.Resources{CPU: 40000, Pods: 4}, true},
		"a few, of which any may repel": {fixture.Apart("other", hostKey), cluster.Resources{Pods: 4}, true},
		"many, of which any may repel":  {fixture.Apart("other", hostKey), cluster.Resources{Pods: 5}, false},
		"many, that may take its port":  {port, cluster.Resources{Pods: 5}, false},
		"two, that may close each zone": {fixture.Apart("other", zoneKey), cluster.Resources{Pods: 2}, false},
		"one, in a zone of three nodes": {fixture.Spread("old", zoneKey, 1), cluster.Resources{CPU: 4000, Pods: 1}, true},
		"two, in a zone of three nodes": {fixture.Spread("old", zoneKey, 1), cluster.Resources{CPU: 8000, Pods: 2}, false},
	} {
		s := scenario.Apply(
			fixture.Cluster(t, "", sixNodes("")+fixture.Residents("old", "1", c.pod, "n-1")),
			scenario.Options{},
		)
		if got := s.Scheduler.IsSureToFit(s.Scheduler.Node("n-1").Pods[0], &c.others); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAnUpgradeThatIsSureToBeSmoothIs(t *testing.T) {
	proved := 0
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Dumps().Draw(t, "cluster")
		s := scenario.Apply(fixture.Cluster(t, random.Manifests(), random.Nodes), scenario.Options{})
		for _, event := range s.Events(scenario.UpgradePool) {
			if !s.UpgradesSmoothly(event) {
				continue
			}
			proved++
			s.WhatIf(func() {
				s.ForbidPreemption()
				added := len(s.Added())
				s.Play(event)
				if waiting := slices.Collect(
					s.Scheduler.Waiting(),
				); len(waiting) > 0 || s.Stuck() != nil || len(s.Added()) > added ||
					slices.ContainsFunc(s.Touched(), s.Short) {
					t.Fatalf(
						"%s: %d pods wait, %d nodes are added, and it stops at %v",
						event,
						len(waiting),
						len(s.Added())-added,
						s.Stuck(),
					)
				}
			})
		}
	})
	if proved == 0 {
		t.Error("no upgrade was proved")
	}
}

func TestAPodThatIsSureToFitDoesWhereverTheOthersGo(t *testing.T) {
	proved := 0
	rapid.Check(t, func(t *rapid.T) {
		random := fixture.Dumps().Draw(t, "cluster")
		s := scenario.Apply(fixture.Cluster(t, random.Manifests(), random.Nodes), scenario.Options{})
		nodes := s.Scheduler.Nodes()[:len(s.Cluster.Nodes)]
		for _, node := range nodes {
			pods := slices.DeleteFunc(s.PodsOn(node), func(pod *scenario.Pod) bool { return pod.Pin != nil })
			var others cluster.Resources
			for i, pod := range pods {
				if s.Scheduler.IsSureToFit(&pod.Pod, &others) {
					proved++
					s.WhatIf(func() {
						s.Scheduler.SetState(
							node,
							rapid.SampledFrom(
								[]scheduler.State{scheduler.Cordoned, scheduler.Unreachable, scheduler.Absent},
							).Draw(
								t,
								"state",
							),
						)
						obstruct(s.Scheduler, pod, pods[:i])
						if s.Scheduler.Choose(&pod.Pod) == nil {
							t.Fatalf("a pod of %s from %s: %s", pod.Run.Ref, node.Name, s.Scheduler.Message(&pod.Pod))
						}
						for waiting := s.Scheduler.Next(); waiting != nil; waiting = s.Scheduler.Next() {
							s.Scheduler.Park(waiting)
						}
					})
				}
				others.Add(&pod.Requests, 1)
			}
		}
	})
	if proved == 0 {
		t.Error("no pod was sure to fit")
	}
}

// obstruct takes a pod off its node, and moves each of the others to where it would go.
func obstruct(s *scheduler.Scheduler, pod *scenario.Pod, others []*scenario.Pod) {
	s.Delete(&pod.Pod)
	for _, other := range others {
		s.Delete(&other.Pod)
		if s.Choose(&pod.Pod) != nil {
			s.Bind(&other.Pod, s.Choose(&pod.Pod))
		}
	}
}
