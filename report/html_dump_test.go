package report_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/testing/bench"
)

// onDump puts manifests on the dump of a full cluster.
func onDump(t *testing.T, manifests ...string) run.Input {
	in := inputOf(t, 0, manifests...)
	if err := bench.NewBusy(12, 1).Write("busy"); err != nil {
		t.Fatal(err)
	}
	in.Nodes = []string{filepath.Join("busy", "dump.yaml")}
	return in
}

func testDumpAsText(t *testing.T, b *browser) {
	in := onDump(t, deploymentOf("web", "100m", 3), deploymentOf("huge", "90", 1))
	for _, scenario := range []string{"apply", "drain=general-1", "upgrade-pool=general", "fail-zone=z0"} {
		b.wantPageAsText(t, in, scenario)
	}
	for _, tile := range []string{"Pending", "down", "moved"} {
		if pattern := `[1-9]\d* ` + tile + ` \(\d+ from the inventory\)`; !regexp.MustCompile(
			pattern,
		).MatchString(
			b.text(t, "#totals"),
		) {
			t.Errorf("the outage has no pod of the dump %s: %s", tile, b.text(t, "#totals"))
		}
	}
	if tiers := b.text(t, "#tiers"); strings.Contains(tiers, "unused") {
		t.Errorf("the dump's pods use every class: %s", tiers)
	}
	b.press(t, strings.Split("/service-10", "")...)
	wantText(t, b.text(t, "#selection"), "/service-10", "It runs in the inventory")
}

func testUnitsOnDump(t *testing.T, b *browser) {
	const pod = `{apiVersion: v1, kind: Pod, metadata: {name: db-0, namespace: default, labels: {app: db},
		ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: u, controller: true}]},
		spec: {nodeName: general-1, containers: [{name: c, image: c}]}}`
	in := inputOf(t, 3)
	nodes := must(os.ReadFile("nodes.txt"))
	writeFile(
		t,
		"nodes.txt",
		strings.Join([]string{string(nodes), strings.ReplaceAll(pod, "\t", " "), budgetOf("db")}, "\n---\n"),
	)
	for _, name := range []string{"a", "b", "c"} {
		writeFile(t, filepath.Join("apps", name, "kustomization.yaml"), "resources: [app.yaml]")
		writeFile(t, filepath.Join("apps", name, "app.yaml"), deploymentOf(name, "100m", 2))
	}
	b.openLint(t, in, "")
	const harm = "The pods of the inventory are harmed by drain, fail-node, fail-zone, upgrade-pool."
	b.want(t, all("#existing-harm, .units .muted:has(a)")+".map(e => e.textContent)", harm)
	if told := strings.Count(b.text(t, "main"), "an upgrade of pool general stops"); told != 1 {
		t.Errorf("the blocked upgrade is told %d times", told)
	}
}
