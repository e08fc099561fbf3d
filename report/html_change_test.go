package report_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/testing/fixture"
)

// withBase gives the input a base that has other manifests.
func withBase(t *testing.T, in run.Input, manifests ...string) run.Input {
	in.Base = t.TempDir()
	writeFile(t, filepath.Join(in.Base, "apps", "all.yaml"), strings.Join(manifests, "\n---\n"))
	return in
}

func restarted(manifest string) string { return strings.Replace(manifest, "image: ", "image: new", 1) }

func apart(name string, replicas int) string {
	spec := fmt.Sprintf("replicas: %d,", replicas)
	return fixture.Workload("Deployment", name, "1", spec, fixture.Apart(name, "kubernetes.io/hostname"))
}

func testChange(t *testing.T, b *browser) {
	in := withBase(t, inputOf(t, 3, deploymentOf("web", "3", 4)), deploymentOf("web", "3", 2))
	b.openLint(t, in, "")
	wantText(t, b.text(t, "#change"), "web")
	wantText(t, b.text(t, "#events"), "After the change", "1 Pending")
	wantText(t, b.text(t, "#map .arrived"), "web+1")
	b.click(t, "#kinds [value=base]")
	wantText(t, b.text(t, "#totals"), "2 pods running")
}

func testChangeAsText(t *testing.T, b *browser) {
	api := deploymentOf("api", "100m", 2)
	// This one has a Pending pod on both sides.
	stuck := apart("stuck", 4)
	in := inputOf(t, 3, stuck, restarted(api), deploymentOf("web", "200m", 3), deploymentOf("new", "100m", 1))
	in = withBase(t, in, stuck, api, deploymentOf("web", "100m", 2), deploymentOf("old", "100m", 1))
	b.wantPageAsText(t, in, "change")
	wantText(t, b.text(t, "#to-change"), "1 added, 1 removed, 1 resized, 2 restarted")
	wantText(t, b.text(t, "#map .gone"), "old−1")
	b.want(t, all("#kinds label:has(:checked) .dot")+".length", "0")
	for _, then := range []string{"rollout", "hpa-max", "drain=general-1", "fail-zone=b", "upgrade-pool=general"} {
		b.wantPageAsText(t, in, "change", then)
		wantText(t, b.text(t, "#events h3"), "After the change and "+then)
	}
}

func testChangedPools(t *testing.T, b *browser) {
	const class = "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: %d}"
	pool := func(count int, machineType string) string {
		return fixture.Pools(fmt.Sprintf("name: general, count: %d, machineType: %s", count, machineType))
	}
	in := withBase(t, inputOf(t, 0, apart("web", 3), fmt.Sprintf(class, 20)), apart("web", 3), fmt.Sprintf(class, 10))
	writeFile(t, "nodes.txt", pool(2, "m5.large"))
	writeFile(t, filepath.Join(in.Base, "nodes.txt"), pool(3, "m5.xlarge"))
	b.wantPageAsText(t, in, "change")
	wantText(t, b.text(t, "#change"), "1 pool changed", "m5.xlarge → m5.large")
	wantText(
		t,
		b.text(t, "#map header"),
		"general-1general · m5.largepool changes",
		"general-3general · m5.xlargeremoved",
	)
	wantText(t, b.text(t, ".tier"), "20high", "2,000,001,000system-node-critical")
	b.click(t, "#kinds [value=base]")
	wantText(t, b.text(t, "#totals"), "3 nodes up", "3 pods running", "0 Pending")
	wantText(t, b.text(t, "#map header"), "general-1general · m5.xlarge")
	wantText(t, b.text(t, ".tier"), "10high")
}

func testScenariosAfterChange(t *testing.T, b *browser) {
	const pinned = "nodeSelector: {kubernetes.io/hostname: general-29},"
	db := fixture.Workload("Deployment", "db", "1", "replicas: 1,", pinned)
	huge := deploymentOf("huge", "9", 1)
	in := inputOf(t, 30, db, huge, deploymentOf("web", "3", 20))
	b.openLint(t, withBase(t, in, db, deploymentOf("web", "3", 2)), "")
	// Neither what the change moves nor what it breaks is put down to a later scenario.
	b.click(t, "#kinds [value=hpa-max]")
	b.want(t, all("#kinds label:has(:checked) .dot, #map .arrived, #map .left")+".length", "0")
	wantText(t, b.text(t, "#events"), "This makes nothing worse")
	b.click(t, "#kinds [value=drain]")
	wantText(t, b.text(t, "#events"), "drain=general-29", "db 1 Pending")
	b.want(t, all("#map .node:has(.left) .name")+".map(e => e.textContent)", "general-29")
}

func testManyChanges(t *testing.T, b *browser) {
	in := withBase(t, inputOf(t, 3))
	overlay := func(top, name, manifest string) {
		writeFile(t, filepath.Join(top, "apps", name, "kustomization.yaml"), "resources: [app.yaml]")
		writeFile(t, filepath.Join(top, "apps", name, "app.yaml"), manifest)
	}
	for i := range 12 {
		name := fmt.Sprint("app-", i)
		overlay(in.Base, name, deploymentOf(name, "100m", 1))
		overlay(".", name, restarted(deploymentOf(name, "100m", 1)))
	}
	overlay(in.Base, "was", deploymentOf("was", "100m", 1))
	overlay(".", "will", deploymentOf("will", "100m", 1))
	b.openLint(t, in, "")
	b.want(t, all(".changes li")+".length", "14")
	wantText(t, b.text(t, ".changes h3"), "apps/was: 1 removed | apps/will: 1 added | apps/app-0: 1 restarted")
	wantText(t, b.text(t, ".units .changed"), "1 removed | 1 added | 1 restarted")
	b.click(t, ".changes a")
	wantText(t, b.text(t, "#map .gone"), "was−1")
}
