package report_test

// These pages come from manifests, since their faults can lie anywhere between there and the browser.

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/sim/placement"
	"github.com/schedlint/schedlint/internal/testing/fixture"
	"github.com/schedlint/schedlint/internal/triage"
	"github.com/schedlint/schedlint/loader"
	"github.com/schedlint/schedlint/report"
)

const harmfulKinds = "[...document.querySelectorAll('#kinds label:has(.dot.error)')].map(e => e.textContent)"

// inputOf puts manifests on one pool in three zones.
func inputOf(t *testing.T, nodes int, manifests ...string) run.Input {
	t.Chdir(t.TempDir())
	pool := fmt.Sprintf("name: general, count: %d, zones: [a, b, c], allocatable: {cpu: 4, memory: 16Gi}", nodes)
	writeFile(t, "nodes.txt", fixture.Pools(pool))
	writeFile(t, filepath.Join("apps", "all.yaml"), strings.Join(manifests, "\n---\n"))
	return run.Input{
		Config: &config.Config{},
		Nodes:  []string{"nodes.txt"},
		Load:   loader.Options{Paths: []string{"apps"}},
	}
}

func deploymentOf(name, cpu string, replicas int) string {
	return fixture.Workload("Deployment", name, cpu, fmt.Sprintf("replicas: %d,", replicas), "")
}

// quorumOf is a Deployment that needs a majority of its pods.
func quorumOf(replicas int) string {
	const annotated = "annotations: {schedlint/quorum: majority}, name: raft"
	return strings.Replace(deploymentOf("raft", "1", replicas), "name: raft", annotated, 1)
}

// budgetOf keeps one pod of an app.
func budgetOf(name string) string {
	const format = "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: %s}, " +
		"spec: {minAvailable: 1, selector: {matchLabels: {app: %[1]s}}}}"
	return fmt.Sprintf(format, name)
}

func (b *browser) openLint(t *testing.T, in run.Input, fragment string) report.Lint {
	settings := triage.Settings{MinSeverity: report.Warning, FailOn: report.Error}
	result := must(run.Lint(run.LintOptions{Input: in, Settings: settings, Placements: true})).Report
	b.open(t, render(t, result, as(report.HTML)), fragment)
	return result
}

func testSimulateDrawsAsLint(t *testing.T, b *browser) {
	web := fixture.Workload("Deployment", "web", "1", "replicas: 3,", fixture.Apart("web", "kubernetes.io/hostname"))
	in := inputOf(t, 3, web, deploymentOf("api", "500m", 4))
	picture := all("#kinds, #target, #totals, #waiting, #map, #events") + ".map(e => e.innerHTML)"
	b.openLint(t, in, "#scenario=drain%3Dgeneral-2")
	wantText(t, b.text(t, "#map .cordoned .left"), "web−1")
	want := b.eval(t, picture)
	simulation, _, err := run.Simulate(in, placement.Options{Scenario: "drain=general-2", WhatIfs: true})
	if err != nil {
		t.Fatal(err)
	}
	b.open(t, render(t, simulation, as(report.HTML)), "")
	b.want(t, picture, want)
}

func testHarm(t *testing.T, b *browser) {
	db := fixture.Workload("StatefulSet", "db", "1", "replicas: 1,", "")
	agent := fixture.Workload("DaemonSet", "agent", "100m", "", "tolerations: [{operator: Exists}],")
	b.openLint(t, inputOf(t, 3, db, agent), "")
	b.want(t, harmfulKinds, "fail-node,fail-zone")
	b.click(t, "#kinds [value=fail-node]")
	wantText(t, b.text(t, "#events"), "Downdb 0 of 1 running", "until that Node is deleted")
	wantText(t, b.text(t, "#totals .error"), "1 down")
	b.click(t, "#kinds [value=upgrade-pool]")
	wantText(t, b.text(t, "#totals"), "1 moved")
	wantText(t, b.text(t, "#events"), "One pod per nodeagent")

	// A lost pod is replaced, but by then the majority is gone. A drain is no outage, and keeps it.
	b.openLint(t, inputOf(t, 3, quorumOf(2)), "")
	b.want(t, harmfulKinds, "fail-node,remove-node,fail-zone,remove-zone")
	b.click(t, "#kinds [value=remove-node]")
	wantText(t, b.text(t, "#events h4"), "Quorum lost | Moved")
}

