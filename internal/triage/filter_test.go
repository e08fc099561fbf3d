package triage

import (
	"testing"

	"github.com/schedlint/schedlint/internal/baseline"
	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// stalls is a warning about two pods of the unit "shop".
var stalls = finding.Finding{
	Rule:     "drain-stalls",
	Severity: finding.Warning,
	Message:  "the drain stalls",
	Scenario: "drain=n1",
	Unit:     "shop",
	Object:   finding.Object{Kind: "Deployment", Name: "web"},
	Field:    "spec.replicas",
	Location: source.Location{Path: "web.yaml", Line: 7},
	Size:     2,
}

// setup is what a filter is made from. An option changes it for one finding.
type setup struct {
	dir      disk.Dir
	settings Settings
	config   config.Config
	base     *Comparison
}

type option func(*setup, finding.Finding)

func configuredAs(severity finding.Severity) option {
	return func(s *setup, f finding.Finding) {
		s.config.Rules = map[string]config.Rule{f.Rule: {Severity: severity}}
	}
}

func enabled(s *setup, f finding.Finding) { s.settings.Enable = []string{f.Rule} }

func disabled(s *setup, f finding.Finding) { s.settings.Disable = []string{f.Rule} }

func ignored(s *setup, f finding.Finding) { s.config.Ignore = []config.Ignore{{Rule: f.Rule}} }

func ignoredElsewhere(s *setup, f finding.Finding) {
	s.config.Ignore = []config.Ignore{{Rule: f.Rule, Object: "Deployment/api"}}
}

func inBaseline(s *setup, f finding.Finding) {
	s.settings.Baseline = baseline.New(s.dir, baseline.DefaultPath)
	s.settings.Baseline.Add(f, nil)
}

func inBase(s *setup, f finding.Finding) {
	files := disk.New(disk.Confinement{Dir: s.dir}, nil)
	plain := &config.Config{}
	unit := manifest.NewUnit(f.Unit)
	s.base = NewComparison(files, NewFilter(Settings{MinSeverity: finding.Warning}, plain, nil, nil))
	s.base.Add(unit, []finding.Finding{f}, NewIgnores(plain), false)
	s.base.Predecessors[f.Unit] = Predecessor{Units: []*manifest.Unit{unit}}
}

func onlyErrors(s *setup, _ finding.Finding) { s.settings.MinSeverity = finding.Error }

func newFilter(t *testing.T, f finding.Finding, options ...option) (*Filter, *Ignores) {
	t.Helper()
	s := &setup{
		dir:      disk.Dir(t.TempDir()),
		settings: Settings{MinSeverity: finding.Warning, FailOn: finding.Warning},
	}
	for _, apply := range options {
		apply(s, f)
	}
	return NewFilter(s.settings, &s.config, nil, s.base), NewIgnores(&s.config)
}

func TestDisposition(t *testing.T) {
	off := configuredAs(config.Off)
	tests := []struct {
		name    string
		options []option
		want    Disposition
		fails   bool
	}{
		{"by default", nil, Shown, true},
		{"off in the config", []option{off}, Dropped, false},
		{"off in the config, but enabled", []option{off, enabled}, Shown, true},
		{"enabled and disabled", []option{enabled, disabled}, Dropped, false},
		{"off and ignored", []option{off, ignored}, Dropped, false},
		{"ignored", []option{ignored}, Ignored, false},
		{"ignored on another object", []option{ignoredElsewhere}, Shown, true},
		{"ignored and in the baseline", []option{ignored, inBaseline}, Ignored, false},
		{"in the baseline", []option{inBaseline}, Baselined, false},
		{"in the baseline, but raised to an error", []option{inBaseline, configuredAs(finding.Error)}, Shown, true},
		{"in the baseline and the base", []option{inBaseline, inBase}, Baselined, false},
		{"in the base", []option{inBase}, Unchanged, false},
		{"in the base and below the minimum", []option{inBase, onlyErrors}, Dropped, false},
		{"below the minimum", []option{onlyErrors}, Hidden, true},
		{"below the minimum, but enabled", []option{onlyErrors, enabled}, Shown, true},
		{"lowered to a note", []option{configuredAs(finding.Note)}, Hidden, false},
	}
	for _, test := range tests {
		filter, ignores := newFilter(t, stalls, test.options...)
		if got := filter.Decide(new(stalls), ignores); got != test.want {
			t.Errorf("%s: the disposition is %d, want %d", test.name, got, test.want)
		}
		filter.Apply([]finding.Finding{stalls}, ignores)
		if filter.Failing() != test.fails {
			t.Errorf("%s: failing is %v", test.name, filter.Failing())
		}
	}
}

func TestNoSettingHidesALoadError(t *testing.T) {
	broken := finding.Finding{Rule: finding.LoadError, Severity: finding.Error, Message: "it does not parse"}
	filter, ignores := newFilter(t, broken, configuredAs(finding.Note), disabled, ignored, inBaseline)
	if got := filter.Decide(&broken, ignores); got != Shown || broken.Severity != finding.Error {
		t.Errorf("the disposition is %d, and the severity %s", got, broken.Severity)
	}
}

func TestChangeFromTheBase(t *testing.T) {
	const unchanged = ""
	tests := []struct {
		name   string
		change func(*finding.Finding)
		want   string
		// fixed is 1 if the base's finding is gone.
		fixed int
	}{
		{"in another file", func(f *finding.Finding) { f.Location.Path = "all.yaml" }, unchanged, 0},
		{"reworded", func(f *finding.Finding) { f.Message = "the drain never ends" }, unchanged, 0},
		{"on another node", func(f *finding.Finding) { f.Scenario = "drain=n2" }, unchanged, 0},
		{"at another field", func(f *finding.Finding) { f.Field = "spec.strategy" }, unchanged, 0},
		{"less grave", func(f *finding.Finding) { f.Severity = finding.Note }, unchanged, 0},
		{"fewer pods", func(f *finding.Finding) { f.Size = 1 }, unchanged, 0},
		{"graver", func(f *finding.Finding) { f.Severity = finding.Error }, finding.Worse, 0},
		{"more pods", func(f *finding.Finding) { f.Size = 3 }, finding.Worse, 0},
		{"another object", func(f *finding.Finding) { f.Object.Name = "api" }, finding.New, 1},
		{"another rule", func(f *finding.Finding) { f.Rule = "other" }, finding.New, 1},
		{"another kind of scenario", func(f *finding.Finding) { f.Scenario = "rollout" }, finding.New, 1},
		{"in a new unit", func(f *finding.Finding) { f.Unit = "prod" }, finding.New, 1},
	}
	for _, test := range tests {
		filter, ignores := newFilter(t, stalls, inBase)
		f := stalls
		test.change(&f)
		filter.Decide(&f, ignores)
		filter.Apply([]finding.Finding{f}, ignores)
		if fixed := filter.base.Fixed(); f.Change != test.want || fixed != test.fixed {
			t.Errorf("%s: got %q and %d fixed, want %q and %d", test.name, f.Change, fixed, test.want, test.fixed)
		}
	}
}
