package loader_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/source/origin"
	"github.com/schedlint/schedlint/loader"
)

// deployment finds the one whose name holds "web", in the last unit with one.
func deployment(t testing.TB, result loader.Result) *manifest.Object {
	t.Helper()
	var found *manifest.Object
	for _, unit := range result.Units {
		for _, object := range unit.Objects {
			if object.Ref.Kind == "Deployment" && strings.Contains(object.Ref.Name, "web") {
				found = object
			}
		}
	}
	if found == nil {
		t.Fatalf("no Deployment in %q", describe(result))
	}
	return found
}

// place writes where a field is shown, the related places, and after an arrow
// where it is edited.
func place(object *manifest.Object, field string) string {
	path := source.Dotted(strings.Replace(field, "pod.", "spec.template.spec.", 1))
	location, related := object.Origin.Locate(path)
	text := fmt.Sprintf("%s:%d", location.Path, location.Line)
	if location.Rendered != "" {
		text = location.Path + " showing " + strings.TrimSpace(location.Rendered)
	}
	for _, other := range related {
		text += fmt.Sprintf(" via %s:%d", other.Location.Path, other.Location.Line)
	}
	site := object.Origin.(origin.Editable).EditSite(path)
	switch {
	case site.Manual != "":
		return text + " -> " + site.Manual
	case site.EndLine > 0:
		return text + fmt.Sprintf(" -> %d-%d %s", site.Line, site.EndLine, site.Field)
	}
	return text + fmt.Sprintf(" -> %d %s", site.Line, site.Field)
}

func expectPlaces(t *testing.T, files string, options loader.Options, want map[string]string) {
	t.Helper()
	dir := repository(t, files)
	object := deployment(t, load(t, dir, options))
	for field, wanted := range want {
		if got := place(object, field); !resembles(got, wanted) {
			t.Errorf("%s:\n got %s\nwant %s", field, got, wanted)
		}
	}
}

func expectReplicas(t *testing.T, files string, options loader.Options, want string) {
	t.Helper()
	expectPlaces(t, files, options, map[string]string{"spec.replicas": want})
}

const tracedChart = `
-- Chart.yaml --
@chart web
-- values.yaml --
decoy: {replicas: 2}
minimum: 2
server:
  replicas: 2
  strategy: {}
  tolerations: []
  resources:
    requests:
      cpu: 1
      memory: 1Gi
  affinity: |
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - labelSelector: {matchLabels: {app: {{ .Release.Name }}}}
          topologyKey: zone
global: {class: low}
-- templates/_pod.tpl --
{{- define "pod" -}}
# schedlint:ignore some-rule it is known
nodeSelector:
  disk: ssd
priorityClassName: {{ .Values.global.class | quote }}
{{- end }}
-- templates/config.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}
-- templates/web.yaml --
{{- /* The lines of the output
are not those of this file. */ -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    sum: {{ include (print .Template.BasePath "/config.yaml") . | sha256sum }}
spec:
  replicas: {{ .Values.server.replicas }}
  minReadySeconds: 2
  revisionHistoryLimit: {{ add 1 1 }}
  strategy: {{- toYaml .Values.server.strategy | nindent 4 }}
  template:
    spec:
      {{- include "pod" . | nindent 6 }}
      {{- with .Values.server.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
      affinity:
        {{- tpl .Values.server.affinity . | nindent 8 }}
      containers:
        - name: web
          resources:
            {{- toYaml .Values.server.resources | nindent 12 }}
-- prod.yaml --
other: 1
---
server:
  resources: {requests: {cpu: 3}}
`

