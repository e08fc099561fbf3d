package loader_test

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/sources"
	"github.com/schedlint/schedlint/loader/internal/trace"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// toy is a format that exists to show that a row of the table is all that a new one needs. A file
// NAME.toy names a manifest, and has a patch for each stage. Each stage is a unit.
type toy struct{ sources.Defaults }

func (toy) Recognize(_ disk.FS, candidate discover.Candidate) (discover.Claim, bool) {
	return discover.Claim{}, !candidate.IsDir && filepath.Ext(candidate.Path) == ".toy"
}

func (toy) Outline(files disk.FS, item discover.Item) discover.Outline {
	return discover.Outline{Local: []string{manifestOfToy(files, item.Path)}}
}

func (toy) Load(l *sources.Loader, item discover.Item, with sources.Settings) (parts []*sources.Part) {
	file := l.Files.Document(item.Path, 0)
	manifestPath := manifestOfToy(l.Files.FS, item.Path)
	for stage := range source.Pairs(source.Get(file.Root(), "stages")) {
		part := l.NewPart(item.Path)
		part.Label = stage.Value
		parts = append(parts, part)
		result := l.Render(part, render.Job{Files: l.Files.FS, Task: toyTask{Path: item.Path, Stage: stage.Value}})
		if result.Problem != nil {
			l.Fail(part, result.Problem)
			continue
		}
		layers := []trace.Layer{
			{Document: l.Files.Document(manifestPath, 0)},
			{Document: trace.Part(file, source.Field{"stages", stage.Value})},
		}
		name := l.Files.Show(manifestPath)
		part.Add(manifest.Read(name, result.Output.(toyOutput).Text, l.ReadOptions(with.Chart.Namespace)))
		for _, object := range part.Objects {
			trace.Merged{Result: object.Node(), Layers: layers}.SetOrigin(object, name)
		}
	}
	return parts
}

func manifestOfToy(files disk.FS, path string) string {
	return files.Join(filepath.Dir(path), source.GetString(parseFile(files, path), "manifest"))
}

// parseFile gives nil for a file that does not hold one document.
func parseFile(files disk.FS, path string) *yaml.Node {
	data, _ := files.Read(path)
	if documents, _ := tree.Parse(data); len(documents) == 1 {
		return documents[0]
	}
	return nil
}

type toyTask struct{ Path, Stage string }

type toyOutput struct{ Text []byte }

func init() { render.Register(toyTask{}, toyOutput{}) }

func (t toyTask) Run(files disk.FS, _ render.ChartRenderer) (render.Result, error) {
	original := parseFile(files, manifestOfToy(files, t.Path))
	if original == nil {
		return render.Result{}, errors.New("its manifest cannot be read")
	}
	patch := source.Get(parseFile(files, t.Path), "stages", t.Stage)
	return render.Result{Output: toyOutput{Text: tree.Emit(tree.Merge(original, patch))}}, nil
}

func (t toyTask) Describe() render.Description {
	return render.Description{Anchor: t.Path, Activity: "playing with a toy"}
}

const toyFiles = `
-- shop/shop.toy --
manifest: web.yaml
stages:
  dev: {}
  prod:
    spec: {replicas: 5}
-- shop/web.yaml --
@deployment web 1
-- shop/api.yaml --
@deployment api 2
-- broken.toy --
{manifest: gone.yaml, stages: {dev: {}}}
`

func TestANewSourceNeedsOnlyARow(t *testing.T) {
	dir := repository(t, toyFiles)
	// The row comes first, as plain manifests would take any file that is named.
	table := slices.Concat([]sources.Source{toy{}}, sources.Table)
	loadWithToys := func(paths ...string) loader.Result {
		options := loader.Options{Dir: dir, Paths: paths, Renderer: renderer}
		result, err := loader.LoadWith(t.Context(), options, table)
		if err != nil {
			t.Fatal(err)
		}
		return result
	}

	const dev, prod = "shop/shop.toy[dev]: web=1", "shop/shop.toy[prod]: web=5"
	result := loadWithToys(".")
	expect(t, result, "shop: api=2", dev, prod, "error broken.toy:1 its manifest cannot be read...")
	expect(t, loadWithToys("shop/shop.toy"), dev, prod)

	web := deployment(t, result)
	for field, want := range map[string]string{
		"spec.replicas":          "shop/shop.toy:5 -> 1 stages.prod.spec.replicas",
		"pod.containers.0.image": "shop/web.yaml:10 -> 1 spec.template.spec.containers[0].image",
	} {
		if got := place(web, field); got != want {
			t.Errorf("%s: got %s, want %s", field, got, want)
		}
	}
	expectRead(t, dir, result, "shop/shop.toy[prod]", "shop/shop.toy shop/web.yaml")
}
