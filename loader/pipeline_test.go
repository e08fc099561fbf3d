package loader_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/schedlint/schedlint/loader"
)

func TestClaimsDecideTheUnits(t *testing.T) {
	files := "-- a/class.yaml --\n" + class + "1}\n" + base + "-- c/sync.yaml --\n" + sync("sync") + "  path: ./base\n"
	prod := []loader.Environment{{Name: "prod", Sources: []loader.Source{{Path: "base"}}}}
	play(t, map[string]scenario{
		"an overlay apart from plain files": {
			files:   files,
			options: paths("a", "base"),
			want:    []string{"a: PriorityClass:high", "base: web=1 +PriorityClass:high"},
		},
		"together": {
			files:   files,
			options: loader.Options{Paths: []string{"a", "base"}, Together: true},
			want:    []string{"all: PriorityClass:high web=1"},
		},
		"what is deployed is not also bare": {
			files:   files,
			options: paths("base", "c"),
			want:    []string{"Kustomization/sync: web=1", "c: Kustomization:sync"},
		},
		"an environment claims its sources": {
			files:   files,
			options: loader.Options{Paths: []string{"a", "base"}, Environments: prod},
			want:    []string{"a: PriorityClass:high", "prod: web=1 +PriorityClass:high"},
		},
	})
}

func TestOptionsThatMakeNoSense(t *testing.T) {
	for want, options := range map[string]loader.Options{
		"needs a standard input": {Paths: []string{"-"}},
		"not a valid glob":       {Exclude: []string{"["}},
		"a name of its own":      {Environments: []loader.Environment{{Name: "a"}, {Name: "a"}}},
		"cannot use --set":       {Set: []string{"a"}},
		"Kubernetes":             {KubeVersion: "2"},
	} {
		if _, err := loader.Load(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestCancelingEndsALoad(t *testing.T) {
	const endless = "-- endless/Chart.yaml --\n@chart endless\n-- endless/templates/t.yaml --\n" +
		"{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}\n"
	dir := repository(t, endless)
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	start := time.Now()
	result, err := loader.LoadContext(ctx, loader.Options{Dir: dir, Renderer: renderer})
	// The renderer's own limit would end it after ten seconds.
	if took := time.Since(start); !errors.Is(err, context.DeadlineExceeded) || took > 5*time.Second {
		t.Errorf("after %s, got %v and %q", took, err, describe(result))
	}
	if _, err := loader.LoadContext(ctx, loader.Options{Dir: dir}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a context that has ended gave %v", err)
	}
}

func TestCancelingSkipsWhatHasNotBegun(t *testing.T) {
	const count = 30
	var files strings.Builder
	for i := range count {
		fmt.Fprintf(&files, "-- c%d/Chart.yaml --\n@chart c\n", i)
	}
	dir := repository(t, files.String())
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	rendered := 0
	stopAtFirst := func(done, _ int) {
		rendered = done
		cancel()
		time.Sleep(10 * time.Millisecond) // The load learns of it through a goroutine.
	}
	_, err := loader.LoadContext(ctx, loader.Options{Dir: dir, Progress: stopAtFirst})
	if !errors.Is(err, context.Canceled) || rendered == count {
		t.Errorf("got %v after %d charts", err, rendered)
	}
}

func TestUnitsOutliveTheContext(t *testing.T) {
	dir := repository(t, chart)
	ctx, cancel := context.WithCancel(t.Context())
	result, err := loader.LoadContext(ctx, loader.Options{Dir: dir, Renderer: renderer})
	cancel()
	if err != nil {
		t.Fatal(err)
	}
	if got := place(deployment(t, result), "spec.replicas"); !strings.HasPrefix(got, "values.yaml:1 ") {
		t.Errorf("the field was traced to %s", got)
	}
}
