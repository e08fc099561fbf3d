//go:build linux

package bench_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/schedlint/schedlint/internal/testing/bench"
)

var chartsFlag = flag.String("charts", "", "a folder of charts to use instead of generated ones")

type cost struct {
	time      time.Duration
	mebibytes int64
}

// run runs a program once. Exit statuses 1 and 2 are results, not failures.
func run(b *testing.B, folder string, command ...string) cost {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = folder
	start := time.Now()
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && (!errors.As(err, &exit) || exit.ExitCode() > 2 || exit.ExitCode() < 0) {
		b.Fatalf("%v: %v", command[:2], err)
	}
	return cost{time.Since(start), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10}
}

func median(runs int, once func() cost) cost {
	costs := make([]cost, runs)
	for i := range costs {
		costs[i] = once()
	}
	slices.SortFunc(costs, func(a, b cost) int { return int(a.time - b.time) })
	return costs[runs/2]
}

func row(work string, measured, most cost, target string) {
	verdict := "met"
	if measured.time > most.time || most.mebibytes > 0 && measured.mebibytes > most.mebibytes {
		verdict = "missed"
	}
	if target == "" {
		verdict = ""
	} else {
		target += fmt.Sprintf(" = %.3g s", most.time.Seconds())
	}
	if most.mebibytes > 0 {
		target += fmt.Sprintf(", %d MiB", most.mebibytes)
	}
	fmt.Printf(
		"| %s | %.3g s | %d MiB | %s | %s |\n",
		work,
		measured.time.Seconds(),
		measured.mebibytes,
		target,
		verdict,
	)
}

// BenchmarkTable prints the table of docs/performance.md. It runs whole
// programs, with schedlint, kube-score and helm from PATH; scripts/bench sets
// that up.
func BenchmarkTable(b *testing.B) {
	for _, program := range []string{"schedlint", "kube-score"} {
		if _, err := exec.LookPath(program); err != nil {
			b.Skipf("%s is not on PATH; run scripts/bench", program)
		}
	}
	folder := func(size bench.Size) string {
		path := b.TempDir()
		if err := size.Write(path); err != nil {
			b.Fatal(err)
		}
		return path
	}
	measure := measurer(b)
	first := folder(typical)
	many := folder(tenfold)
	large := folder(largest)
	files, _ := filepath.Glob(filepath.Join(first, "apps", "*"))
	fmt.Print("\n| work | time | memory | target | |\n|---|---|---|---|---|\n")
	k := measure(3, first, append([]string{"kube-score", "score"}, files...)...)
	row("kube-score on 10,000 objects in 2,000 files (K)", k, cost{}, "")
	lint := measure(7, first, "schedlint", "apps")
	row("`lint` of those", lint, cost{k.time / 10, 150}, "K / 10")
	row(
		"`lint` of ten times as many",
		measure(5, many, "schedlint", "apps"),
		cost{12 * lint.time, 12 * lint.mebibytes},
		"12 times that",
	)
	row(
		"`lint --nodes` of the first, on 200 nodes",
		measure(5, first, "schedlint", "--nodes", "nodes.yaml", "apps"),
		cost{time: k.time / 3},
		"K / 3",
	)
	row(
		"`simulate` of 150,000 pods on 5,000 nodes",
		measure(3, large, "schedlint", "simulate", "--nodes", "nodes.yaml", "apps"),
		cost{k.time, 1024},
		"K",
	)
	row(
		"`lint --nodes` of those",
		measure(1, large, "schedlint", "--nodes", "nodes.yaml", "apps"),
		cost{10 * k.time, 2048},
		"10 K",
	)
	small := folder(bench.Size{Nodes: 6, Apps: 1, Replicas: 3})
	version := measure(51, small, "schedlint", "version")
	row("`schedlint version` (V)", version, cost{}, "")
	row(
		"one small file, with an inventory",
		measure(51, small, "schedlint", "--nodes", "nodes.yaml", "apps"),
		cost{time: version.time * 13 / 10},
		"1.3 V",
	)
	gitOps := b.TempDir()
	if err := bench.WriteGitOps(gitOps, 100, 20); err != nil {
		b.Fatal(err)
	}
	plain := measure(3, gitOps, "schedlint")
	row(
		"`lint` of 100 charts that Argo CD deploys to 20 environments (G)",
		plain,
		cost{15 * time.Second, 1024},
		"a limit",
	)
	changeOneFile(b, gitOps, "charts/app-1/values-e1.yaml", "replicas: ", "replicas: 1")
	row(
		"the same with `--base`, and one file changed",
		measure(3, gitOps, "schedlint", "--base", "main"),
		cost{time: plain.time * 3 / 2},
		"1.5 G",
	)
	chartRows(b)
	busyRows(b)
}

// changeOneFile commits a folder as the branch main, and then edits a file.
func changeOneFile(b *testing.B, folder, file, old, changed string) {
	for _, command := range []string{"init -b main", "add -A", "-c user.name=test -c user.email=test@example.com commit -m Base"} {
		run(b, folder, append([]string{"git"}, strings.Fields(command)...)...)
	}
	edit(b, filepath.Join(folder, file), old, changed)
}

