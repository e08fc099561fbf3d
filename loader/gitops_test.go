package loader_test

import (
	"strings"
	"testing"

	"github.com/schedlint/schedlint/loader"
)

const webChart = `
-- charts/web/Chart.yaml --
@chart web
-- charts/web/values.yaml --
replicas: 1
-- charts/web/templates/web.yaml --
@deployment "{{.Release.Name}}" {{ required "no replicas" .Values.replicas }}
`

// release starts a HelmRelease of five lines, which end within its spec.
const release = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: apps}
spec:
  chart: {spec: {chart: ./charts/web, sourceRef: {kind: GitRepository, name: repo}}}
`

// releaseFromHub takes its chart from a HelmRepository.
var releaseFromHub = strings.Replace(release, "GitRepository, name: repo", "HelmRepository, name: hub", 1)

// sync starts a Flux Kustomization of five lines.
func sync(name string) string {
	return `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: ` + name + `}
spec:
  sourceRef: {kind: GitRepository, name: repo}
`
}

// application starts an Argo CD Application of five lines.
const application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web}
spec:
  destination: {namespace: shop}
`

func TestHelmRelease(t *testing.T) {
	const files, own = webChart + "-- release.yaml --\n" + release, ".: HelmRelease:apps/web"
	const values = `-- values.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: v, namespace: apps}, data: {values.yaml: 'replicas: 3', n: '8'}}
`
	play(t, map[string]scenario{
		"with its values and namespace": {
			files: files + "  targetNamespace: shop\n  values: {replicas: 2}\n",
			want:  []string{own, "HelmRelease/web: shop/shop-web=2"},
		},
		"values from a ConfigMap": {
			files: files + "  valuesFrom: [{kind: ConfigMap, name: v}, {kind: ConfigMap, name: s, optional: true}]\n" + values,
			want:  []string{".: ConfigMap:apps/v HelmRelease:apps/web", "HelmRelease/web: apps/web=3"},
		},
		"its values beat a top-level target path": {
			files: files + `  values: {replicas: 2}
  valuesFrom: [{kind: ConfigMap, name: v, valuesKey: 'n', targetPath: replicas}]
` + values,
			want: []string{".: ...", "HelmRelease/web: apps/web=2"},
		},
		"values that are elsewhere": {
			files: files + "  valuesFrom: [{kind: Secret, name: s}]\n",
			want: []string{
				own + " (incomplete)",
				"HelmRelease/web: apps/web=1 (incomplete)",
				"skipped release.yaml: ...Secret s, which cannot be read...",
			},
		},
		"a failure that they may cure": {
			files: files + "  valuesFrom: [{kind: Secret, name: s}]\n  values: {replicas: null}\n",
			want: []string{
				own + " (incomplete)",
				"skipped release.yaml: ...Secret s...",
				"skipped release.yaml: ...no replicas",
			},
		},
		"a post-renderer": {
			files: files + "  postRenderers: [{kustomize: {patches: [{target: {kind: Deployment}, patch: '[{op: replace, path: /spec/replicas, value: 6}]'}]}}]\n",
			want:  []string{own, "HelmRelease/web: apps/web=6"},
		},
		"values files replace the defaults": {
			files: webChart + `-- empty.yaml --
a: 1
-- release.yaml --
` + release[:len(release)-3] + ", valuesFiles: [empty.yaml]}}\n",
			want: []string{own, "error charts/web/templates/web.yaml:5 ...no replicas..."},
		},
		"a remote chart": {
			files: "-- release.yaml --\n" + releaseFromHub,
			want: []string{
				own + " (incomplete)",
				"skipped release.yaml: HelmRelease apps/web: its HelmRepository hub is not defined...",
			},
		},
		"one for each overlay": {
			files: webChart + "-- base/kustomization.yaml --\nresources: [release.yaml]\n-- base/release.yaml --\n" + release + `
-- dev/kustomization.yaml --
resources: [../base]
-- prod/kustomization.yaml --
resources: [../base]
patches: [{target: {kind: HelmRelease}, patch: '[{op: add, path: /spec/values, value: {replicas: 5}}]'}]
`,
			want: []string{"dev: apps/web=1 HelmRelease:apps/web", "prod: apps/web=5 HelmRelease:apps/web"},
		},
	})
}