func TestChartLines(t *testing.T) {
	const template = " -> the field comes from a template"
	const term = "pod.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.0"
	expectPlaces(t, tracedChart, loader.Options{Values: []string{"prod.yaml"}}, map[string]string{
		"":                                     "templates/web.yaml:4" + template,
		"spec.replicas":                        "values.yaml:4 via templates/web.yaml:10 -> 1 server.replicas",
		"spec.minReadySeconds":                 "templates/web.yaml:11" + template,
		"spec.revisionHistoryLimit":            "templates/web.yaml:12" + template,
		"spec.paused":                          "templates/web.yaml:9" + template,
		"spec.strategy.rollingUpdate.maxSurge": "values.yaml:5 via templates/web.yaml:13 -> 1 server.strategy.rollingUpdate.maxSurge",
		"pod.tolerations":                      "values.yaml:6 via templates/web.yaml:15 -> 1 server.tolerations",
		"pod.nodeSelector.disk":                "templates/_pod.tpl:4" + template,
		"pod.priorityClassName":                "values.yaml:16 via templates/_pod.tpl:5 -> 1 global.class",
		term + ".topologyKey":                  "values.yaml:15 via templates/web.yaml:21 -> the field is written inside a string",
		term:                                   "values.yaml:14 via templates/web.yaml:21 -> ...",
		"pod.containers.0.resources.requests.cpu":    "prod.yaml:4 via templates/web.yaml:25 -> 3 server.resources.requests.cpu",
		"pod.containers.0.resources.requests.memory": "values.yaml:10 via templates/web.yaml:25 -> 1 server.resources.requests.memory",
	})
}

func TestValueLines(t *testing.T) {

	const template = " via charts/web/templates/web.yaml:5 -> "
	const global = `-- web/templates/web.yaml --
@deployment web {{ .Values.global.n }}
-- web/values.yaml --
global: {'n': 5}
-- shop/values.yaml --

global: {'n': 5}
`
	const generated = webChart + `-- apps/kustomization.yaml --
namespace: apps
resources: [web.yaml]
configMapGenerator: [{name: v, files: [values.yaml], options: {disableNameSuffixHash: true}}]
`
	for name, s := range map[string]struct {
		files   string
		options loader.Options
		want    string
	}{
		"--set":          {chart, loader.Options{Set: []string{"replicas=1"}}, "templates/web.yaml:5 via ... -> the value comes from --set replicas"},
		"the parent's":   {files: umbrella, want: "shop/values.yaml:1 via web/templates/web.yaml:5 -> 1 web.replicas"},
		"the subchart's": {files: umbrella + "-- shop/values.yaml --\n", want: "web/values.yaml:1 via web/templates/web.yaml:5 -> 1 replicas"},
		"a global":       {files: umbrella + global, want: "shop/values.yaml:2 via web/templates/web.yaml:5 -> 2 global.n"},
		"a HelmRelease": {files: webChart + "-- r.yaml --\n" + release + `  values:
    replicas: 1
`, want: "r.yaml:7" + template + "1 spec.values.replicas"},
		"an Application's text": {files: webChart + "-- a.yaml --\n" + application + `  source:
    path: charts/web
    helm:
      values: |
        a: 1
        replicas: 2
`,
			want: "a.yaml:11" + template + "10-11 replicas"},
		"a generated ConfigMap": {files: generated + `-- apps/values.yaml --

replicas: 2
-- apps/web.yaml --
` + release + "  valuesFrom: [{kind: ConfigMap, name: v}]\n",
			want: "apps/values.yaml:2" + template + "2 replicas"},
		"a patched HelmRelease": {files: webChart + "-- k/r.yaml --\n" + release + `-- k/kustomization.yaml --
resources: [r.yaml]
patches:
- target: {kind: HelmRelease}
  patch: |
    - op: add
      path: /spec/values
      value: {replicas: 5}
`, want: "k/kustomization.yaml:7" + template + "5-7 [0].value.replicas"},
		"an inflated chart": {files: webChart + `-- kustomization.yaml --
helmCharts:
- name: web
  releaseName: web
  valuesInline:
    replicas: 2
`,
			want: "kustomization.yaml:5" + template + "1 helmCharts[0].valuesInline.replicas"},
		"a template that is parsed again": {files: chart + `-- templates/web.yaml --
{{- define "web" }}
@deployment web {{ .Values.replicas }}
{{- end }}
{{ $web := include "web" . | fromYaml }}{{ $_ := set $web.spec "paused" true }}{{ toYaml $web }}
`, want: "values.yaml:1 via templates/web.yaml:13 -> 1 replicas"},
	} {
		t.Run(name, func(t *testing.T) { expectReplicas(t, s.files, s.options, s.want) })
	}
}

