package bench_test

import (
	"path/filepath"
	"testing"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/internal/sim/scheduler"
	"github.com/schedlint/schedlint/internal/testing/bench"
	"github.com/schedlint/schedlint/internal/testing/fixture"
	"github.com/schedlint/schedlint/loader"
	"github.com/schedlint/schedlint/rules"
)

var (
	typical = bench.Size{Nodes: 200, Apps: 2000, Replicas: 3}
	tenfold = bench.Size{Nodes: 200, Apps: 20000, Replicas: 3}
	largest = bench.Size{Nodes: 5000, Apps: 5000, Replicas: 30}
)

func TestEveryGeneratedPodFits(t *testing.T) {
	size := bench.Size{Nodes: 12, Apps: 20, Replicas: 6}
	s := scenario.Apply(fixture.Cluster(t, size.Manifests(), size.Inventory()), scheduler.Options{})
	running := 0
	for _, run := range s.States {
		running += run.Running()
	}
	if running != size.Apps*size.Replicas {
		t.Errorf("%d pods run, not %d", running, size.Apps*size.Replicas)
	}
}

func BenchmarkLoad(b *testing.B) {
	folder := b.TempDir()
	if err := typical.Write(folder); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if loaded, err := loader.Load(
			loader.Options{Paths: []string{filepath.Join(folder, "apps")}},
		); err != nil ||
			loaded.Objects != 5*typical.Apps {
			b.Fatalf("%d objects: %v", loaded.Objects, err)
		}
	}
}

func benchmarkCheck(b *testing.B, size bench.Size, nodes string) {
	unit := fixture.Unit(b, size.Manifests())
	options := rules.Options{
		Inventory: fixture.Inventory(b, nodes),
	}
	for b.Loop() {
		if _, err := rules.Find(unit, options); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkCheckWithoutInventory(b *testing.B) { benchmarkCheck(b, typical, "") }
func BenchmarkCheckTypical(b *testing.B)          { benchmarkCheck(b, typical, typical.Inventory()) }
func BenchmarkCheckLargest(b *testing.B)          { benchmarkCheck(b, largest, largest.Inventory()) }

func BenchmarkApplyLargest(b *testing.B) {
	c := fixture.Cluster(b, largest.Manifests(), largest.Inventory())
	for b.Loop() {
		scenario.Apply(c, scheduler.Options{})
	}
}

func BenchmarkCheckTenfold(b *testing.B) { benchmarkCheck(b, tenfold, "") }

// BenchmarkSmallUnitOnADump is what each of many charts costs once they and the dump are read.
func BenchmarkSmallUnitOnADump(b *testing.B) {
	options := rules.Options{
		Inventory: fixture.Inventory(b, bench.NewBusy(300, 1).Dump),
	}
	var units []*manifest.Unit
	for i := range 20 {
		units = append(units, fixture.Unit(b, bench.Size{Replicas: 3}.App(i)))
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if _, err := rules.Find(units[i%len(units)], options); err != nil {
			b.Fatal(err)
		}
	}
}
