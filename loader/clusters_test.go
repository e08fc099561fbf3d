package loader_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/loader"
)

// app is an Application on one line.
func app(name, destination, source string) string {
	const text = "---\n{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s}, " +
		"spec: {destination: {%s}, source: {%s}}}\n"
	return fmt.Sprintf(text, name, destination, source)
}

// appsChart deploys webChart with the values file of its own value stage.
var appsChart = webChart + `-- charts/web/values-prod.yaml --
replicas: 5
-- charts/web/values-dev.yaml --
replicas: 2
-- apps/Chart.yaml --
@chart apps
-- apps/values-prod.yaml --
stage: prod
-- apps/templates/web.yaml --
` + app("web", "", `path: charts/web, helm: {valueFiles: ["values-{{ .Values.stage }}.yaml"]}`)

func TestClusters(t *testing.T) {
	const web = "path: charts/web"
	flux := func(cluster, replicas string) string {
		files := "-- clusters/NAME/apps.yaml --\n" + sync("apps") + `  path: apps
  postBuild: {substituteFrom: [{kind: ConfigMap, name: sizes}]}
-- clusters/NAME/sizes.yaml --
` + sync("sizes") + `  path: sizes/NAME
-- sizes/NAME/sizes.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: sizes}, data: {COUNT: '` + replicas + "'}}\n"
		return strings.ReplaceAll(files, "NAME", cluster)
	}
	twoDestinations := webChart + "-- apps/all.yaml --\n" +
		app("a", "name: east", web) + app("b", "name: east", web) + app("c", "name: west", web)
	east := []loader.Environment{{Name: "east", Destination: "east", Sources: []loader.Source{{Path: "apps"}}}}
	play(t, map[string]scenario{
		"each Flux cluster has its own variables": {
			files: flux("a", "2") + flux("b", "3") + "-- apps/web.yaml --\n@deployment web ${COUNT}\n",
			want:  []string{"clusters/a: ConfigMap:sizes web=2 ...", "clusters/b: ConfigMap:sizes web=3 ..."},
		},
		"one for each destination": {
			files: twoDestinations,
			want:  []string{"apps: Application:a ...", "apps@east: a=1 b=1", "apps@west: c=1"},
		},
		"a destination of no environment is named": {
			twoDestinations,
			loader.Options{Paths: []string{"."}, Environments: east},
			[]string{"east: a=1 b=1", "skipped apps/all.yaml: Application default/c: it goes to west"},
		},
		"what clashes is no one cluster": {
			files: webChart + "-- all.yaml --\n" +
				app("a", "", web+", helm: {releaseName: web}") +
				app("b", "", web+", helm: {releaseName: web, valuesObject: {replicas: 2}}"),
			want: []string{".: web=1", ". (manifests): ...", "Application/b: web=2"},
		},
		"a chart of Applications with each of its values files": {files: appsChart, want: []string{
			"apps[values-prod.yaml]: Application:web web=5",
			"charts/web[values-dev.yaml]: release-name=2",
			"skipped apps: it is checked with the values files beside it only...",
		}},
		"a chart of Applications that gets its values elsewhere": {
			files: strings.Replace(appsChart, "apps/values-prod.yaml", "other.yaml", 1),
			want: []string{
				"apps: Application:web (incomplete)",
				"charts/web: ...",
				"charts/web[values-dev.yaml]: ...",
				"charts/web[values-prod.yaml]: ...",
				"skipped apps/templates/web.yaml: ...values-.yaml...",
			},
		},
		"a scaffold": {
			files: "-- hack/templates/new/kustomization.yaml --\nresources: [../base]\n",
			want:  []string{"skipped hack/templates/new: ...no such file or folder"},
		},
		"values on the command line stop at that chart": {
			appsChart,
			loader.Options{Paths: []string{"apps"}, Set: []string{"stage=prod,replicas=9"}},
			[]string{"apps: Application:web web=5"},
		},
		"naming a chart checks the environments that deploy it": {
			appsChart + "-- other.yaml --\n@deployment other 1\n",
			loader.Options{
				Paths: []string{"charts/web/templates/web.yaml"}, Environments: []loader.Environment{
					{Name: "prod", Sources: []loader.Source{{Path: "apps", Values: []string{"apps/values-prod.yaml"}}}},
					{Name: "other", Sources: []loader.Source{{Path: "other.yaml"}}},
				}},
			[]string{"charts/web[values-dev.yaml]: release-name=2", "prod: Application:web web=5"},
		},
		"a source is sought in the whole repository": {
			"-- apps/web.yaml --\n" + releaseFromHub +
				`-- sources/hub.yaml --
{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: hub}, spec: {url: 'https://charts.example.com'}}
`,
			paths("apps"),
			[]string{"apps: ...", "skipped apps/web.yaml: ...of https://charts.example.com has not been fetched"},
		},
	})
}

func TestApplicationSets(t *testing.T) {
	set := func(settings, replicas string) string {
		return webChart + `-- set.yaml --
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: all}
spec:
` + settings +
			"\n  template: {metadata: {name: '{{ NAME }}'}, spec: {source: {path: charts/web, helm: {parameters: [{name: replicas, value: '" + replicas + "'}]}}}}\n"
	}
	plain := func(generators string) string {
		return strings.Replace(set("  generators: "+generators, "{{count}}"), "NAME", "name", 1)
	}
	templated := func(generators, replicas string) string {
		const settings = "  goTemplate: true\n  goTemplateOptions: [missingkey=error]\n  generators: "
		return strings.Replace(set(settings+generators, replicas), "NAME", ".name", 1)
	}
	const own = ". (manifests): ApplicationSet:all"
	const two = "{list: {elements: [{name: a, count: '1'}, {name: b, count: '2'}]}}"
	const unfollowed, bare = ".: ApplicationSet:all (incomplete)", "charts/web: release-name=1"
	play(t, map[string]scenario{
		"merge": {
			files: plain("[{merge: {mergeKeys: [name], generators: [" + two + ", " +
				"{list: {elements: [{name: b, count: '7'}, {name: c, count: '9'}]}}]}}]"),
			want: []string{".: a=1 b=7", own},
		},
		"a selector": {
			files: plain("[" + two[:len(two)-1] + ", selector: {matchLabels: {name: b}}}]"),
			want:  []string{".: b=2", own},
		},
		"a generator's template": {
			files: plain("[{list: {elements: [{name: a, count: '3'}], " +
				"template: {metadata: {name: own}, spec: {project: ''}}}}]"),
			want: []string{".: own=3", own},
		},
		"functions": {files: templated("["+two+"]", "{{ add .count 2 }}"), want: []string{".: a=3 b=4", own}},
		"a missing key": {files: templated("[{list: {elements: [{name: a}]}}]", "{{ .count }}"),
			want: []string{unfollowed, bare, "skipped set.yaml: ...cannot be filled in..."}},
		"a generator that asks a forge": {
			files: plain("[{pullRequest: {}}]"),
			want:  []string{unfollowed, bare, "skipped set.yaml: ...pullRequest generator..."},
		},
		"clusters that are not here": {
			files: plain("[{clusters: {selector: {matchLabels: {a: b}}}}]"),
			want:  []string{unfollowed, bare, "skipped set.yaml: ...not defined in this repository"},
		},
	})
}
