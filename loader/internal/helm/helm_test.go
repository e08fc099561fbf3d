package helm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/testing/fixture"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

const shop = `
-- Chart.yaml --
apiVersion: v2
name: shop
version: 1.0.0
dependencies: [{name: db, version: 1.0.0, condition: db.enabled}]
-- values.yaml --
replicas: 1
decoy: 1
db: {enabled: false}
-- templates/_helpers.tpl --
{{- define "tier" -}}
tier: gold
{{- end }}
-- templates/web.yaml --
kind: Deployment
{{- /* nothing comes of this line */}}
replicas: {{ required "replicas is needed" .Values.replicas }}
{{ include "tier" . }}
-- charts/db/Chart.yaml --
{apiVersion: v2, name: db, version: 1.0.0}
-- charts/db/templates/db.yaml --
kind: StatefulSet
`

func render(t *testing.T, files disk.FS, values ...helm.Values) (*helm.Release, helm.Output, error) {
	t.Helper()
	request := helm.Request{Chart: files.Base, Values: values, KubeVersion: kube.Default}
	release, err := new(helm.ChartCache).Prepare(files, request)
	if err != nil {
		t.Fatal(err)
	}
	output, err := release.Render()
	return release, output, err
}

func TestLaterValuesWinAndSwitchSubchartsOn(t *testing.T) {
	earlier := helm.Values{YAML: []byte("{replicas: 2, db: {enabled: true}}")}
	later := helm.Values{Set: "replicas=3"}
	_, output, err := render(t, fixture.Repository(t, shop), earlier, later)
	got := map[string]string{}
	for _, template := range output.Templates {
		got[template.Name] = strings.TrimSpace(template.Text)
	}
	want := map[string]string{
		"shop/charts/db/templates/db.yaml": "kind: StatefulSet",
		"shop/templates/web.yaml":          "kind: Deployment\nreplicas: 3\ntier: gold",
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestAFailureNamesTheTemplatesLine(t *testing.T) {
	files := fixture.Repository(t, shop)
	_, _, err := render(t, files, helm.Values{Set: "replicas=null"})
	got := problem.From(err, "")
	atTheLine := got.Path == files.Abs("templates/web.yaml") && got.Line == 3
	if !atTheLine || !strings.HasSuffix(got.Message, "replicas is needed") {
		t.Errorf("got %+v", *got)
	}
}

func TestLinesLeadThroughNamedTemplates(t *testing.T) {
	files := fixture.Repository(t, shop)
	release, output, _ := render(t, files)
	var got []string
	for _, line := range release.Lines(output.Templates[0])[:3] {
		got = append(got, fmt.Sprint(files.Show(line.Place.Path), ":", line.Number))
	}
	want := []string{"templates/web.yaml:1", "templates/web.yaml:3", "templates/_helpers.tpl:2"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestProbeFindsTheValueAndNotItsLookalike(t *testing.T) {
	files := fixture.Repository(t, shop)
	valuesByWantedLayer := map[int][]helm.Values{
		helm.FromChart: nil,
		0:              {{YAML: []byte("replicas: 1")}, {YAML: []byte("decoy: 1")}},
	}
	for layer, values := range valuesByWantedLayer {
		release, output, _ := render(t, files, values...)
		answer := release.Probe(
			helm.Question{Document: output.Templates[0].Documents()[0], Field: source.Field{"replicas"}},
		)
		if !answer.Found || answer.Supplier.Layer != layer || answer.Supplier.Key.String() != "replicas" {
			t.Errorf("want layer %d, got %+v", layer, answer)
		}
	}
}

func TestServedAPIsAreThoseOfTheRelease(t *testing.T) {
	const policy = "admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy"
	before := helm.ServedAPIs(29)
	after := helm.ServedAPIs(30)
	if slices.Contains(before, policy) || !slices.Contains(after, policy) || slices.Contains(after, "policy/v1beta1") {
		t.Errorf("1.29 serves %v, and 1.30 %v", before, after)
	}
}
