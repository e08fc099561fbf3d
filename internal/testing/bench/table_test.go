//go:build linux

package bench_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/schedlint/schedlint/internal/testing/bench"
)

var chartsFlag = flag.String("charts", "", "a folder of charts to use instead of generated ones")

// The bounds of the rows, in the order in which those are printed.
var (
	lintBound             = bound{of: "K", times: 1.0 / 6, mebibytes: 200}
	tenfoldBound          = bound{of: "L", times: 12, timesMemory: 12}
	lintOnNodesBound      = bound{of: "K", times: 1.0 / 3}
	simulateLargestBound  = bound{of: "K", times: 1, mebibytes: 1024}
	lintLargestBound      = bound{of: "K", times: 10, mebibytes: 2048}
	smallFileBound        = bound{of: "V", times: 1.3}
	gitOpsBound           = bound{time: 15 * time.Second, mebibytes: 1024}
	gitOpsBaseBound       = bound{of: "G", times: 1.5}
	inertChangeBound      = bound{of: "G", times: 0.1}
	warmBound             = bound{of: "G", times: 0.2}
	terraformBound        = bound{of: "S", times: 1}
	tenfoldTerraformBound = bound{of: "T", times: 12}
	helmfileBound         = bound{of: "F", times: 0.5}
	devicesBound          = bound{of: "D", times: 2, mebibytes: 1024}
	chartsBound           = bound{of: "H", times: 0.5}

	busyCommands = []struct {
		arguments string
		most      bound
	}{
		{"lint --nodes nodes.yaml apps", bound{of: "K", times: 1, mebibytes: 1024}},
		{"simulate --nodes nodes.yaml --scenario fail-zone=z0 apps", bound{of: "K", times: 0.25}},
		{"lint --nodes dump.yaml charts/app-1", bound{of: "K", times: 1}},
		{"lint --nodes nodes.yaml -o html=map.html apps", bound{of: "K", times: 1.5}},
		{"lint --nodes nodes.yaml --diff apps", bound{of: "K", times: 3}},
		{"capacity --nodes nodes.yaml apps", bound{of: "K", times: 3}},
		{"capacity --shrink --nodes nodes.yaml apps", bound{of: "K", times: 3}},
		{"diagnose dump.yaml", bound{of: "K", times: 2}},
	}
	busyBaseBound       = bound{of: "plain runs", times: 2.5}
	dumpBound           = bound{of: "K", times: 2.5}
	dumpWithNotesBound  = bound{of: "K", times: 2.5}
	dumpMiddleTierBound = bound{of: "K", times: 2.5}
)

const lintOnNodes = "schedlint --nodes nodes.yaml apps"

// BenchmarkTable prints the tables of docs/performance.md, and then the bounds that were exceeded.
// It runs whole programs, with schedlint, kube-score and helm from PATH; scripts/bench sets that up.
func BenchmarkTable(b *testing.B) {
	for _, program := range []string{"schedlint", "kube-score"} {
		if _, err := exec.LookPath(program); err != nil {
			b.Skipf("%s is not on PATH; run scripts/bench", program)
		}
	}
	r := newReport(os.Stdout)
	r.startTable("work")
	manifestRows(b, r)
	startupRows(b, r)
	gitOpsRows(b, r)
	terraformRows(b, r)
	chartRows(b, r)
	helmfileRows(b, r)
	deviceRows(b, r)

	r.startTable("work on 1,000 full nodes")
	busy := busyFolder(b, 1000)
	busyRows(b, r, busy)
	dumpRows(b, r)
	if page, err := os.Stat(filepath.Join(busy, "map.html")); err == nil {
		fmt.Printf("\nThe page has %.1f MB.\n", float64(page.Size())/1e6)
	}
	r.printExceeded()
}