func TestArchiveLines(t *testing.T) {
	const dir = "../testdata/inputs/same/helm-tgz-dependency"
	object := deployment(t, load(t, dir, loader.Options{}))
	for field, want := range map[string]string{
		"spec.replicas":         "values.yaml:2 via charts/web-0.1.0.tgz:1 -> 1 web.replicas",
		"pod.containers.0.name": "charts/web-0.1.0.tgz showing ...name: web via ... -> the field comes from a packaged chart",
	} {
		if got := place(object, field); !resembles(got, want) {
			t.Errorf("%s: got %s, want %s", field, got, want)
		}
	}
}

const tracedOverlay = `
-- base/kustomization.yaml --
resources: [all.yaml]
namePrefix: shop-
-- base/all.yaml --
@deployment api 5
---
# schedlint:ignore in-base it is known
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 5
  minReadySeconds: 1
  template:
    spec:
      tolerations: [{key: a}]
      containers:
      - name: web
        image: shop/web:1.0
        resources: {requests: {cpu: 1, memory: 1Gi}}
      - name: proxy
        resources: {requests: {cpu: 1}}
-- ha/kustomization.yaml --
kind: Component
patches:
- path: ops.yaml
  target: {name: web}
-- ha/ops.yaml --
- op: add
  path: /spec/template/spec/tolerations/-
  value:
    key: b
-- dev/kustomization.yaml --
resources: [../base]
-- prod/kustomization.yaml --
resources: [../base]
components: [../ha]
namespace: live
replicas:
- {name: api, count: 5}
# schedlint:ignore in-count it is known
- name: shop-web
  count: 5
images: [{name: shop/web, newTag: "2.0"}]
labels: [{pairs: {tier: front}, includeTemplates: true}]
patches:
- path: cpu.yaml
- patch: |
    # schedlint:ignore in-line it is known
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      minReadySeconds: 1
-- prod/cpu.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
      - name: proxy
        resources: {requests: {cpu: 2}} # schedlint:ignore in-patch it is known
---
# schedlint:ignore in-other it is known
{apiVersion: apps/v1, kind: Deployment, metadata: {name: api}, spec: {minReadySeconds: 1}}
`

func TestOverlayLines(t *testing.T) {
	const shared = " -> the field comes from a base that several units share"
	expectPlaces(t, tracedOverlay, paths("prod"), map[string]string{
		"":                                   "base/all.yaml:14" + shared,
		"metadata.name":                      "base/all.yaml:15" + shared,
		"metadata.namespace":                 "prod/kustomization.yaml:3 -> 1 namespace",
		"spec.replicas":                      "prod/kustomization.yaml:8 -> 1 replicas[1].count",
		"spec.minReadySeconds":               "prod/kustomization.yaml:19 -> 15-19 spec.minReadySeconds",
		"spec.strategy":                      "base/all.yaml:16" + shared,
		"spec.template.metadata.labels.tier": "prod/kustomization.yaml:10 -> 1 labels[0].pairs.tier",
		"pod.tolerations.0.key":              "base/all.yaml:21" + shared,
		"pod.tolerations.1.key":              "ha/ops.yaml:4 -> 1 [0].value.key",
		"pod.containers.0.resources.requests.cpu": "prod/cpu.yaml:9 -> 1 spec.template.spec.containers[0].resources.requests.cpu",
		"pod.containers.1.resources.requests.cpu": "base/all.yaml:25" + shared,
		"pod.containers.1.image":                  "base/all.yaml showing - image: shop/web:2.0 -> the field cannot be traced...",
	})
}

func TestListIsNotTracedToOneThatWasReplaced(t *testing.T) {
	expectPlaces(t, base+`      tolerations: [{key: a}]
-- prod/kustomization.yaml --
resources: [../base]
patches: [{path: ops.yaml, target: {name: web}}, {path: more.yaml, target: {name: web}}]
-- prod/ops.yaml --
- {op: replace, path: /spec/template/spec/tolerations, value: [{key: b}]}
-- prod/more.yaml --
- {op: add, path: /spec/template/spec/tolerations/-, value: {key: c}}
`, loader.Options{}, map[string]string{"pod.tolerations": "prod/ops.yaml:1 -> 1 [0].value"})
}

