package load_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schedlint/schedlint/internal/testing/fixture"
	"github.com/schedlint/schedlint/loader/internal/load"
	"github.com/schedlint/schedlint/loader/internal/render"
)

const repository = `
-- a/class.yaml --
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: gold}, value: 1}
-- b/kustomization.yaml --
resources: [map.yaml]
-- b/map.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}
-- c/sync.yaml --
{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: sync}, spec: {path: ./b, sourceRef: {kind: GitRepository, name: flux-system}}}
`

// The files are not those of the working folder, so nothing may read past them.
func TestUnitsComeFromTheGivenFiles(t *testing.T) {
	for name, test := range map[string]struct {
		options load.Options
		want    []string
	}{
		"an overlay apart from plain files": {load.Options{Paths: []string{"a", "b"}}, []string{"a: gold", "b: settings"}},
		"together":                          {load.Options{Paths: []string{"a", "b"}, Together: true}, []string{"all: settings gold"}},
		"what is deployed is not also bare": {load.Options{Paths: []string{"b", "c"}}, []string{"Kustomization/sync: settings", "c: sync"}},
		"an environment claims its sources": {
			load.Options{Paths: []string{"a", "b"}, Environments: []load.Environment{{Name: "prod", Sources: []load.Source{{Path: "b"}}}}},
			[]string{"a: gold", "prod: settings"},
		},
	} {
		test.options.Files = fixture.Repository(t, repository)
		test.options.Runner = render.InProcess{}
		result, err := load.Load(test.options)
		var got []string
		for _, unit := range result.Units {
			var names []string
			for _, object := range unit.Objects {
				names = append(names, object.Ref.Name)
			}
			slices.SortFunc(names, func(a, b string) int { return strings.Compare(b, a) })
			got = append(got, unit.Name()+": "+strings.Join(names, " "))
		}
		if diff := cmp.Diff(test.want, got); diff != "" || err != nil || len(result.Problems) > 0 {
			t.Errorf("%s: %s %v %v", name, diff, err, result.Problems)
		}
	}
}

func TestOptionsThatMakeNoSense(t *testing.T) {
	for want, options := range map[string]load.Options{
		"needs a standard input": {Paths: []string{"-"}},
		"not a valid glob":       {Exclude: []string{"["}},
		"a name of its own":      {Environments: []load.Environment{{Name: "a"}, {Name: "a"}}},
		"cannot use --set":       {Overrides: load.Source{Set: []string{"a"}}},
	} {
		options.Files = fixture.Repository(t, "")
		if _, err := load.Load(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
