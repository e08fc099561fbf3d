package loader_test

import "testing"

const base = `
-- base/kustomization.yaml --
resources: [web.yaml]
-- base/web.yaml --
@deployment web 1
`

func TestOverlays(t *testing.T) {
	overlay := func(text string) string { return base + "-- prod/kustomization.yaml --\nresources: [../base]\n" + text }
	const vendored = `
-- prod/charts/db/Chart.yaml --
@chart db
-- prod/charts/db/values.yaml --
replicas: 1
-- prod/charts/db/templates/db.yaml --
@deployment "{{.Release.Name}}" {{ .Values.replicas }}
-- prod/db.yaml --
replicas: 2
`
	play(t, map[string]scenario{
		"a local chart": {
			files: overlay(`namespace: shop
helmCharts: [{name: db, releaseName: store, valuesFile: db.yaml, valuesInline: {replicas: 3}}]
`) + vendored,
			want: []string{"prod: shop/store=3 shop/web=1"},
		},
		"its file over inline values": {
			files: overlay(`helmCharts:
- {name: db, releaseName: db, valuesFile: db.yaml, valuesMerge: merge, valuesInline: {replicas: 3}}
`) + vendored,
			want: []string{"prod: db=2 web=1"},
		},
		"a chart that is not here": {
			files: overlay("helmCharts:\n- name: db\n  repo: oci://127.0.0.1:1/charts\n"),
			want: []string{
				"prod: web=1 (incomplete)",
				"error prod/kustomization.yaml:3 chart db of ...has not been fetched...",
			},
		},
		"a built-in plugin and its patch": {files: overlay(`transformers: [plugin.yaml]
-- prod/plugin.yaml --
{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: patch.yaml}
-- prod/patch.yaml --
@deployment web 4
`), want: []string{"prod: web=4"}},
		"a folder of plugins": {files: overlay(`transformers: [plugins]
-- prod/plugins/kustomization.yaml --
resources: [count.yaml]
-- prod/plugins/count.yaml --
{apiVersion: builtin, kind: ReplicaCountTransformer, metadata: {name: p}, replica: {name: web, count: 6}, fieldSpecs: [{path: spec/replicas}]}
`), want: []string{"prod: web=6"}},
		"another program": {
			files: overlay(`generators: [sops.yaml]
-- prod/sops.yaml --
{apiVersion: viaduct.ai/v1, kind: ksops, metadata: {name: s}}
`),
			want: []string{"error prod/kustomization.yaml:2 the plugin ksops is another program..."},
		},
		"deprecated fields": {files: overlay(`commonLabels: {a: b}
patchesStrategicMerge: [old.yaml]
patchesJson6902: [{target: {kind: Deployment, name: web}, patch: '[{op: replace, path: /metadata/name, value: www}]'}]
-- prod/old.yaml --
@deployment web 3
`), want: []string{"prod: www=3"}},
		"a key twice": {
			files: base + "  replicas: 2\n",
			want:  []string{"base: web=2", "warning base/web.yaml:11 ...twice..."},
		},
		"bad literals stay secret": {
			files: overlay("secretGenerator: [{name: s, literals: [a=hunter2, b]}]\n"),
			want: []string{
				"error prod/kustomization.yaml:2 Kustomize cannot build prod: a generator's literals must each be key=value; ...",
			},
		},
		"an unknown field": {
			files: overlay("replica: []\n"),
			want:  []string{`error prod/kustomization.yaml:2 ...unknown field "replica"...`},
		},
		"a count for nothing": {
			files: overlay("replicas:\n- {name: web, count: 2}\n- {name: wbe, count: 2}\n"),
			want:  []string{"error prod/kustomization.yaml:4 ...wbe..."},
		},
		"an operation that fails": {
			files: overlay("patches:\n- target: {kind: Deployment}\n  patch: '[{op: remove, path: /spec/paused}]'\n"),
			want:  []string{"error prod/kustomization.yaml:3 ...paused..."},
		},
		"an object twice": {
			files: base + `-- prod/kustomization.yaml --
resources:
- ../base
- web.yaml
-- prod/web.yaml --
@deployment web 2
`,
			want: []string{
				"error prod/kustomization.yaml:3 Kustomize cannot build prod: may not add resource with an already registered id: Deployment.v1.apps/web.[noNs]; ...",
			},
		},
		"a broken base is reported once": {
			files: overlays + "-- base/web.yaml --\nkind: Pod\n\tx: 1\n",
			want:  []string{"error base/web.yaml:2 ..."},
		},
		"a broken kustomization keeps its patches": {
			files: "-- kustomization.yaml --\nresources: [\n-- patch.yaml --\n@deployment web 1\n",
			want:  []string{"error kustomization.yaml:..."},
		},
		"an overlay over a cycle": {
			files: "-- a/kustomization.yaml --\nresources: [../b]\n-- b/kustomization.yaml --\nresources: [.]\n",
			want:  []string{"error b/kustomization.yaml:1 ...cycle: b -> b..."},
		},
		"a file that only looks like an address": {
			files: "-- kustomization.yaml --\nresources: [web@prod.yaml]\n-- web@prod.yaml --\n@deployment web 1\n",
			want:  []string{".: web=1"},
		},
	})
}

// The addresses are never used: each must be refused by reading alone.
func TestRemoteReferencesAreRefused(t *testing.T) {
	const address = "http://127.0.0.1:1/x.yaml"
	scenarios := map[string]scenario{}
	for _, line := range []string{
		"resources: ['" + address + "']",
		"Resources: ['" + address + "']",
		"bases: ['git@127.0.0.1:team/repo']",
		"components: ['file:///no/such/repo']",
		"resources: ['git::ssh://127.0.0.1:1/repo']",
		"crds: ['" + address + "']",
		"configurations: ['" + address + "']",
		"openapi: {path: '" + address + "'}",
		"patches: [{path: '" + address + "'}]",
		"patchesJson6902: [{path: '" + address + "'}]",
		"patchesStrategicMerge: ['" + address + "']",
		"replacements: [{path: '" + address + "'}]",
		"configMapGenerator: [{name: c, files: ['key=" + address + "']}]",
		"secretGenerator: [{name: s, env: '" + address + "'}]",
		"generators: ['" + address + "']",
		"validators: ['" + address + "']",
		"transformers: ['{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, PATH: \"" + address + "\"}']",
		"helmCharts: [{name: db, valuesFile: '" + address + "'}]",
	} {
		scenarios[line] = scenario{
			files: `-- top/kustomization.yaml --
resources: [../base]
-- base/kustomization.yaml --
` + line + `
-- base/charts/db/Chart.yaml --
@chart db
`,
			options: paths("top"),
			want:    []string{"error base/kustomization.yaml:1 ...has not been fetched; run schedlint fetch..."},
		}
	}
	play(t, scenarios)
}
