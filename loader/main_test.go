package loader_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader"
)

// renderer is shared, as starting a child costs more than most tests.
var renderer *loader.Renderer

func TestMain(m *testing.M) {
	if loader.ServeRenderer() {
		return
	}
	renderer = loader.NewRenderer()
	defer renderer.Close()
	m.Run()
}

// repository writes the files of an archive into a new repository, and gives its folder.
// A line "@deployment NAME REPLICAS" stands for a Deployment, whose replicas
// are on its fifth line, and "@chart NAME" for a Chart.yaml of three lines.
func repository(t testing.TB, archive string) (dir string) {
	t.Helper()
	dir = disk.FS{}.Real(t.TempDir())

	write(t, dir, ".git/HEAD", "")
	for _, file := range txtar.Parse([]byte(archive)).Files {
		var text strings.Builder
		for line := range strings.Lines(string(file.Data)) {
			text.WriteString(expand(line))
		}
		write(t, dir, file.Name, text.String())
	}
	return dir
}

func expand(line string) string {
	if name, ok := strings.CutPrefix(line, "@chart "); ok {
		return "apiVersion: v2\nname: " + name + "version: 0.1.0\n"
	}
	rest, ok := strings.CutPrefix(line, "@deployment ")
	if !ok {
		return line
	}
	name, replicas, _ := strings.Cut(strings.TrimSpace(rest), " ")
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: %s}
spec:
  replicas: %s
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: shop/web:1.0}]
`, name, replicas)
}

func write(t testing.TB, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// load has dir as its working folder. No test changes that of the process.
func load(t testing.TB, dir string, options loader.Options) loader.Result {
	t.Helper()
	options.Dir = dir
	options.Renderer = renderer
	result, err := loader.Load(options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// describe writes a result as one line for each unit, problem and gap.
func describe(result loader.Result) []string {
	var lines []string
	for _, unit := range result.Units {
		line := unit.Name() + ":"
		for _, object := range unit.Objects {
			line += " " + describeObject(object)
		}
		for _, object := range unit.Shared {
			line += " +" + describeObject(object)
		}
		if unit.Incomplete {
			line += " (incomplete)"
		}
		lines = append(lines, line)
	}
	for _, problem := range result.Problems {
		lines = append(lines, string(problem.Severity)+" "+describeProblem(problem))
	}
	for _, skipped := range result.Skipped {
		lines = append(lines, "skipped "+skipped.Path+": "+skipped.Reason)
	}
	return lines
}

func describeProblem(problem finding.Finding) string {
	return fmt.Sprintf("%s:%d %s; %s", problem.Location.Path, problem.Location.Line, problem.Message, problem.Remedy)
}

func describeObject(object *manifest.Object) string {
	name := strings.TrimPrefix(strings.TrimPrefix(object.Ref.Namespace+"/"+object.Ref.Name, "default"), "/")
	if deployment, ok := object.Value.(*appsv1.Deployment); ok && deployment.Spec.Replicas != nil {
		return fmt.Sprintf("%s=%d", name, *deployment.Spec.Replicas)
	}
	return object.Ref.Kind + ":" + name
}

// expect compares a result with the lines of describe, in which "..." stands
// for any text.
func expect(t *testing.T, result loader.Result, want ...string) {
	t.Helper()
	got := describe(result)
	for i := range min(len(got), len(want)) {
		if resembles(got[i], want[i]) {
			got[i] = want[i]
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s\nin full:\n%s", diff, strings.Join(describe(result), "\n"))
	}
}

func resembles(text, pattern string) bool {
	head, rest, wild := strings.Cut(pattern, "...")
	text, ok := strings.CutPrefix(text, head)
	if !ok || !wild {
		return ok && text == ""
	}
	for skip := range len(text) + 1 {
		if resembles(text[skip:], rest) {
			return true
		}
	}
	return false
}

// scenario is some files, how they are loaded, and what describe must give.
type scenario struct {
	files   string
	options loader.Options
	want    []string
}

func play(t *testing.T, scenarios map[string]scenario) {
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expect(t, load(t, repository(t, s.files), s.options), s.want...)
		})
	}
}

func paths(paths ...string) loader.Options { return loader.Options{Paths: paths} }
