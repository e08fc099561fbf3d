package report_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/report"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		writeFile(t, path, got)
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s (-want +got; -update accepts it):\n%s", name, diff)
	}
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

// render writes any of the three results.
func render[Result report.Lint | report.Simulation | report.Capacity](
	t testing.TB,
	result Result,
	options report.Options,
) string {
	t.Helper()
	var out strings.Builder
	var err error
	switch result := any(result).(type) {
	case report.Lint:
		err = report.WriteLint(&out, result, options)
	case report.Simulation:
		err = report.WriteSimulation(&out, result, options)
	case report.Capacity:
		err = report.WriteCapacity(&out, result, options)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func as(format report.Format) report.Options { return report.Options{Format: format} }

func lintOf(findings ...report.Finding) report.Lint { return report.Lint{Findings: findings} }

func simulationOf(clusters ...outcome.Cluster) report.Simulation {
	return report.Simulation{Clusters: clusters}
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, got)
		}
	}
}

func deployment(name string) finding.Object {
	return finding.Object{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: name}
}

// at underlines a whole line but for its indentation.
func at(path string, line int, excerpt string) report.Location {
	column := len(excerpt) - len(strings.TrimLeft(excerpt, " -")) + 1
	return report.Location{Path: path, Line: line, Column: column, EndColumn: len(excerpt) + 1, Excerpt: excerpt}
}

const tooFewNodes = "0/4 nodes are available: 1 node(s) had untolerated taint(s), " +
	"3 node(s) didn't match pod anti-affinity rules."

func shopLint() report.Lint {
	return report.Lint{
		Findings: []report.Finding{
			{
				Rule:      "anti-affinity-exceeds-domains",
				Severity:  report.Error,
				Scenario:  "apply",
				Unit:      "deploy",
				Object:    deployment("web"),
				Field:     "spec.replicas",
				Message:   "2 of 5 pods of Deployment shop/web will stay Pending",
				Remedy:    "run at most 3 replicas",
				Scheduler: tooFewNodes,
				Location:  at("deploy/web.yaml", 7, "  replicas: 5"),
				Label:     "5 replicas",
				Related: []finding.Related{
					{
						Message:  "at most one on each node",
						Location: at("deploy/web.yaml", 19, "        - topologyKey: kubernetes.io/hostname"),
					},
				},
			},
			{
				Rule:     "budget-blocks-drain",
				Severity: report.Warning,
				Scenario: "drain",
				Targets:  []string{"general-2", "general-3"},
				Unit:     "deploy",
				Units:    []string{"deploy", "overlays/prod"},
				Object:   finding.Object{Group: "policy", Kind: "PodDisruptionBudget", Namespace: "shop", Name: "cart"},
				Message:  "PodDisruptionBudget shop/cart never allows an eviction",
				Remedy:   "use maxUnavailable: 1",
				Location: at("policy/cart.yaml", 106, "  minAvailable: 2"),
				Label:    "2 must stay",
				Related: []finding.Related{
					{
						Message:  "2 replicas",
						Object:   deployment("cart"),
						Location: at("deploy/cart.yaml", 8, "  replicas: 2"),
					},
					{Object: finding.Object{Kind: "Pod", Namespace: "shop", Name: "debug"}},
				},
				Fix: &finding.Fix{
					Title:       "allow one eviction",
					Tradeoff:    "one pod may be down",
					NewWarnings: []string{"one pod serves during a drain"},
					Diff: "--- a/policy/cart.yaml\n+++ b/policy/cart.yaml\n" +
						"@@ -106 +106 @@\n-  minAvailable: 2\n+  maxUnavailable: 1\n",
					Replacements: []finding.Replacement{
						{Path: "policy/cart.yaml", Line: 106, EndLine: 107, Text: "  maxUnavailable: 1\n"},
					},
				},
			},
			{
				Rule:     "priority-tiers-collide",
				Severity: report.Note,
				Unit:     "chart",
				Object:   finding.Object{Group: "scheduling.k8s.io", Kind: "PriorityClass", Name: "batch"},
				Message:  "PriorityClass batch has the value of PriorityClass jobs",
				Remedy:   "merge them",
				Label:    "the same value",
				Location: report.Location{
					Path:     "chart/templates/classes.yaml",
					Line:     1,
					Column:   1,
					Rendered: "kind: PriorityClass\nvalue: 100\n",
				},
			},
		},
		Skipped: []finding.Skipped{
			{Path: "flux/a.yaml", Reason: "the chart is remote"}, {Path: "flux/b.yaml", Reason: "the chart is remote"},
			{Path: "deploy/ml.yaml", Object: deployment("ml"), Reason: "another scheduler places it"},
			{Reason: "volumes of a class that is not defined"},
		},
		Remarks: []string{"autoscaling would add 1 node to pool general"},
		Rules: []finding.Rule{
			{
				ID:          "budget-blocks-drain",
				Summary:     "A budget allows no eviction",
				Severities:  []finding.Severity{report.Warning},
				Explanation: "A drain waits\non the budget.\n\nSet `maxUnavailable`.",
				Example:     finding.Example{Failing: "minAvailable: 2\n", Corrected: "maxUnavailable: 1\n"},
			},
		},
		Summary: report.Summary{
			Units:     3,
			Objects:   12,
			Workloads: 4,
			Scenarios: 17,
			Hidden:    2,
			Ignored:   1,
			Baselined: 3,
		},
		Clusters: []outcome.Cluster{shopCluster()},
	}
}

