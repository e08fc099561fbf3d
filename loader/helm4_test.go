package loader_test

import (
	"os/exec"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader"
)

const chartForHelm4 = `
-- helmfile.yaml --
releases: [{name: release-name, chart: ./chart, values: [own.yaml]}]
-- own.yaml --
merged: {own: 1}
erased: null
sub: {kept: 1}
-- chart/Chart.yaml --
{apiVersion: v2, name: chart, version: 1.0.0}
-- chart/values.yaml --
top: null
nested: {gone: null, deeper: {gone: null}, list: [null]}
merged: {gone: null}
erased: 1
sub: {erased: null}
-- chart/charts/sub/Chart.yaml --
{apiVersion: v2, name: sub, version: 1.0.0}
-- chart/charts/sub/values.yaml --
{erased: 1, kept: 1, gone: null}
-- chart/templates/values.yaml --
{{- $more := dict "major" (semver .Capabilities.HelmVersion.Version).Major "yaml" (mustToYaml (list 1)) }}
apiVersion: v1
kind: ConfigMap
metadata: {name: values}
data: {values: {{ list .Values $more | toJson | quote }}}
`

// TestHelm4 holds schedlint, and Helm 4 if that is installed as helm4, to the same answer.
func TestHelm4(t *testing.T) {
	const want = `/values [{"merged":{"own":1},"nested":{"deeper":{},"list":[null]},"sub":{"global":{},"kept":1}},` +
		`{"major":4,"yaml":"- 1"}]` + "\n"
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(chartForHelm4)), dir); err != nil {
		t.Fatal(err)
	}
	result, err := loader.Load(loader.Options{Dir: dir})
	if err != nil || len(result.Units) != 1 {
		t.Fatalf("got %v, %v and %v", err, result.Problems, result.Skipped)
	}
	if got := listValues(result.Units[0].Objects); got != want {
		t.Errorf("schedlint gives\n%swant\n%s", got, want)
	}
	if _, err := exec.LookPath("helm4"); err != nil {
		return
	}
	command := exec.Command("helm4", "template", "chart", "--values", "own.yaml")
	command.Dir = dir
	printed, err := command.CombinedOutput()
	if got := listValues(manifest.Read("", printed, manifest.Options{Rendered: true}).Objects); got != want {
		t.Errorf("Helm 4 gives %v and\n%swant\n%s", err, printed, want)
	}
}

// These came after the release of Helm 4 that is compared with.
func TestDurationFunctions(t *testing.T) {
	const calls = `{{ durationSeconds "1m30s" }} {{ "2h" | durationMinutes }} {{ durationMilliseconds 2 }} ` +
		`{{ durationDays "36h" }} {{ mustToDuration 90 }} {{ durationHours "soon" }} {{ .Values.durationSeconds }}.`
	dir := t.TempDir()
	archive := "-- Chart.yaml --\n{apiVersion: v2, name: chart, version: 1.0.0}\n-- templates/values.yaml --\n" +
		"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: times}\ndata:\n  values: " + calls
	if err := txtar.Write(txtar.Parse([]byte(archive)), dir); err != nil {
		t.Fatal(err)
	}
	result, err := loader.Load(loader.Options{Dir: dir})
	if err != nil || len(result.Units) != 1 {
		t.Fatalf("got %v, %v and %v", err, result.Problems, result.Skipped)
	}
	if got, want := listValues(result.Units[0].Objects), "/times 90 120 2000 1.5 1m30s 0 .\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