func manifestRows(b *testing.B, r *report) {
	typicalFolder := folderOf(b, typical)
	tenfoldFolder := folderOf(b, tenfold)
	largestFolder := folderOf(b, largest)

	took := measure(b, 3, typicalFolder, "kube-score score", glob(b, typicalFolder, "apps/*")...)
	r.reference("K", "kube-score on 10,000 objects in 2,000 files", took, bound{})
	took = measure(b, 7, typicalFolder, "schedlint apps")
	r.reference("L", "`lint` of those", took, lintBound)
	took = measure(b, 5, tenfoldFolder, "schedlint apps")
	r.row("`lint` of ten times as many", took, tenfoldBound)
	took = measure(b, 5, typicalFolder, lintOnNodes)
	r.row("`lint --nodes` of the first, on 200 nodes", took, lintOnNodesBound)
	took = measure(b, 3, largestFolder, "schedlint simulate --nodes nodes.yaml apps")
	r.row("`simulate` of 150,000 pods on 5,000 nodes", took, simulateLargestBound)
	took = measure(b, 1, largestFolder, lintOnNodes)
	r.row("`lint --nodes` of those", took, lintLargestBound)
}

func startupRows(b *testing.B, r *report) {
	folder := folderOf(b, bench.Size{Nodes: 6, Apps: 1, Replicas: 3})
	took := measure(b, 51, folder, "schedlint version")
	r.reference("V", "`schedlint version`", took, bound{})
	took = measure(b, 51, folder, lintOnNodes)
	r.row("one small file, with an inventory", took, smallFileBound)
}

func gitOpsRows(b *testing.B, r *report) {
	folder := b.TempDir()
	must(b, bench.WriteGitOps(folder, 100, 20))
	took := measure(b, 3, folder, "schedlint")
	r.reference("G", "`lint` of 100 charts that Argo CD deploys to 20 environments", took, gitOpsBound)

	commitAsMain(b, folder)
	must(b, os.WriteFile(filepath.Join(folder, "README.md"), []byte("# Apps\n"), 0o600))
	took = measure(b, 3, folder, "schedlint --base HEAD")
	r.row("the same with `--base`, and only a README changed", took, inertChangeBound)

	editValues := func() { edit(b, filepath.Join(folder, "charts/app-1/values-e1.yaml"), "\n", "\n# Edited.\n") }
	edit(b, filepath.Join(folder, "charts/app-1/values-e1.yaml"), "replicas: ", "replicas: 1")
	took = measure(b, 3, folder, "schedlint --base HEAD")
	r.row("the same with `--base`, and one values file changed", took, gitOpsBaseBound)

	cache := "--cache-dir=" + b.TempDir()
	for _, arguments := range []string{"lint", "lint --base HEAD"} {
		run(b, folder, "schedlint "+arguments, cache)
		took = median(3, func() cost {
			editValues()
			return run(b, folder, "schedlint "+arguments, cache)
		})
		r.row("`"+arguments+"` after a further edit to that file, with a warm cache", took, warmBound)
	}
}

func terraformRows(b *testing.B, r *report) {
	folder := folderOf(b, bench.Size{Nodes: 6, Apps: 200, Replicas: 3})
	took := measure(b, 7, folder, "kube-score score", glob(b, folder, "apps/*")...)
	r.reference("S", "kube-score on 1,000 objects", took, bound{})

	must(b, bench.WriteTerraform(filepath.Join(folder, "infra"), 50))
	took = measure(b, 7, folder, "schedlint inventory infra")
	r.reference("T", "`inventory` of a root module with 200 files and 50 pools", took, terraformBound)

	must(b, bench.WriteTerraform(filepath.Join(folder, "tenfold"), 500))
	took = measure(b, 5, folder, "schedlint inventory tenfold")
	r.row("the same of ten times as many", took, tenfoldTerraformBound)
}

func chartRows(b *testing.B, r *report) {
	if _, err := exec.LookPath("helm"); err != nil {
		fmt.Println("\nCharts are not measured: helm is not on PATH.")
		return
	}
	folder := *chartsFlag
	if folder == "" {
		folder = b.TempDir()
		must(b, bench.WriteCharts(folder, 40))
	}
	charts := glob(b, folder, "*/Chart.yaml")
	took := median(3, func() (total cost) {
		for _, chart := range charts {
			one := run(b, folder, "helm template", filepath.Dir(chart))
			total.time += one.time
			total.mebibytes = max(total.mebibytes, one.mebibytes)
		}
		return total
	})
	r.reference("H", fmt.Sprintf("`helm template` on each of %d charts", len(charts)), took, bound{})
	took = median(5, func() cost { return run(b, folder, "schedlint .") })
	r.row("`lint` of those charts", took, chartsBound)
}

