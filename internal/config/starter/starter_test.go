package starter

import (
	"fmt"
	"slices"
	"testing"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/loader"
)

func TestEnvironmentsAreGuessedFromNames(t *testing.T) {
	s := &Survey{
		charts:      []string{"charts/api", "charts/web"},
		overlays:    []string{"overlays/prod", "overlays/dev-tools"},
		inventories: []string{"clusters/prod.yaml"},
		files: []string{
			"charts/api/ci/prod-values.yaml", "charts/api/values.yaml", "charts/web/values-prod.yaml",
			"charts/web/values-prod.us.yaml", "deploy/prod.yaml", "values/api/staging.yaml",
		},
	}
	var got []string
	for _, e := range s.guessEnvironments() {
		for _, source := range e.Sources {
			got = append(got, fmt.Sprintf("%s on %q: %s %v", e.Name, e.Nodes.Inputs(), source.Path, source.Values))
		}
	}
	want := []string{
		`charts-web-values-prod-us on "clusters/prod.yaml": charts/web [charts/web/values-prod.us.yaml]`,
		`prod on "clusters/prod.yaml": charts/web [charts/web/values-prod.yaml]`,
		`prod on "clusters/prod.yaml": overlays/prod []`,
		`staging on "": charts/api [values/api/staging.yaml]`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOddNamesSurviveInTheConfig(t *testing.T) {
	for _, name := range []string{"no", "1.30", "a: b #c", "two\nlines", "배포", "-"} {
		s := &Survey{inventories: []string{name}, charts: []string{name}, broken: []string{name}}
		read, err := config.Parse("", config.FileName, []byte(s.Config()), nil)
		if err != nil || read.Nodes[0].Path != name {
			t.Errorf("%q: %v\n%s", name, err, s.Config())
		}
	}
}

func TestClustersAreNamedByWhatTellsThemApart(t *testing.T) {
	var clusters []loader.Environment
	for _, root := range []string{"clusters/prod/00", "clusters/dev/00", "clusters/dev/01", "eu/edge", "us/edge", "lab"} {
		clusters = append(clusters, loader.Environment{Name: root, Sources: []loader.Source{{Path: root}}})
	}
	var got []string
	for _, e := range new(Survey).clusterEnvironments(clusters) {
		got = append(got, e.Name)
	}
	if want := []string{"prod-00", "dev-00", "dev-01", "eu-edge", "us-edge", "lab"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