func TestOutputIsCutAndTrimmedAsByHelm(t *testing.T) {
	const other = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n"
	const web = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: {{ .Values.replicas }}
  paused: true
`
	for name, template := range map[string]string{
		"joined to the separator":  other + "---\n{{- if true -}}\n" + web + "{{- end }}\n",
		"on the separator's line":  other + "\n\n--- " + web,
		"a comment joined to it":   other + "---\n{{- /* x */ -}} # web\n" + web,
		"first line indented":      "\n\t\n{{ if true }}\n  " + web + "{{ end }}\n",
		"tabs after the last line": "\n\n{{ if true }}\n" + web + "\t{{ end }}\n---\n" + other,
	} {
		t.Run(name, func(t *testing.T) {
			expectPlaces(t, chart+"-- templates/web.yaml --\n"+template, loader.Options{}, map[string]string{
				"spec.paused":   "templates/web.yaml:9 -> ...template",
				"spec.replicas": "values.yaml:1 via templates/web.yaml:8 -> 1 replicas",
			})
		})
	}
}

const baseAndOverlay = base + "-- prod/kustomization.yaml --\nresources: [../base]\n"

func TestRewrittenValueIsNotBlamedOnTheBase(t *testing.T) {
	const want = "prod/kustomization.yaml showing replicas: 6 -> the field cannot be traced..."
	for _, rewrite := range []string{
		"transformers: [count.yaml]\n-- prod/count.yaml --\n" +
			"{apiVersion: builtin, kind: ReplicaCountTransformer, metadata: {name: p}, replica: {name: web, count: 6}, fieldSpecs: [{path: spec/replicas}]}\n",
		"configMapGenerator: [{name: sizes, literals: [web=6]}]\n" +
			"replacements: [{source: {kind: ConfigMap, fieldPath: data.web}, targets: [{select: {kind: Deployment}, fieldPaths: [spec.replicas]}]}]\n",
	} {
		expectReplicas(t, baseAndOverlay+rewrite, loader.Options{}, want)
	}
}

func TestBaseOfOneOverlayMayBeEdited(t *testing.T) {
	expectReplicas(t, baseAndOverlay, loader.Options{}, "base/web.yaml:5 -> 1 spec.replicas")
}

func TestPlainLines(t *testing.T) {
	const list = `-- all.yaml --
kind: Other
---
apiVersion: v1
kind: List
items:
- {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1}}
`
	expectPlaces(t, list, loader.Options{}, map[string]string{"spec.paused": "all.yaml:6 -> 3 items[0].spec.paused"})
}

func TestStreamLines(t *testing.T) {
	stdin := func(text string) loader.Options {
		return loader.Options{Paths: []string{"-"}, Stdin: strings.NewReader(text)}
	}
	plain := expand("@deployment web 1")
	expectReplicas(t, "", stdin(plain), "<stdin>:5 -> the input is a stream, not a file")
	printed := "---\n# Source: web/templates/web.yaml\n" + plain
	const via = " via <stdin>:7 -> ...template"
	expectReplicas(t, webChart, stdin(printed), "charts/web/templates/web.yaml:5"+via)
	expectReplicas(t, "", stdin(printed), "web/templates/web.yaml showing replicas: 1"+via)
}

func TestIgnoreCommentsReachTheObject(t *testing.T) {
	for files, want := range map[string]string{
		tracedChart:   "some-rule templates/_pod.tpl:2",
		tracedOverlay: "in-base base/all.yaml:12, in-patch prod/cpu.yaml:9, in-line prod/kustomization.yaml:14, in-count prod/kustomization.yaml:6",
	} {
		dir := repository(t, files)
		var got []string
		for _, ignore := range deployment(t, load(t, dir, loader.Options{})).Ignores {
			got = append(got, fmt.Sprintf("%s %s:%d", ignore.Rule, ignore.Location.Path, ignore.Location.Line))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func TestSecretsStayOutOfExcerpts(t *testing.T) {
	dir := repository(t, chart+"-- templates/s.yaml --\nkind: Secret\nstringData:\n  a: hunter2 {{ fail \"no\" }}\n")
	problems := load(t, dir, loader.Options{}).Problems
	if len(problems) != 1 || strings.Contains(fmt.Sprint(problems), "hunter2") {
		t.Errorf("got %+v", problems)
	}
}
