package fingerprint

import (
	"slices"
	"testing"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/source"
)

func stalledDrain() finding.Finding {
	return finding.Finding{
		Rule: "drain-stalls", Severity: finding.Warning, Unit: "deploy", Field: "spec.replicas", Scenario: "drain=n1",
		Object:  finding.Object{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"},
		Message: "2 pods stay", Location: source.Location{Path: "web.yaml", Line: 7},
	}
}

func TestWhatMakesAnotherFinding(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*finding.Finding)
		same   bool
	}{
		"location": {func(f *finding.Finding) { f.Location = source.Location{Path: "moved.yaml", Line: 90} }, true},
		"message":  {func(f *finding.Finding) { f.Message = "3 pods stay" }, true},
		"severity": {func(f *finding.Finding) { f.Severity = finding.Error }, true},
		"target":   {func(f *finding.Finding) { f.Scenario = "drain=n2" }, true},
		"scenario": {func(f *finding.Finding) { f.Scenario = "rollout" }, false},
		"rule":     {func(f *finding.Finding) { f.Rule = "other" }, false},
		"unit":     {func(f *finding.Finding) { f.Unit = "other" }, false},
		"field":    {func(f *finding.Finding) { f.Field = "spec.other" }, false},
		"group":    {func(f *finding.Finding) { f.Object.Group = "other" }, false},
		"same text": {func(f *finding.Finding) {
			f.Object.Namespace = "sho"
			f.Object.Name = "pweb"
		}, false},
	} {
		changed := stalledDrain()
		test.change(&changed)
		if same := Of(changed).Hash() == Of(stalledDrain()).Hash(); same != test.same {
			t.Errorf("%s: same is %v", name, same)
		}
	}
}

func TestWithoutAnObjectThePathAndMessageCount(t *testing.T) {
	of := func(path, message string) Identity {
		return Of(finding.Finding{Rule: finding.LoadError, Message: message, Location: source.Location{Path: path}})
	}
	first := of("a.yaml", "line 3: bad value in web.yaml:4:10")
	if moved := of("a.yaml", "line 30: bad value in web.yaml:44:2"); moved != first {
		t.Errorf("moved lines give %+v, want %+v", moved, first)
	}
	if of("b.yaml", "line 3: bad value in web.yaml:4:10") == first || of("a.yaml", "line 3: bad key") == first {
		t.Error("another path or message has the same identity")
	}
}

func TestHashesAreStableAndDistinct(t *testing.T) {
	const stored = "71e7a1d3b0f7fb399f64e1f8e23790d4"
	if got := Distinct(
		[]finding.Finding{stalledDrain(), stalledDrain()},
	); !slices.Equal(
		got,
		[]string{stored, stored + "-2"},
	) {
		t.Errorf("got %v", got)
	}
}