func node(name, zone string, milliCPU, gibibytes int64) outcome.Node {
	pool, _, _ := strings.Cut(name, "-")
	return outcome.Node{
		Name: name, Zone: zone, Pool: pool, State: outcome.Ready, Pods: outcome.Usage{Requested: 3, Allocatable: 58},
		MilliCPU:    outcome.Usage{Requested: milliCPU, Allocatable: 4000},
		MemoryBytes: outcome.Usage{Requested: gibibytes << 30, Allocatable: 16 << 30},
	}
}

func in(state outcome.NodeState, n outcome.Node) outcome.Node {
	n.State = state
	return n
}

// workload runs a pod on each of the nodes, and has the rest Pending.
func workload(name string, desired int, nodes ...string) outcome.Workload {
	w := outcome.Workload{
		Object: deployment(name), Unit: "deploy", Desired: desired, Running: len(nodes), Pending: desired - len(nodes),
		Nodes: map[string]int{}, MilliCPU: 500, MemoryBytes: 1 << 30,
	}
	for _, n := range nodes {
		w.Nodes[n]++
	}
	if w.Pending > 0 {
		w.Message = tooFewNodes
	}
	return w
}

func shopCluster() outcome.Cluster {
	gpu := node("gpu-1", "a", 0, 0)
	gpu.Taints = []string{"nvidia.com/gpu=true:NoSchedule"}
	busy := node("general-1", "a", 3900, 9)
	busy.ExistingPods = 2
	logs := workload("logs", 2, "general-1", "general-1")
	logs.Existing = true
	moved := workload("export", 2, "general-2", "general-3")
	moved.Gains = map[string]int{"general-1": -2, "general-2": 1, "general-3": 1}
	victim := workload("export", 2, "general-1")
	victim.Preempted = 1
	victim.PreemptedBy = []finding.Object{deployment("web")}
	stuck := workload("cart", 2, "general-2", "general-3")
	stuck.Undrained = true
	stuck.Blocked = "PodDisruptionBudget shop/cart allows no eviction"
	return outcome.Cluster{
		Unit: "deploy", Scenario: "apply",
		Nodes: []outcome.Node{busy, node("general-2", "b", 1500, 4), node("general-3", "c", 1250, 2), gpu},
		Workloads: []outcome.Workload{
			workload("cart", 2, "general-2", "general-3"), workload("export", 2, "general-1", "general-1"),
			workload("web", 5, "general-1", "general-2", "general-3"),
		},
		ExistingWorkloads: []outcome.Workload{logs},
		Tiers: []outcome.Tier{
			{PriorityClass: "critical", Value: 1000000, Preempts: true, Workloads: []finding.Object{deployment("web")}},
			{PriorityClass: "patient", Value: 1000, Workloads: []finding.Object{deployment("cart")}},
			{Preempts: true, Workloads: []finding.Object{deployment("export")}},
		},
		WhatIfs: []outcome.WhatIf{
			{Scenario: "rollout"},
			{Scenario: "hpa-max", Workloads: []outcome.Workload{victim}},
			{Scenario: "drain=general-1", Nodes: []outcome.Node{in(outcome.Cordoned, node("general-1", "a", 0, 0))},
				Workloads: []outcome.Workload{moved}},
			{Scenario: "drain=general-2", Nodes: []outcome.Node{in(outcome.Cordoned, node("general-2", "b", 500, 1))},
				Workloads: []outcome.Workload{stuck}},
			{
				Scenario: "fail-zone=c",
				Nodes:    []outcome.Node{in(outcome.Unreachable, node("general-3", "c", 0, 0))},
				Workloads: []outcome.Workload{
					workload("cart", 2, "general-2", "general-2"),
					workload("web", 5, "general-1", "general-2"),
				},
			},
		},
	}
}

// largeCluster has a workload of 30 pods for each node, and drains the first node.
func largeCluster(size int) outcome.Cluster {
	cluster := outcome.Cluster{Unit: "fleet", Scenario: "apply"}
	for i := range size {
		pool := []string{"general", "general", "general", "spot"}[i%4]
		name := fmt.Sprintf("%s-%d", pool, i)
		zone := []string{"a", "b", "c"}[i%3]
		cluster.Nodes = append(cluster.Nodes, node(name, zone, int64(i*37%4000), int64(i%11)))
	}
	for i := range size {
		var hosts []string
		for j := range 30 {
			hosts = append(hosts, cluster.Nodes[(i+j*7)%size].Name)
		}
		cluster.Workloads = append(cluster.Workloads, workload(fmt.Sprint("app-", i), 30, hosts...))
	}
	cluster.WhatIfs = []outcome.WhatIf{
		{Scenario: "drain=general-0", Nodes: []outcome.Node{in(outcome.Cordoned, cluster.Nodes[0])}},
	}
	return cluster
}