func testEveryFindingOpensItsScenario(t *testing.T, b *browser) {
	var manifests []string
	for i := range 30 {
		name := fmt.Sprint("app-", i)
		manifests = append(manifests, deploymentOf(name, "3", 1), budgetOf(name))
	}
	result := b.openLint(t, inputOf(t, 201, manifests...), "")
	b.want(t, all(".finding[data-rule=budget-blocks-drain] button")+".length", "30")
	for i, f := range result.Findings {
		if f.Rule == "budget-blocks-drain" {
			b.click(t, fmt.Sprintf("#finding-%d button", i))
			wantText(t, b.text(t, "#events h3"), "After drain=general-")
			wantText(t, b.text(t, "#selection"), "/"+f.Object.Name+"Close", "Undrained")
		}
	}
	wantText(t, b.text(t, "#unmapped"), "30 of 201 are drawn")
	b.click(t, "#map .cell[title^='general-200:']")
	wantText(t, b.text(t, "#selection"), "simulate --scenario drain=general-200")
}

func testUpgradeAndOperator(t *testing.T, b *browser) {
	const postgres = "{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: pg}, " +
		"spec: {instances: 1, storage: {size: 1Gi}}}"
	b.openLint(t, inputOf(t, 3, postgres), "")
	wantText(t, b.text(t, "#map .chip"), "pg")
	b.click(t, "#kinds [value=upgrade-pool]")
	wantText(t, b.text(t, "#events"), "After upgrade-pool=general", "Undrainedpg")
	wantText(t, b.text(t, "#map .badge"), "cordoned", "added")
}

func testDevicesAndGangs(t *testing.T, b *browser) {
	const (
		pool = "name: gpu, count: 2, labels: {node.kubernetes.io/instance-type: g5.xlarge}, " +
			"allocatable: {cpu: 4, memory: 16Gi, nvidia.com/gpu: 1}, devices: [{driver: net.example.com, count: 2}]"
		job = `{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, metadata: {name: train}, spec: {minAvailable: 3,
			tasks: [{name: worker, replicas: 3, template: {spec: {restartPolicy: Never,
			containers: [{name: c, image: c, resources: {limits: {nvidia.com/gpu: 1}}}]}}}]}}`
	)
	in := inputOf(t, 0, strings.ReplaceAll(job, "\t", " "))
	writeFile(t, "nodes.txt", fixture.Pools(pool))
	b.openLint(t, in, "")
	wantText(t, b.text(t, "#map .node"), "gpu · g5.xlarge", "nvidia.com/gpu0 / 1", "Devices0 / 2")
	wantText(t, b.text(t, "#events"), "3 Pending, 0 of 3 running", "starts only if 3 of its gang's 3 pods fit")
	b.click(t, "#waiting .chip")
	wantText(t, b.text(t, "#selection"), "1 nvidia.com/gpu")
}

// wantPageAsText opens the page of a simulation, and compares it with the text.
func (b *browser) wantPageAsText(t *testing.T, in run.Input, chain ...string) {
	t.Helper()
	simulation, _, err := run.Simulate(in, placement.Options{Scenario: chain[0], Then: chain[1:], WhatIfs: true})
	if err != nil {
		t.Fatal(err)
	}
	oneLine := func(words string) string { return strings.Join(strings.Fields(words), " ") }
	text := oneLine(render(t, simulation, report.Options{Width: 1000}))
	b.open(t, render(t, simulation, as(report.HTML)), "")
	b.eval(t, all("#events .folded")+".forEach(e => e.click())")

	const (
		tiles = "#totals .card:not(:first-child)"
		notes = "#events :is(h4.error, h4.warning, h4.note) + ul li"
	)
	shown := b.eval(t, "["+strings.Join([]string{
		"..." + all(".verdict, .changes :is(h3, tr, p)") + ".map(e => e.textContent)",
		"..." + all(tiles) + ".map(e => e.textContent).filter(t => t[0] !== '0')",
		"..." + all(notes) + ".map(e => [...e.childNodes].slice(1).map(n => n.textContent).join(' '))",
	}, ",")+"].join('\\n')")
	for line := range strings.Lines(shown) {
		if line = oneLine(line); !strings.Contains(text, line) {
			t.Errorf("after %s, the page says %q, and the text does not:\n%s", chain, line, text)
		}
	}
	// The other way round, each figure of the closing line has its tile.
	for figure := range strings.SplitSeq(strings.Replace(b.text(t, "p.verdict"), "none", "0", 1), ", ") {
		wantText(t, oneLine(b.text(t, tiles)), figure)
	}
}
