package finding

import (
	"slices"
	"testing"

	"github.com/schedlint/schedlint/internal/source"
)

func stalledDrain() Finding {
	return Finding{
		Rule: "drain-stalls", Severity: Warning, Unit: "deploy", Field: "spec.replicas", Scenario: "drain=n1",
		Object:  Object{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"},
		Message: "2 pods stay", Location: source.Location{Path: "web.yaml", Line: 7},
	}
}

func TestWhatMakesAnotherFinding(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*Finding)
		same   bool
	}{
		"location": {func(f *Finding) { f.Location = source.Location{Path: "moved.yaml", Line: 90} }, true},
		"message":  {func(f *Finding) { f.Message = "3 pods stay" }, true},
		"severity": {func(f *Finding) { f.Severity = Error }, true},
		"target":   {func(f *Finding) { f.Scenario = "drain=n2" }, true},
		"scenario": {func(f *Finding) { f.Scenario = "rollout" }, false},
		"rule":     {func(f *Finding) { f.Rule = "other" }, false},
		"unit":     {func(f *Finding) { f.Unit = "other" }, false},
		"field":    {func(f *Finding) { f.Field = "spec.other" }, false},
		"group":    {func(f *Finding) { f.Object.Group = "other" }, false},
		"same text": {func(f *Finding) {
			f.Object.Namespace = "sho"
			f.Object.Name = "pweb"
		}, false},
	} {
		changed := stalledDrain()
		test.change(&changed)
		if same := changed.Identity().Fingerprint() == stalledDrain().Identity().Fingerprint(); same != test.same {
			t.Errorf("%s: same is %v", name, same)
		}
	}
}

func TestWithoutAnObjectThePathAndMessageCount(t *testing.T) {
	of := func(path, message string) Identity {
		return Finding{Rule: LoadError, Message: message, Location: source.Location{Path: path}}.Identity()
	}
	first := of("a.yaml", "line 3: bad value in web.yaml:4:10")
	if moved := of("a.yaml", "line 30: bad value in web.yaml:44:2"); moved != first {
		t.Errorf("moved lines give %+v, want %+v", moved, first)
	}
	if of("b.yaml", "line 3: bad value in web.yaml:4:10") == first || of("a.yaml", "line 3: bad key") == first {
		t.Error("another path or message has the same identity")
	}
}

func TestFingerprintsAreStableAndDistinct(t *testing.T) {
	const stored = "71e7a1d3b0f7fb399f64e1f8e23790d4"
	if got := Fingerprints(
		[]Finding{stalledDrain(), stalledDrain()},
	); !slices.Equal(
		got,
		[]string{stored, stored + "-2"},
	) {
		t.Errorf("got %v", got)
	}
}