// troubledSimulation shows everything that can happen to a node or a workload.
func troubledSimulation() report.Simulation {
	cluster := shopCluster()
	cluster.Scenario = "drain=general-2"
	cluster.WhatIfs = nil
	cluster.Nodes[1].State = outcome.Cordoned
	added := node("general-4", "a", 10, 0)
	added.Added = true
	cluster.Nodes = append(cluster.Nodes, in(outcome.Unreachable, node("edge-1", "", 0, 0)), added)
	cluster.Added = []outcome.NodeCount{{Pool: "general", Zone: "a", Count: 1}}
	cluster.Workloads[0].Undrained = true
	cluster.Workloads[0].Blocked = "PodDisruptionBudget shop/cart allows no eviction"
	cluster.Workloads[2].Stalled = true
	cluster.Workloads[2].Blocked = "the surge pod fits nowhere"
	cluster.Workloads = append(
		cluster.Workloads,
		outcome.Workload{Object: deployment("search"), Desired: 3, Refused: "exceeded quota: compute"},
		outcome.Workload{Object: deployment("ml"), Desired: 1, NotSimulated: "another scheduler places it"},
		outcome.Workload{Object: deployment("db"), Desired: 1, Down: 1, WhyDown: "its pod stays Terminating"},
		outcome.Workload{
			Object:      finding.Object{Kind: "Pod", Namespace: "ops", Name: "backup"},
			Existing:    true,
			Desired:     1,
			Running:     1,
			Preempted:   1,
			PreemptedBy: []finding.Object{deployment("web")},
		},
	)
	cluster.ExistingWorkloads = append(cluster.ExistingWorkloads, cluster.Workloads[len(cluster.Workloads)-1])
	cluster.Why = []outcome.Why{{Workload: deployment("cart"), Pod: "the last pod placed", Nodes: []outcome.NodeVerdict{
		{
			Node:  "general-1",
			Total: 320,
			Scores: []outcome.Score{
				{Plugin: "TaintToleration", Score: 100, Weight: 3},
				{Plugin: "NodeResourcesFit", Score: 20, Weight: 1},
			},
		},
		{
			Node:   "general-3",
			Total:  375,
			Chosen: true,
			Scores: []outcome.Score{
				{Plugin: "TaintToleration", Score: 100, Weight: 3},
				{Plugin: "NodeResourcesFit", Score: 75, Weight: 1},
			},
		},
		{Node: "gpu-1", Filter: "TaintToleration", Reasons: []string{"node(s) had untolerated taint(s)"}},
	}}}
	return report.Simulation{
		Scenario: cluster.Scenario,
		Clusters: []outcome.Cluster{cluster},
		Problems: []report.Finding{
			{
				Rule:     finding.LoadError,
				Severity: report.Error,
				Message:  "the YAML does not parse",
				Location: at("bad.yaml", 3, "a: b: c"),
			},
		},
		Skipped: []finding.Skipped{{Path: "flux/a.yaml", Reason: "the chart is remote"}},
	}
}

func shopCapacity() report.Capacity {
	pinned := outcome.Obstacle{Workload: deployment("db"), Scenario: "fail-zone=a", Reason: "its volume is in zone a"}
	two := []outcome.NodeCount{{Pool: "general", Zone: "a", Count: 1}, {Pool: "general", Zone: "b", Count: 1}}
	return report.Capacity{Units: []outcome.Capacity{{
		Unit: "deploy",
		Workloads: []outcome.Headroom{
			{
				Object:      deployment("cart"),
				Unit:        "deploy",
				Replicas:    2,
				Nodes:       3,
				MaxReplicas: 12,
				Limit:       "cpu",
				Message:     "0/4 nodes are available: 4 Insufficient cpu.",
			},
			{Object: deployment("idle"), Unit: "deploy", Replicas: 1, Nodes: 3, MaxReplicas: 1000, AtLeast: true},
			{
				Object:      deployment("web"),
				Unit:        "deploy",
				Replicas:    5,
				Nodes:       3,
				MaxReplicas: 3,
				Limit:       "pod anti-affinity",
				Message:     tooFewNodes,
			},
		},
		Plans: []outcome.Plan{
			{Goal: "apply", Reachable: true, Add: two, OneFewer: "Deployment shop/web has 1 pod Pending"},
			{Goal: "hpa-max", Reachable: true},
			{Goal: "zone-loss", Add: two[:1], Obstacles: []outcome.Obstacle{pinned}},
			{Goal: "all", Add: two, Obstacles: []outcome.Obstacle{pinned}},
		},
	}}}
}
