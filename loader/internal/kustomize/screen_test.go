package kustomize

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/loader/internal/helm"
)

func TestIsRemote(t *testing.T) {
	remote := []string{
		"https://host/a", "HTTP:/a", "ssh://host/a", "file:///a",
		"git::a", "git@host:a/b", "GitHub.com/a/b", "git.test/a/b//c?ref=d",
	}
	for _, reference := range remote {
		if !IsRemote(reference) {
			t.Errorf("%s is remote", reference)
		}
	}
	local := []string{"../base", "web.yaml", "v1.2/web.yaml", "./git@host", "shop.test/web", "/abs/path"}
	for _, reference := range local {
		if IsRemote(reference) {
			t.Errorf("%s is local", reference)
		}
	}
}

// wouldFetch and wouldClone say when Kustomize leaves the disk.
func wouldFetch(reference string) bool {
	address, err := url.Parse(reference)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https")
}

var wouldClone = regexp.MustCompile(`(?i)^(git::)?((ssh|https?|file)://|[a-z][a-z0-9-]*@|github\.com[/:])`).MatchString

// FuzzScreening only stages a kustomization, and reads what was staged.
// Kustomize itself is never run, so no address is ever used.
func FuzzScreening(f *testing.F) {
	for _, seed := range []string{
		"resources: [web.yaml, base]\ncomponents: [base]",
		"resources: ['http://127.0.0.1:1/a']",
		"bases: ['git@127.0.0.1:a/b']",
		"patches: [{path: web.yaml}, {patch: '[{op: add}]'}]\nreplicas: [{name: a, count: 1}]",
		"openapi: {path: web.yaml}\ncrds: [web.yaml]",
		"configMapGenerator: [{files: ['a=web.yaml'], env: web.yaml}]\nreplacements: [{path: web.yaml}]",
		"patchesStrategicMerge: [web.yaml]",
		"transformers: ['{apiVersion: builtin, kind: PatchTransformer, path: web.yaml}']",
		"helmCharts: [{name: a}]",
	} {
		f.Add(seed)
	}
	dir := disk.FS{}.Real(f.TempDir())
	root := filepath.Join(dir, "kustomization.yaml")
	err := errors.Join(
		os.Mkdir(filepath.Join(dir, "base"), 0o755),
		os.WriteFile(root, nil, 0o644),
		os.WriteFile(filepath.Join(dir, "base", "kustomization.yaml"), []byte("resources: [../web.yaml]"), 0o644),
		os.WriteFile(filepath.Join(dir, "web.yaml"), []byte("{kind: Pod, metadata: {name: a}}"), 0o644),
	)
	if err != nil {
		f.Fatal(err)
	}
	renderNothing := func(helm.Request) (helm.Output, error) { return helm.Output{}, nil }
	f.Fuzz(func(t *testing.T, text string) {
		files := disk.FS{Base: dir, Edits: disk.Edits{Replace: map[string][]byte{root: []byte(text)}}}
		if k, _ := readKustomization(files, root); !lists.All(k.plugins(), isInline) {
			t.Skip("a folder of plugins would be built")
		}
		stage := newStage(files, Request{Dir: dir, FileToBlame: root}, renderNothing)
		if stage.addRoot() != nil {
			return
		}
		for path, data := range stage.staged {
			if IsKustomizationFile(filepath.Base(path)) {
				checkStaged(t, stage, filepath.Dir(path), data)
			}
		}
	})
}

func checkStaged(t *testing.T, stage *stage, dir string, data []byte) {
	var k kustomization
	if err := k.Unmarshal(data); err != nil {
		t.Fatalf("staged %s: %v", data, err)
	}
	k.FixKustomization()
	if len(k.HelmCharts) > 0 {
		t.Errorf("a chart escaped the screening: %s", data)
	}
	plugins := slices.Concat(k.Generators, k.Transformers, k.Validators)
	folders := slices.Concat(k.Resources, k.Components, plugins)
	loaded := slices.Concat(k.dataFiles(), k.patchFiles())
	for _, name := range plugins {
		asInlineEntry := "\n" + string(stage.staged[filepath.Join(dir, name)])
		loaded = append(loaded, filesOfPlugin(disk.FS{}, dir, asInlineEntry)...)
	}
	if slices.ContainsFunc(folders, wouldClone) || slices.ContainsFunc(slices.Concat(folders, loaded), wouldFetch) {
		t.Errorf("a remote reference was staged: %s", data)
	}
}

// A field that a later Kustomize adds may name a file, and must be looked at.
func TestEveryFieldHasBeenConsidered(t *testing.T) {
	const known = `TypeMeta MetaData OpenAPI NamePrefix NameSuffix Namespace CommonLabels Labels CommonAnnotations
		PatchesStrategicMerge PatchesJson6902 Patches Images ImageTags Replacements Replicas Vars SortOptions
		Resources Components Crds Bases ConfigMapGenerator SecretGenerator HelmGlobals HelmCharts
		HelmChartInflationGenerator GeneratorOptions Configurations Generators Transformers Validators BuildMetadata`
	for field := range reflect.TypeFor[types.Kustomization]().Fields() {
		if !slices.Contains(strings.Fields(known), field.Name) {
			t.Errorf("the screening does not know %s", field.Name)
		}
	}
}
