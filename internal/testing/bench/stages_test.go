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

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func folderOf(b *testing.B, size bench.Size) string {
	folder := b.TempDir()
	must(b, size.Write(folder))
	return folder
}

func TestEveryGeneratedPodFits(t *testing.T) {
	size := bench.Size{Nodes: 12, Apps: 20, Replicas: 6}
	s := scenario.Apply(fixture.Cluster(t, size.Manifests(), size.Inventory()), scheduler.Options{})
	running := 0
	for _, state := range s.States {
		running += state.Running()
	}
	if running != size.Apps*size.Replicas {
		t.Errorf("%d pods run, not %d", running, size.Apps*size.Replicas)
	}
}

func BenchmarkLoad(b *testing.B) {
	const objectsPerApp = 5
	options := loader.Options{Paths: []string{filepath.Join(folderOf(b, typical), "apps")}}
	for b.Loop() {
		loaded, err := loader.Load(options)
		must(b, err)
		if want := objectsPerApp * typical.Apps; loaded.Objects != want {
			b.Fatalf("loaded %d objects, want %d", loaded.Objects, want)
		}
	}
}

func benchmarkCheck(b *testing.B, size bench.Size, nodes string) {
	unit := fixture.Unit(b, size.Manifests())
	options := rules.Options{Inventory: fixture.Inventory(b, nodes)}
	for b.Loop() {
		if _, err := rules.Find(unit, options); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkCheckWithoutInventory(b *testing.B) { benchmarkCheck(b, typical, "") }
func BenchmarkCheckTenfold(b *testing.B)          { benchmarkCheck(b, tenfold, "") }
func BenchmarkCheckTypical(b *testing.B)          { benchmarkCheck(b, typical, typical.Inventory()) }
func BenchmarkCheckLargest(b *testing.B)          { benchmarkCheck(b, largest, largest.Inventory()) }

func BenchmarkApplyLargest(b *testing.B) {
	c := fixture.Cluster(b, largest.Manifests(), largest.Inventory())
	for b.Loop() {
		scenario.Apply(c, scheduler.Options{})
	}
}

// BenchmarkSmallUnitOnADump is what each of many charts costs once they and the dump are read.
func BenchmarkSmallUnitOnADump(b *testing.B) {
	options := rules.Options{Inventory: fixture.Inventory(b, bench.NewBusy(300, 1).Dump)}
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
