package discover_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schedlint/schedlint/internal/testing/fixture"
	"github.com/schedlint/schedlint/loader/internal/discover"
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

func TestFind(t *testing.T) {
	files := fixture.Repository(t, repository)
	for name, test := range map[string]struct{ path, exclude, want string }{
		"a folder gives its roots":           {".", "", "chart shop, overlay dev, overlay prod, file plain/web.yaml, unused spare"},
		"a glob leaves a folder out":         {".", "{dev,plain,spare}", "chart shop, overlay prod"},
		"a base's file gives its overlays":   {"base/web.yaml", "", "overlay dev, overlay prod"},
		"a template gives its chart":         {"shop/templates/web.yaml", "", "chart shop"},
		"a subchart's file gives its parent": {"db/values.yaml", "", "chart shop"},
		"a subchart can be named":            {"db", "", "chart db"},
		"an ignored folder can be named":     {"build", "", "file build/out.yaml"},
		"an excluded path is said to be so":  {"plain", "plain", "excluded plain"},
	} {
		finder, err := discover.NewFinder(files, strings.Fields(test.exclude), "")
		if err != nil {
			t.Fatal(err)
		}
		found := finder.Find([]string{files.Abs(test.path)})
		var got []string
		for i, paths := range [][]string{found.Charts, found.Overlays, found.Files, found.Unused, found.Excluded} {
			for _, path := range paths {
				got = append(got, []string{"chart ", "overlay ", "file ", "unused ", "excluded "}[i]+files.Show(path))
			}
		}
		if diff := cmp.Diff(test.want, strings.Join(got, ", ")); diff != "" || len(found.Problems) > 0 {
			t.Errorf("%s: %s %v", name, diff, found.Problems)
		}
	}
}

func TestACycleHasARootThatFailsAloud(t *testing.T) {
	files := fixture.Repository(
		t,
		"-- a/kustomization.yaml --\nresources: [../b]\n-- b/kustomization.yaml --\nresources: [../a]",
	)
	finder, _ := discover.NewFinder(files, nil, "")
	if diff := cmp.Diff([]string{files.Abs("a")}, finder.Find([]string{files.Base}).Overlays); diff != "" {
		t.Error(diff)
	}
}

func TestAMissingPathIsAProblem(t *testing.T) {
	files := fixture.Repository(t, "")
	finder, _ := discover.NewFinder(files, nil, "")
	if problems := finder.Find(
		[]string{files.Abs("gone")},
	).Problems; len(problems) != 1 ||
		!strings.HasPrefix(problems[0].Message, "cannot read gone: ") {
		t.Errorf("got %v", problems)
	}
}
