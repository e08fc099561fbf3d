package placement_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/internal/sim/placement"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

const (
	general  = "name: general, count: 3, zones: [a, b, c], allocatable: {cpu: 4, memory: 16Gi}"
	hostname = "kubernetes.io/hostname"
)

func play(t *testing.T, manifests, nodes string, options placement.Options) outcome.Cluster {
	t.Helper()
	result, _, err := placement.Run(fixture.Unit(t, manifests), fixture.Inventory(t, nodes), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func summary(result outcome.Cluster) string {
	var parts []string
	for _, w := range result.Workloads {
		text := fmt.Sprintf("%s %d+%d", w.Name, w.Running, w.Pending)
		for _, condition := range w.Health().Conditions() {
			// The numbers show these two.
			if condition != outcome.Pending && condition != outcome.Down {
				text += " " + string(condition)
			}
		}
		parts = append(parts, text)
	}
	for _, added := range result.Added {
		parts = append(parts, fmt.Sprintf("+%d %s/%s", added.Count, added.Pool, added.Zone))
	}
	return strings.Join(parts, ", ")
}

func existingPod(name, owner string) string {
	const format = "---\n{apiVersion: v1, kind: Pod, " +
		"metadata: {name: %s, namespace: default, labels: {app: old}, ownerReferences: [%s]}, " +
		"spec: {nodeName: general-1, containers: [{name: c, image: c}]}}\n"
	return fmt.Sprintf(format, name, owner)
}

func quota(name string) string {
	return "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {" + name + ": 1}}}\n"
}

// These are the behaviours that no recording of a real control plane covers.
func TestOutcomes(t *testing.T) {
	const (
		oldBudget = "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: old, namespace: default}, " +
			"spec: {minAvailable: 1, selector: {matchLabels: {app: old}}}}\n"
		owned   = "{apiVersion: apps/v1, kind: ReplicaSet, name: old-1, uid: u, controller: true}"
		sidecar = "initContainers: [{name: s, image: s, restartPolicy: Always, resources: {requests: {cpu: 2}}}],"
	)
	three := fixture.Pools(general)
	daemonSet := fixture.Workload("DaemonSet", "d", "1", "", "")
	for name, c := range map[string]struct {
		manifests, nodes, scenario string
		version                    kube.Version
		want                       string
	}{
		"a Job replaces an evicted pod": {
			manifests: fixture.Workload("Job", "j", "1", "", ""),
			nodes:     three,
			scenario:  "drain=general-1",
			want:      "j 1+0",
		},
		"unless that exhausts its backoff": {
			manifests: fixture.Workload("Job", "j", "1", "parallelism: 2, backoffLimit: 0,", ""),
			nodes:     three,
			scenario:  "drain=general-1",
			want:      "j 0+0",
		},
		"or it waits for the pod to end": {
			manifests: fixture.Workload("Job", "j", "1", "podReplacementPolicy: Failed,", ""),
			nodes:     three,
			scenario:  "fail-node=general-1",
			want:      "j 0+0",
		},
		"a pod on a dead node frees its quota": {
			manifests: fixture.Workload("Deployment", "w", "1", "", "") + quota("pods"),
			nodes:     three,
			scenario:  "fail-zone=a",
			want:      "w 1+0",
		},
		"but not one on objects": {
			manifests: fixture.Workload("Deployment", "w", "1", "", "") + quota("count/pods"),
			nodes:     three,
			scenario:  "fail-zone=a",
			want:      "w 0+0 refused",
		},
		"a named node bypasses the scheduler": {
			manifests: fixture.Workload("Deployment", "w", "9", "", "nodeName: general-2,"),
			nodes:     three,
			want:      "w 1+0",
		},
		"a rollout of two billion is stalled": {
			manifests: fixture.Workload("Deployment", "w", "1", "replicas: 2000000000,", ""),
			nodes:     three,
			scenario:  "rollout",
			want:      "w 12+2499999988 stalled",
		},
		"owned existing pods are replaced": {
			nodes:    three + existingPod("a", owned) + existingPod("b", owned) + oldBudget,
			scenario: "drain=general-1",
			want:     "",
		},
		"bare ones are not": {
			nodes:    three + existingPod("a", "") + existingPod("b", "") + oldBudget,
			scenario: "drain=general-1",
			want:     "b 1+0 undrained",
		},
		"a sidecar adds to the request": {
			manifests: fixture.Workload("Deployment", "w", "3", "", sidecar),
			nodes:     three,
			want:      "w 0+1",
		},
		"but not before 1.29": {
			manifests: fixture.Workload("Deployment", "w", "3", "", sidecar),
			nodes:     three,
			version:   28,
			want:      "w 1+0",
		},
		"a pool grows in its emptiest zone": {
			manifests: fixture.Workload("Deployment", "w", "3", "replicas: 5,", ""),
			nodes:     fixture.Pools(general + ", maxCount: 9"),
			want:      "w 5+0, +1 general/a, +1 general/b",
		},
		"but not past its maximum": {
			manifests: fixture.Workload("Deployment", "w", "3", "replicas: 5,", ""),
			nodes:     fixture.Pools(general + ", maxCount: 4"),
			want:      "w 4+1, +1 general/a",
		},
		"nor in a zone that has failed": {
			manifests: fixture.Workload("Deployment", "w", "3", "replicas: 3,", ""),
			nodes:     fixture.Pools(general + ", maxCount: 9"),
			scenario:  "fail-zone=a",
			want:      "w 3+0, +1 general/b",
		},
		"new nodes run the DaemonSets": {
			manifests: daemonSet + fixture.Workload("Deployment", "w", "2", "replicas: 4,", ""),
			nodes:     fixture.Pools(general + ", maxCount: 9"),
			want:      "d 4+0, w 4+0, +1 general/a",
		},
		"and are not added if those fill them": {
			manifests: daemonSet + fixture.Workload("Deployment", "w", "4", "", ""),
			nodes:     fixture.Pools(general + ", maxCount: 9"),
			want:      "d 3+0, w 0+1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := play(t, c.manifests, c.nodes, placement.Options{Scenario: c.scenario, Version: c.version})
			if got := summary(result); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestOlderVersionsNameTheTaint(t *testing.T) {
	nodes := fixture.Pools(general + `, taints: ["team=a:NoSchedule"]`)
	for version, want := range map[kube.Version]string{
		33: "0/3 nodes are available: 3 node(s) had untolerated taint {team: a}.",
		34: "0/3 nodes are available: 3 node(s) had untolerated taint(s).",
	} {
		result := play(t, fixture.Workload("Deployment", "w", "1", "", ""), nodes, placement.Options{Version: version})
		if got := result.Workloads[0].Message; got != want {
			t.Errorf("%s: got %q", version, got)
		}
	}
}

func TestBadScenariosListWhatIsKnown(t *testing.T) {
	for scenario, want := range map[string]string{
		"drain=n9":                 `unknown node "n9"; the nodes are general-1, general-2, general-3`,
		"drain=general-1,genral-2": "did you mean general-2?",
		"fail-zone=z":              `unknown zone "z"; the zones are a, b, c`,
		"drain":                    "as in drain=general-1",
		"rollout=web":              "takes no target",
		"explode":                  "the scenarios are apply, change, rollout",
		"change":                   "needs --base",
	} {
		inventory := fixture.Inventory(t, fixture.Pools(general))
		_, _, err := placement.Run(fixture.Unit(t, ""), inventory, placement.Options{Scenario: scenario})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", scenario, err)
		}
	}
}

func TestWhyGivesEachNodeAFilterOrItsScores(t *testing.T) {
	manifests := fixture.Workload("Deployment", "web", "1", "replicas: 2,", fixture.Apart("web", hostname))
	for version, balance := range map[kube.Version]int{34: 87, 36: 68} {
		var got []string
		result := play(t, manifests, fixture.Pools(general), placement.Options{Why: "deployment/web", Version: version})
		for _, verdict := range result.Why[0].Nodes {
			text := fmt.Sprint(verdict.Node, " ", verdict.Filter, verdict.Chosen)
			for _, score := range verdict.Scores {
				if strings.HasPrefix(score.Plugin, "NodeResources") {
					text += fmt.Sprint(" ", score.Score)
				}
			}
			got = append(got, text)
		}
		want := []string{
			"general-1 InterPodAffinityfalse",
			fmt.Sprint("general-2 true 86 ", balance),
			fmt.Sprint("general-3 false 86 ", balance),
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", version, diff)
		}
	}
}

func TestTheMapIsTheSameWhicheverScenarioIsShown(t *testing.T) {
	manifests := fixture.Workload("Deployment", "web", "1", "replicas: 3,", fixture.Apart("web", hostname))
	start := func(shown string) *outcome.Cluster {
		return play(t, manifests, fixture.Pools(general), placement.Options{Scenario: shown, WhatIfs: true}).Start
	}
	applied := start("apply")
	i := slices.IndexFunc(applied.WhatIfs, func(w outcome.WhatIf) bool { return w.Scenario == "fail-zone=a" })
	got := summary(outcome.Cluster{Workloads: applied.WhatIfs[i].Workloads})
	if got != "web 2+1" || summary(*applied) != "web 3+0" {
		t.Errorf("the map goes from %q to %q", summary(*applied), got)
	}
	if diff := cmp.Diff(applied, start("drain=general-2")); diff != "" {
		t.Error(diff)
	}
}