func TestFluxKustomization(t *testing.T) {
	const own = "clusters: Kustomization:apps"
	files := base + "-- clusters/apps.yaml --\n" + sync("apps")
	play(t, map[string]scenario{
		"with its patches, components and namespace": {files: files + `  path: ./base
  targetNamespace: shop
  components: [../api]
  patches: [{target: {name: web}, patch: '[{op: replace, path: /spec/replicas, value: 4}]'}]
-- api/kustomization.yaml --
{kind: Component, resources: [api.yaml]}
-- api/api.yaml --
@deployment api 2
`, want: []string{"Kustomization/apps: shop/api=2 shop/web=4", own}},
		"a folder of files and overlays, with variables": {
			files: "-- clusters/apps.yaml --\n" + sync("apps") + `  path: apps
  postBuild: {substitute: {N: "7"}}
-- apps/api.yaml --
@deployment api ${N}
-- apps/db/kustomization.yaml --
resources: [db.yaml]
-- apps/db/db.yaml --
@deployment db ${M:=2}
`,
			want: []string{"Kustomization/apps: api=7 db=2", own},
		},
		"a cluster that manages itself": {
			files: files + "  path: base\n-- clusters/self.yaml --\n" + sync("self") + "  path: clusters\n",
			want:  []string{"clusters: web=1 Kustomization:apps Kustomization:self"},
		},
		"a release gets the variables first": {
			files: webChart + "-- apps/web.yaml --\n" + release + "  values:\n    replicas: ${N}\n" +
				"-- clusters/apps.yaml --\n" + sync("apps") + "  path: apps\n  postBuild: {substitute: {N: '3'}}\n",
			want: []string{"clusters: apps/web=3 HelmRelease:apps/web", "clusters (manifests): Kustomization:apps"},
		},
		"a path that is not here": {
			files: files + "  path: other\n",
			want: []string{
				"base: web=1",
				own + " (incomplete)",
				"skipped clusters/apps.yaml: ...not in the repository",
			},
		},
		"a path that escapes": {
			files: files + "  path: ../x\n",
			want: []string{
				"base: web=1",
				own + " (incomplete)",
				"error clusters/apps.yaml:6 ...outside the repository...",
			},
		},
		"a component that escapes": {
			files: files + "  path: base\n  components: [../..]\n",
			want: []string{
				"base: web=1",
				own + " (incomplete)",
				"error clusters/apps.yaml:7 ...outside the repository...",
			},
		},
		"another repository": {files: files + `  path: base
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: repo}, spec: {url: "ssh://127.0.0.1:1/team/other.git"}}
-- .git/config --
[remote "origin"]
	url = ssh://127.0.0.1:1/team/shop
`, want: []string{"base: web=1", "clusters: ... (incomplete)", "skipped clusters/apps.yaml: ...other.git at master has not been fetched"}},
		"a generated artifact": {files: base + `-- clusters/apps.yaml --
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps}
spec: {path: ./web, sourceRef: {kind: ExternalArtifact, name: all}}
---
apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata: {name: g}
spec: {artifacts: [{name: all, copy: [{from: "@repo/base/**", to: "@artifact/web/"}]}]}
`, want: []string{"Kustomization/apps: web=1", "clusters: ..."}},
	})
}

func TestArgoApplication(t *testing.T) {
	const app, own = "-- app.yaml --\n" + application, ".: Application:web"
	const files = webChart + "-- charts/web/big.yaml --\nreplicas: 2\n-- env/prod.yaml --\nreplicas: 9\n" + app
	helm := func(settings string) string {
		return files + "  source: {path: charts/web, helm: {" + settings + "}}\n"
	}
	play(t, map[string]scenario{
		"value files": {
			files: helm("releaseName: one, valueFiles: [b*.yaml, gone.yaml], ignoreMissingValueFiles: true"),
			want:  []string{own, "Application/web: shop/one=2"},
		},
		"an object replaces text": {
			files: helm("values: 'replicas: 3', valuesObject: {a: 1}"),
			want:  []string{own, "Application/web: shop/web=1"},
		},
		"parameters win": {
			files: helm("values: 'replicas: 3', parameters: [{name: replicas, value: '4'}]"),
			want:  []string{own, "Application/web: shop/web=4"},
		},
		"values of another source": {
			files: files + "  sources: [{ref: env}, {path: charts/web, helm: {valueFiles: [$env/env/prod.yaml]}}]\n",
			want:  []string{own, "Application/web: shop/web=9"},
		},
		"values that escape": {
			files: helm("valueFiles: [../../../x.yaml]"),
			want: []string{
				own + " (incomplete)",
				"charts/web: release-name=1",
				"error app.yaml:6 ...outside the repository...",
			},
		},
		"an overlay": {
			files: base + app + "  source: {path: base, kustomize: {namePrefix: a-, replicas: [{name: web, count: '3'}]}}\n",
			want:  []string{own, "Application/web: shop/a-web=3"},
		},
		"a folder": {
			files: `-- k/a.yaml --
@deployment a 1
-- k/b.yaml --
@deployment b 1
-- k/sub/c.yaml --
@deployment c 1
` + app + "  source: {path: k, directory: {exclude: 'b.*'}}\n",
			want: []string{".: Application:web b=1 c=1", "Application/web: shop/a=1"},
		},
		"a remote chart": {
			files: app + "  source: {chart: db, repoURL: charts.example.com}\n",
			want: []string{
				own + " (incomplete)",
				"skipped app.yaml: ...chart db of oci://charts.example.com has not been fetched",
			},
		},
		"in an environment": {
			helm(""),
			loader.Options{
				Paths:        []string{"."},
				Environments: []loader.Environment{{Name: "live", Sources: []loader.Source{{Path: "app.yaml"}}}},
			},
			[]string{"live: Application:web shop/web=1"},
		},
	})
}
