package loader_test

import (
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader"
)

// expectRead compares what a unit was made from with some paths from dir.
func expectRead(t *testing.T, dir string, result loader.Result, unit, want string) {
	t.Helper()
	var got []string
	for _, path := range result.Read[unit] {
		got = append(got, disk.Relative(dir, path))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("%s was made from\n%q, want\n%q, in\n%q", unit, got, want, describe(result))
	}
}

const fluxCluster = webChart + `-- clusters/prod/apps.yaml --
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps}
spec: {path: apps, sourceRef: {kind: GitRepository, name: flux-system}}
-- apps/kustomization.yaml --
resources: [web.yaml]
-- apps/web.yaml --
` + release + `  valuesFrom: [{kind: ConfigMap, name: sizes}]
-- settings/kustomization.yaml --
resources: [sizes.yaml]
namespace: apps
-- settings/sizes.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: sizes}, data: {values.yaml: 'replicas: 3'}}
-- other.yaml --
@deployment other 1
`

func TestEachUnitKnowsWhatItWasMadeFrom(t *testing.T) {
	const withSibling = `
-- shop/Chart.yaml --
@chart shop
dependencies: [{name: web, version: 0.1.0, repository: "https://charts.example.com"}]
`
	argo := webChart + "-- env/prod.yaml --\nreplicas: 9\n-- charts/web/.argocd-source.yaml --\n{}\n" +
		"-- apps/kustomization.yaml --\nresources: [all.yaml]\n-- apps/all.yaml --\n" +
		app("web", "name: east", "path: charts/web, helm: {valueFiles: [/env/prod.yaml]}")
	cases := map[string]struct {
		files   string
		options loader.Options
		// want has the paths of each unit.
		want map[string]string
	}{
		"plain files, without standard input": {
			files:   "-- a.yaml --\n@deployment a 1\n-- b/b.yaml --\n@deployment b 1\n-- notes.yaml --\na: b\n",
			options: loader.Options{Paths: []string{".", "-"}, Stdin: strings.NewReader(expand("@deployment c 1"))},
			want:    map[string]string{".": "a.yaml b/b.yaml"},
		},
		"bases, components and patches": {
			files: overlays,
			want: map[string]string{
				"dev": "base/kustomization.yaml base/web.yaml dev/kustomization.yaml",
				"prod": "base/kustomization.yaml base/web.yaml ha/kustomization.yaml " +
					"prod/kustomization.yaml prod/patches/web.yaml",
			},
		},
		"a chart, its local dependency and its values": {
			files:   umbrella + "-- big.yaml --\nweb: {replicas: 9}\n",
			options: loader.Options{Values: []string{"big.yaml"}},
			want:    map[string]string{"shop": "big.yaml shop web"},
		},
		"a chart that stands in for a remote dependency": {
			files: webChart + withSibling,
			want:  map[string]string{"shop": "charts/web shop", "charts/web": "charts/web"},
		},
		"an Application that goes to another cluster": {
			files: argo,
			want: map[string]string{
				"apps": "apps/all.yaml apps/kustomization.yaml",
				"apps@east": "apps/all.yaml apps/kustomization.yaml charts/web " +
					"charts/web/.argocd-source.yaml env/prod.yaml",
			},
		},
		"a release, the objects above it and those that it refers to": {
			files: fluxCluster,
			want: map[string]string{
				".":        "other.yaml",
				"settings": "settings/kustomization.yaml settings/sizes.yaml",
				"clusters/prod": "apps/kustomization.yaml apps/web.yaml charts/web clusters/prod/apps.yaml " +
					"settings/kustomization.yaml settings/sizes.yaml",
			},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			dir := repository(t, c.files)
			result := load(t, dir, c.options)
			if len(result.Read) != len(c.want) {
				t.Errorf("got the units %q", describe(result))
			}
			for unit, want := range c.want {
				expectRead(t, dir, result, unit, want)
			}
		})
	}
}
