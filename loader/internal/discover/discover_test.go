package discover_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/testing/fixture"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/sources"
)

const repository = `
-- .gitignore --
build/
-- build/out.yaml --
-- plain/web.yaml --
-- plain/notes.txt --
-- base/kustomization.yaml --
resources: [web.yaml]
-- base/web.yaml --
-- dev/kustomization.yaml --
resources: [../base]
-- prod/kustomization.yaml --
resources: [../base]
-- spare/kustomization.yaml --
{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component}
-- shop/Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: db, repository: "file://../db"}]}
-- shop/templates/web.yaml --
-- db/Chart.yaml --
{apiVersion: v2, name: db, version: 1.0.0}
-- db/values.yaml --
`

func newFinder(t *testing.T, files disk.FS, exclude ...string) *discover.Finder {
	t.Helper()
	l, err := sources.NewLoader(t.Context(), sources.Options{Table: sources.Table, Files: files, Exclude: exclude})
	if err != nil {
		t.Fatal(err)
	}
	return l.Finder
}

func describe(files disk.FS, found discover.Found) string {
	var words []string
	add := func(kind string, paths ...string) {
		for _, path := range paths {
			words = append(words, kind+" "+files.Show(path))
		}
	}
	for _, item := range found.Built {
		if item.TakesValues {
			add("chart", item.Path)
		} else {
			add("overlay", item.Path)
		}
	}
	add("file", discover.PathsOf(found.Files)...)
	add("unused", discover.PathsOf(found.Unused)...)
	add("excluded", found.Excluded...)
	return strings.Join(words, ", ")
}

func TestFind(t *testing.T) {
	files := fixture.Repository(t, repository)
	const all = "chart shop, overlay dev, overlay prod, file plain/web.yaml, unused spare"
	for name, test := range map[string]struct{ path, exclude, want string }{
		"a folder gives its roots":           {".", "", all},
		"a glob leaves a folder out":         {".", "{dev,plain,spare}", "chart shop, overlay prod"},
		"a base's file gives its overlays":   {"base/web.yaml", "", "overlay dev, overlay prod"},
		"a template gives its chart":         {"shop/templates/web.yaml", "", "chart shop"},
		"a subchart's file gives its parent": {"db/values.yaml", "", "chart shop"},
		"a subchart can be named":            {"db", "", "chart db"},
		"an ignored folder can be named":     {"build", "", "file build/out.yaml"},
		"an excluded path is said to be so":  {"plain", "plain", "excluded plain"},
	} {
		found := newFinder(t, files, strings.Fields(test.exclude)...).Find([]string{files.Abs(test.path)})
		if diff := cmp.Diff(test.want, describe(files, found)); diff != "" || len(found.Problems) > 0 {
			t.Errorf("%s: %s %v", name, diff, found.Problems)
		}
	}
}

func TestOneOverlayOfACycleIsLoaded(t *testing.T) {
	const cycle = "-- a/kustomization.yaml --\nresources: [../b]\n-- b/kustomization.yaml --\nresources: [../a]"
	files := fixture.Repository(t, cycle)
	if got := describe(files, newFinder(t, files).Find([]string{files.Base})); got != "overlay a" {
		t.Errorf("got %s", got)
	}
}

func TestAMissingPathIsAProblem(t *testing.T) {
	files := fixture.Repository(t, "")
	problems := newFinder(t, files).Find([]string{files.Abs("gone")}).Problems
	if len(problems) != 1 || !strings.HasPrefix(problems[0].Message, "cannot read gone: ") {
		t.Errorf("got %v", problems)
	}
}
