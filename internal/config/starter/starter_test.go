package starter

import (
	"fmt"
	"slices"
	"testing"

	"github.com/schedlint/schedlint/internal/config"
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
			got = append(got, fmt.Sprintf("%s on %q: %s %v", e.Name, e.Nodes, source.Path, source.Values))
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
		if err != nil || read.Nodes != name {
			t.Errorf("%q: %v\n%s", name, err, s.Config())
		}
	}
}
