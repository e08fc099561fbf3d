package loader_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/schedlint/schedlint/loader"
)

const chart = `
-- Chart.yaml --
@chart web
-- values.yaml --
replicas: 1
-- templates/web.yaml --
@deployment web {{ .Values.replicas }}
`

func TestValues(t *testing.T) {
	const files = chart + "-- a.yaml --\nreplicas: 2\n-- b.yaml --\nreplicas: 3\n"
	with := func(values ...string) loader.Options { return loader.Options{Values: values} }
	play(t, map[string]scenario{
		"the last file wins": {files, with("a.yaml", "b.yaml"), []string{".: web=3"}},
		"--set beats files": {
			files,
			loader.Options{Values: []string{"a.yaml"}, Set: []string{"x=1,replicas=4"}},
			[]string{".: web=4"},
		},
		"a missing file": {
			files,
			with("c.yaml"),
			[]string{"error c.yaml:1 cannot read the values file c.yaml...", "skipped .: its values cannot be read"},
		},
		"a broken file": {
			chart + "-- a.yaml --\na:\n\tb: 1\n",
			with("a.yaml"),
			[]string{"error a.yaml:2 ...tab...", "skipped .:..."},
		},
		"a list": {
			chart + "-- a.yaml --\n- 1\n",
			with("a.yaml"),
			[]string{"error a.yaml:1 ...must hold a mapping..."},
		},
		"a key twice": {
			chart + "-- a.yaml --\nreplicas: 2\nreplicas: 6\n",
			with("a.yaml"),
			[]string{".: web=6", "warning a.yaml:2 ...twice..."},
		},
		"a list of values": {
			files: chart + "-- values.yaml --\n- a\n",
			want:  []string{"error values.yaml:1 the file must hold a mapping of keys to values..."},
		},
		"a bad version": {
			files: "-- Chart.yaml --\napiVersion: v2\nname: web\nversion: latest\n",
			want:  []string{`error Chart.yaml:3 ..."latest" is invalid...`},
		},
		"broken defaults": {
			files: chart + "-- values.yaml --\na: 1\nb:\n\tc: 1\n",
			want:  []string{"error values.yaml:3 ...tab..."},
		},
		"no chart": {"-- web.yaml --\n@deployment web 1\n", loader.Options{Set: []string{"a=1"}},
			[]string{".: web=1", "skipped : values were given, but there is no chart..."}},
		"the release": {
			chart + "-- templates/web.yaml --\n@deployment \"{{.Release.Name}}-{{.Release.Namespace}}\" 1\n",
			loader.Options{ReleaseName: "one", Namespace: "shop"},
			[]string{".: shop/one-shop=1"},
		},
	})
}

func TestValuesAsPeopleSaveThem(t *testing.T) {
	wide := "\xff\xfe"
	for _, unit := range utf16.Encode([]rune("replicas: 5\r\n")) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	for name, text := range map[string]string{
		"UTF-16":          wide,
		"BOM":             "\ufeffreplicas: 5",
		"JSON":            "{\n\t\"replicas\": 5, \"a\": \"\\/\"\n}",
		"directive":       "%YAML 1.2\n---\nreplicas: 5\n",
		"empty documents": "---\n---\nreplicas: 5\n---\n",
		"merge":           "a: &a {replicas: 5}\n<<: *a\n",
		"two documents":   "replicas: 1\n---\nreplicas: 5\n",
	} {
		t.Run(name, func(t *testing.T) {
			dir := repository(t, chart)
			write(t, dir, "mine.yaml", text)
			expect(t, load(t, dir, loader.Options{Values: []string{"mine.yaml"}}), ".: web=5")
			write(t, dir, "values.yaml", text)
			expect(t, load(t, dir, loader.Options{}), ".: web=5")
		})
	}
}

