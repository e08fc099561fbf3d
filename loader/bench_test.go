package loader_test

import (
	"fmt"
	"testing"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader"
)

func BenchmarkPlainFiles(b *testing.B) {
	enter(b, "")
	for i := range 2000 {
		write(b, fmt.Sprintf("team-%d/web-%d.yaml", i%50, i), expand(fmt.Sprintf("@deployment web-%d 3", i)))
	}
	for b.Loop() {
		if result := load(b, loader.Options{}); result.Objects != 2000 {
			b.Fatalf("loaded %d objects", result.Objects)
		}
	}
}

func BenchmarkChartWithOneValueTraced(b *testing.B) {
	enter(b, tracedChart)
	for b.Loop() {
		if location, _ := deployment(
			b,
			load(b, loader.Options{}),
		).Origin.Locate(
			source.Dotted("spec.replicas"),
		); location.Path != "values.yaml" {
			b.Fatalf("traced to %s", location.Path)
		}
	}
}