func helmfileRows(b *testing.B, r *report) {
	if _, err := exec.LookPath("helmfile"); err != nil {
		fmt.Println("\nHelmfiles are not measured: helmfile is not on PATH.")
		return
	}
	const releases = 40
	folder := b.TempDir()
	must(b, bench.WriteHelmfile(folder, releases))
	b.Setenv("HELMFILE_UPGRADE_NOTICE_DISABLED", "true")
	took := measure(b, 3, folder, "helmfile --environment prod template --skip-deps")
	r.reference("F", fmt.Sprintf("`helmfile template` of %d releases", releases), took, bound{})
	took = measure(b, 5, folder, "schedlint --env prod")
	r.row("`lint` of that helmfile", took, helmfileBound)
}

func deviceRows(b *testing.B, r *report) {
	folder := b.TempDir()
	must(b, bench.WriteDevices(folder, 1000))
	took := measure(b, 3, folder, "kube-score score", glob(b, folder, "apps/*")...)
	r.reference("D", "kube-score on 1,800 apps that claim devices", took, bound{})
	took = measure(b, 3, folder, lintOnNodes)
	r.row("`lint --nodes` of those, on 1,000 nodes whose 8,000 devices are 90% claimed", took, devicesBound)
}

// busyRows measures the commands on a full cluster, and sets each against a cluster of 100 nodes.
func busyRows(b *testing.B, r *report, folder string) {
	smallFolder := busyFolder(b, 100)
	apps := glob(b, folder, "apps/*")
	took := measure(b, 3, folder, "kube-score score", apps...)
	r.reference("K", fmt.Sprintf("kube-score on the %d files", len(apps)), took, bound{})
	for _, command := range busyCommands {
		small := measure(b, 1, smallFolder, "schedlint "+command.arguments)
		large := measure(b, 1, folder, "schedlint "+command.arguments)
		growth := large.time.Seconds() / small.time.Seconds()
		r.row(fmt.Sprintf("`%s`: %.0f times that of 100 nodes", command.arguments, growth), large, command.most)
	}

	r.references[busyBaseBound.of] = measure(b, 1, folder, lintOnNodes)
	commitAsMain(b, folder)
	edit(b, apps[len(apps)/2], "image: ", "image: new")
	took = measure(b, 1, folder, "schedlint --nodes nodes.yaml --base main apps")
	r.row("`lint --nodes nodes.yaml --base main apps`, with one file changed", took, busyBaseBound)
}

// dumpRows measures many small units on the dump of a full cluster.
func dumpRows(b *testing.B, r *report) {
	const lintCharts = "schedlint --nodes dump.yaml charts"
	folder := busyFolder(b, 300)
	took := measure(b, 1, folder, lintCharts)
	r.row("200 small charts on the dump of 300 nodes", took, dumpBound)
	took = measure(b, 1, folder, lintCharts+" --min-severity note")
	r.row("the same with their notes shown", took, dumpWithNotesBound)

	for _, template := range glob(b, folder, "charts/*/templates/app.yaml") {
		edit(b, template, "      containers:", "      priorityClassName: standard\n      containers:")
	}
	took = measure(b, 1, folder, lintCharts)
	r.row("the same in a middle tier, which no outage preempts", took, dumpMiddleTierBound)
}

// busyFolder writes a full cluster, and 200 charts that it does not run yet.
func busyFolder(b *testing.B, nodes int) string {
	folder := b.TempDir()
	must(b, bench.NewBusy(nodes, 1).Write(folder))
	must(b, bench.WriteCharts(filepath.Join(folder, "charts"), 200))
	return folder
}

func glob(b *testing.B, folder, pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(folder, pattern))
	must(b, err)
	return paths
}

func commitAsMain(b *testing.B, folder string) {
	run(b, folder, "git init -b main")
	run(b, folder, "git add -A")
	run(b, folder, "git -c user.name=test -c user.email=test@example.com commit -m Base")
}

// edit replaces the first occurrence of a text in a file.
func edit(b *testing.B, path, old, changed string) {
	data, err := os.ReadFile(path)
	must(b, err)
	if !bytes.Contains(data, []byte(old)) {
		b.Fatalf("%s lacks %q", path, old)
	}
	must(b, os.WriteFile(path, bytes.Replace(data, []byte(old), []byte(changed), 1), 0o600))
}