func TestDependencies(t *testing.T) {
	const parent = `
-- Chart.yaml --
@chart shop
dependencies:
- {name: web, version: 0.1.0, alias: front, tags: [ui]}
- {name: web, version: 0.1.0, alias: back}
- {name: db, version: 0.1.0, alias: store, condition: store.enabled}
-- values.yaml --
front: {replicas: 2}
store: {enabled: false}
-- charts/web/Chart.yaml --
@chart web
-- charts/web/values.yaml --
replicas: 1
-- charts/web/templates/web.yaml --
@deployment "{{.Chart.Name}}" {{ .Values.replicas }}
`
	play(t, map[string]scenario{
		"aliases": {files: parent, want: []string{".: back=1 front=2"}},
		"tags":    {parent, loader.Options{Set: []string{"tags.ui=false"}}, []string{".: back=1"}},
		"a missing one that is switched on": {
			parent,
			loader.Options{Set: []string{"store.enabled=true"}},
			[]string{
				".: back=1 front=2 (incomplete)",
				"error Chart.yaml:7 chart shop depends on db...run helm dependency build .",
			},
		},
		"a cycle": {files: `
-- a/Chart.yaml --
@chart a
dependencies: [{name: b, repository: "file://../b"}]
-- b/Chart.yaml --
@chart b
dependencies: [{name: a, repository: "file://../a"}]
`, want: []string{"error a/Chart.yaml:1 ...cycle..."}},
		"a broken archive": {
			files: chart + "-- charts/db-1.tgz --\nnot an archive\n",
			want:  []string{"error charts/db-1.tgz:1 cannot unpack..."},
		},
		"a library alone": {
			files: "-- Chart.yaml --\n@chart lib\ntype: library\n",
			want:  []string{"skipped .: it is a library chart..."},
		},
	})
}

func TestRendering(t *testing.T) {
	hook := func(name, events string) string {
		return "---\n{apiVersion: v1, kind: Pod, metadata: {name: " + name + ", annotations: {helm.sh/hook: '" + events + "'}}}\n"
	}
	served := func(api string) string {
		return chart + "-- templates/web.yaml --\n@deployment web {{ .Capabilities.APIVersions.Has \"" + api + "\" | ternary 1 0 }}\n"
	}
	play(t, map[string]scenario{
		"hooks": {
			files: chart + "-- templates/hooks.yaml --\n" +
				hook("a", "pre-install,pre-delete") +
				hook("b", "post-upgrade") +
				hook("c", "pre-delete") +
				hook("d", "post-rollback") +
				hook("e", "test-success"),
			want: []string{".: web=1 Pod:a Pod:b"},
		},
		"kinds are served":     {files: served("policy/v1/PodDisruptionBudget"), want: []string{".: web=1"}},
		"removed APIs are not": {files: served("policy/v1beta1"), want: []string{".: web=0"}},
		"nor those of the future": {
			served("resource.k8s.io/v1"),
			loader.Options{KubeVersion: "1.33"},
			[]string{".: web=0"},
		},
		"more can be given": {
			served("keda.sh/v1alpha1"),
			loader.Options{APIVersions: []string{"keda.sh/v1alpha1"}},
			[]string{".: web=1"},
		},
		"a parse error": {
			files: chart + "-- templates/x.yaml --\n\n{{ nonsense }}\n",
			want:  []string{`error templates/x.yaml:2 ...function "nonsense" not defined...`},
		},
		"a nil value": {
			files: chart + "-- templates/x.yaml --\n\n\n{{ .Values.a.b }}\n",
			want:  []string{"error templates/x.yaml:3 ...<.Values.a.b>: nil pointer..."},
		},
		"bad output, at the template's line": {
			files: chart + "-- templates/x.yaml --\n{{/*\n\n*/}}\n{{- if true }}\na: 1\n b: 2\n{{- end }}\n",
			want:  []string{".: web=1 (incomplete)", "error templates/x.yaml:6 in this template's output: ..."},
		},
		"a schema that refers elsewhere is passed over": {
			files: chart + "-- values.schema.json --\n{\"$ref\": \"other.json\"}\n",
			want:  []string{".: web=1"},
		},
		"a variable is not held against the schema": {
			chart + "-- values.schema.json --\n{\"properties\": {\"replicas\": {\"type\": \"integer\"}}}\n",
			loader.Options{Set: []string{"replicas=${N:=4}"}},
			[]string{".: web=4"},
		},
		"a schema's verdict hides the value": {
			chart + `-- values.schema.json --
{"properties": {"key": {"pattern": "^a"}}}
-- a.yaml --

key: hunter2
`,
			loader.Options{
				Values: []string{"a.yaml"},
			},
			[]string{"error a.yaml:2 the value key breaks the schema of chart web: it does not match pattern..."},
		},
	})
}

func TestRandomNamesAreTheSameInEveryRun(t *testing.T) {
	dir := repository(t, chart+"-- templates/web.yaml --\n@deployment \"web-{{randAlpha\t8|lower}}\" 1\n")
	first := describe(load(t, dir, loader.Options{}))
	second := describe(load(t, dir, loader.Options{}))
	if !slices.Equal(first, second) || !strings.HasPrefix(first[0], ".: web-") {
		t.Errorf("got %q, then %q", first, second)
	}
}
