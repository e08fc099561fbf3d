package loader_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/testing/fixture"
	"github.com/schedlint/schedlint/loader"
)

// everyFormat has a unit of each kind that a child renders.
const everyFormat = overlays + umbrella + `
-- infra/main.tf --
resource "helm_release" "web" {
  name   = "web"
  chart  = "../web"
  values = [for name in fileset(path.module, "*.values") : file(name)]
}
-- infra/a.values --
replicas: 7
`

// editable gives the text that each file can get, with a number in the place of N.
var editable = [][2]string{
	{"base/web.yaml", "@deployment web N"},
	{"base/kustomization.yaml", "resources: [web.yaml]\nreplicas: [{name: web, count: N}]"},
	{
		"prod/patches/web.yaml",
		"# N\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: N}}",
	},
	{"shop/values.yaml", "web:\n  replicas: N"},
	{"shop/values-prod.yaml", "web: {replicas: N}"},
	{"shop/charts/db/templates/db.yaml", "@deployment db N"},
	{"shop/charts/db/templates/more.yaml", "@deployment more N"},
	{"shop/.helmignore", "charts/db/templates/more.yaml\n# N"},
	{"web/values.yaml", "\nreplicas: N"},
	{"web/files/count", "N"},
	{"web/templates/counted.yaml", `@deployment counted {{ .Files.Get "files/count" | default N }}`},
	{"infra/a.values", "replicas: N"},
	{"infra/b.values", "replicas: N"},
}

// loadAndTrace describes a result, with the line behind each object's replicas.
func loadAndTrace(t rapid.TB, options loader.Options) []string {
	result, err := loader.Load(options)
	if err != nil {
		t.Fatal(err)
	}
	lines := describe(result)
	for _, unit := range result.Units {
		for _, object := range unit.Objects {
			at, _ := object.Origin.Locate(source.Dotted("spec.replicas"))
			lines = append(lines, fmt.Sprintf("%s of %s is at %s:%d", object.Ref, unit.Name(), at.Path, at.Line))
		}
	}
	return lines
}

func loadCached(t rapid.TB, options loader.Options) []string {
	options.Renderer = loader.NewCachingRenderer(options)
	defer options.Renderer.Close()
	return loadAndTrace(t, options)
}

func entriesIn(cache string) []string {
	entries, _ := filepath.Glob(filepath.Join(cache, "rendered", "*")) // The pattern is valid.
	return entries
}

func TestACachedLoadEqualsAColdOne(t *testing.T) {
	fixture.Seed()
	// Every case goes on from the files and the cache that the last has left.
	options := loader.Options{Dir: repository(t, everyFormat), CacheDir: t.TempDir()}
	rapid.Check(t, func(r *rapid.T) {
		file := rapid.SampledFrom(editable).Draw(r, "file")
		text := expand(strings.ReplaceAll(file[1], "N", fmt.Sprint(rapid.IntRange(1, 3).Draw(r, "number"))))
		path := filepath.Join(options.Dir, file[0])
		step := options
		switch rapid.SampledFrom([]string{"write", "write", "delete", "replace", "hide", "damage"}).Draw(r, "step") {
		case "write":
			write(t, options.Dir, file[0], text)
		case "delete":
			_ = os.Remove(path) // It may be gone already.
		case "replace":
			step.Replace = map[string][]byte{path: []byte(text)}
		case "hide":
			step.Absent = []string{path}
		case "damage":
			damage(r, entriesIn(options.CacheDir))
		}
		if diff := cmp.Diff(loadAndTrace(r, step), loadCached(r, step)); diff != "" {
			r.Fatalf("(-cold +cached):\n%s", diff)
		}
	})
}

// damage cuts entries short, changes a byte of them, or gives them the contents of another.
func damage(t *rapid.T, entries []string) {
	var previous []byte
	way := rapid.IntRange(0, 2).Draw(t, "way")
	for _, path := range entries {
		data, _ := os.ReadFile(path) // The load that follows is the test.
		damaged := [][]byte{data[:len(data)/2], bytes.Replace(data, data[len(data)/2:], []byte("x"), 1), previous}[way]
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		previous = data
	}
}

func TestOnlyWhatAnEditReachesIsRenderedAgain(t *testing.T) {
	options := loader.Options{Dir: repository(t, overlays+umbrella), CacheDir: t.TempDir()}
	added := func() int {
		before := len(entriesIn(options.CacheDir))
		loadCached(t, options)
		return len(entriesIn(options.CacheDir)) - before
	}
	if added() == 0 || added() != 0 {
		t.Fatal("the first load must fill the cache, and the second add nothing")
	}
	write(t, options.Dir, "prod/patches/web.yaml", editable[2][1])
	if got := added(); got != 1 {
		t.Errorf("an edit to one overlay has added %d entries", got)
	}
}

func TestTheCacheIsPrivateAndHoldsNoText(t *testing.T) {
	const secret = "hunter2-canary"
	dir := repository(t, umbrella+"-- web/templates/secret.yaml --\n"+
		"{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {password: '{{ .Values.password }}'}}\n")
	options := loader.Options{Dir: dir, CacheDir: t.TempDir(), Set: []string{"web.password=" + secret}}
	loadCached(t, options)
	entries := entriesIn(options.CacheDir)
	for _, path := range append(entries, filepath.Dir(entries[0])) {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("others may open %s: %v", path, err)
		}
		data, _ := os.ReadFile(path) // The folder has none.
		if bytes.Contains(data, []byte(secret)) || bytes.Contains(data, []byte("replicas")) {
			t.Errorf("%s can be read", path)
		}
	}
}

func TestACacheInTheRepositoryGetsNoRenders(t *testing.T) {
	options := loader.Options{Dir: repository(t, umbrella), CacheDir: ".cache"}
	loadCached(t, options)
	if entries := entriesIn(filepath.Join(options.Dir, ".cache")); len(entries) > 0 {
		t.Errorf("it has %v", entries)
	}
}

// A root module's files are read in parallel, and each of those reads is logged.
func TestAnEditToAnyOfManyTerraformFilesIsSeen(t *testing.T) {
	const files = 600
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for i := range files {
		write(fmt.Sprintf("name_%d.tf", i), fmt.Sprintf("locals {\n  name_%d = \"old\"\n}\n", i))
	}
	write("main.tf", `resource "kubernetes_manifest" "map" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = local.name_300 } }
}
`)
	options := loader.Options{Dir: dir, Paths: []string{"."}, CacheDir: t.TempDir()}
	for _, name := range []string{"first", "second"} {
		write("name_300.tf", fmt.Sprintf("locals {\n  name_300 = %q\n}\n", name))
		if got := strings.Join(loadCached(t, options), "\n"); !strings.Contains(got, name) {
			t.Errorf("the ConfigMap %s is not among:\n%s", name, got)
		}
	}
}