func edit(b *testing.B, path, old, changed string) {
	data, err := os.ReadFile(path)
	if err != nil || !bytes.Contains(data, []byte(old)) {
		b.Fatalf("%s lacks %q: %v", path, old, err)
	}
	if err := os.WriteFile(path, bytes.Replace(data, []byte(old), []byte(changed), 1), 0o600); err != nil {
		b.Fatal(err)
	}
}

func measurer(b *testing.B) func(runs int, folder string, command ...string) cost {
	return func(runs int, folder string, command ...string) cost {
		// A child starts out with this process's peak memory, so that is reset.
		debug.FreeOSMemory()
		if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
			b.Log(err)
		}
		return median(runs, func() cost { return run(b, folder, command...) })
	}
}

// busyRows prints the table for a cluster that is as full as production.
func busyRows(b *testing.B) {
	measure := measurer(b)
	folders := map[int]string{}
	for _, nodes := range []int{100, 300, 1000} {
		folders[nodes] = b.TempDir()
		if err := errors.Join(
			bench.NewBusy(nodes, 1).Write(folders[nodes]),
			bench.WriteCharts(filepath.Join(folders[nodes], "charts"), 200),
		); err != nil {
			b.Fatal(err)
		}
	}
	files, _ := filepath.Glob(filepath.Join(folders[1000], "apps", "*"))
	k := measure(3, folders[1000], append([]string{"kube-score", "score"}, files...)...)
	fmt.Print("\n| work on 1,000 full nodes | time | memory | target | |\n|---|---|---|---|---|\n")
	row(fmt.Sprintf("kube-score on the %d files (K)", len(files)), k, cost{}, "")
	for _, work := range []struct {
		command   string
		times     float64
		mebibytes int64
	}{
		{"lint --nodes nodes.yaml apps", 1, 1024},
		{"simulate --nodes nodes.yaml --scenario fail-zone=z0 apps", 0.25, 0},
		{"lint --nodes dump.yaml charts/app-1", 1, 0},
		{"lint --nodes nodes.yaml -o html=map.html apps", 1.5, 0},
		{"lint --nodes nodes.yaml --diff apps", 3, 0},
		{"capacity --nodes nodes.yaml apps", 3, 0},
		{"capacity --shrink --nodes nodes.yaml apps", 3, 0},
		{"diagnose dump.yaml", 2, 0},
	} {
		command := append([]string{"schedlint"}, strings.Fields(work.command)...)
		small := measure(1, folders[100], command...)
		large := measure(1, folders[1000], command...)
		row(
			fmt.Sprintf("`%s`: %.0f times that of 100 nodes", work.command, large.time.Seconds()/small.time.Seconds()),
			large,
			cost{time.Duration(work.times * float64(k.time)), work.mebibytes},
			fmt.Sprint(work.times, " K"),
		)
	}
	plain := measure(1, folders[1000], "schedlint", "--nodes", "nodes.yaml", "apps")
	changeOneFile(b, folders[1000], filepath.Join("apps", filepath.Base(files[len(files)/2])), "image: ", "image: new")
	row(
		"`lint --nodes nodes.yaml --base main apps`, with one file changed",
		measure(1, folders[1000], "schedlint", "--nodes", "nodes.yaml", "--base", "main", "apps"),
		cost{time: plain.time * 5 / 2},
		"2.5 plain runs",
	)
	charts := []string{"schedlint", "--nodes", "dump.yaml", "charts"}
	row("200 small charts on the dump of 300 nodes", measure(3, folders[300], charts...), cost{time: k.time}, "1 K")
	row(
		"the same with their notes shown",
		measure(1, folders[300], append(charts, "--min-severity", "note")...),
		cost{},
		"",
	)
	templates, _ := filepath.Glob(filepath.Join(folders[300], "charts", "*", "templates", "app.yaml"))
	for _, path := range templates {
		edit(b, path, "      containers:", "      priorityClassName: standard\n      containers:")
	}
	row(
		"the same in a middle tier, which no outage preempts",
		measure(1, folders[300], charts...),
		cost{time: k.time},
		"1 K",
	)
	if page, err := os.Stat(filepath.Join(folders[1000], "map.html")); err == nil {
		fmt.Printf("\nThe page has %.1f MB.\n", float64(page.Size())/1e6)
	}
}

func chartRows(b *testing.B) {
	if _, err := exec.LookPath("helm"); err != nil {
		fmt.Println("\nCharts are not measured: helm is not on PATH.")
		return
	}
	folder := *chartsFlag
	if folder == "" {
		folder = b.TempDir()
		if err := bench.WriteCharts(folder, 40); err != nil {
			b.Fatal(err)
		}
	}
	charts, _ := filepath.Glob(filepath.Join(folder, "*", "Chart.yaml"))
	helm := median(3, func() (total cost) {
		for _, chart := range charts {
			one := run(b, folder, "helm", "template", filepath.Dir(chart))
			total = cost{total.time + one.time, max(total.mebibytes, one.mebibytes)}
		}
		return total
	})
	row(fmt.Sprintf("`helm template` on each of %d charts (H)", len(charts)), helm, cost{}, "")
	row(
		"`lint` of those charts",
		median(5, func() cost { return run(b, folder, "schedlint", ".") }),
		cost{time: helm.time / 2},
		"H / 2",
	)
}
