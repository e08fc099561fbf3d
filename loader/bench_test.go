package loader_test

import (
	"fmt"
	"testing"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader"
)

func BenchmarkPlainFiles(b *testing.B) {
	dir := repository(b, "")
	for i := range 2000 {
		write(b, dir, fmt.Sprintf("team-%d/web-%d.yaml", i%50, i), expand(fmt.Sprintf("@deployment web-%d 3", i)))
	}
	for b.Loop() {
		if result := load(b, dir, loader.Options{}); result.Objects != 2000 {
			b.Fatalf("loaded %d objects", result.Objects)
		}
	}
}

func BenchmarkChartWithOneValueTraced(b *testing.B) {
	dir := repository(b, tracedChart)
	for b.Loop() {
		web := deployment(b, load(b, dir, loader.Options{}))
		if location, _ := web.Origin.Locate(source.Dotted("spec.replicas")); location.Path != "values.yaml" {
			b.Fatalf("traced to %s", location.Path)
		}
	}
}
