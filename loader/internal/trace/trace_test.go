package trace_test

import (
	"fmt"
	"testing"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/testing/fixture"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/trace"
)

const repository = `
-- Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0}
-- values.yaml --
image: web
count: 2
-- prod.yaml --
count: 5
-- templates/web.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: {{ .Values.count }}
  paused: false
-- release.yaml --
kind: HelmRelease
spec:
  values:
    count: 7
  text: |
    other: 1
    count: 8
  password: hunter2
`

func TestAChartsFieldLeadsToTheLineToEdit(t *testing.T) {
	files := &trace.Files{FS: fixture.Repository(t, repository)}
	release := files.Abs("release.yaml")
	inFile := helm.Values{Path: files.Abs("prod.yaml"), YAML: []byte("count: 5")}
	inObject := helm.Values{Path: release, Field: source.Dotted("spec.values"), YAML: []byte("count: 7")}
	inString := helm.Values{
		Path:     release,
		Field:    source.Dotted("spec.text"),
		InString: true,
		YAML:     []byte("other: 1\ncount: 8\n"),
	}
	for _, test := range []struct {
		values      helm.Values
		field, want string
		editable    bool
	}{
		{helm.Values{}, "spec.replicas", "values.yaml:2", true},
		{helm.Values{}, "spec.paused", "templates/web.yaml:6", false},
		{helm.Values{Set: "count=3"}, "spec.replicas", "templates/web.yaml:5", false},
		{inFile, "spec.replicas", "prod.yaml:1", true},
		{inObject, "spec.replicas", "release.yaml:4", true},
		{inString, "spec.replicas", "release.yaml:7", true},
	} {
		request := helm.Request{Chart: files.Base, Values: []helm.Values{test.values}, KubeVersion: kube.Default}
		chart := trace.Chart{Files: files, Runner: render.InProcess{}, Request: request}
		output := chart.Runner.Run(render.Job{Files: files.FS, Chart: &request}).Chart
		object := chart.Template(output.Templates[0]).Read(manifest.Options{Rendered: true}).Objects[0]
		traced := trace.Of(object).Trace(source.Dotted(test.field))
		got := fmt.Sprint(traced.Location.Path, ":", traced.Location.Line)
		editable := traced.Site.Manual == ""
		if got != test.want || editable != test.editable {
			t.Errorf("want %s, got %s with %+v", test.want, got, traced.Site)
		}
	}
}

func TestALineThatMayBeSecretIsNotShown(t *testing.T) {
	files := &trace.Files{FS: fixture.Repository(t, repository)}
	for line, want := range map[int]string{4: "    count: 7", 8: "", 99: ""} {
		if got := files.Line(files.Abs("release.yaml"), line); got.Excerpt != want || got.Line != line {
			t.Errorf("line %d: got %+v", line, got)
		}
	}
}
