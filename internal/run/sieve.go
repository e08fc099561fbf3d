package run

import (
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// fate is what becomes of a finding.
type fate int

const (
	shown fate = iota
	switchedOff
	ignored
	baselined
	unchanged
	hidden
)

// sieve decides which findings are shown, and counts the others. It is safe
// for concurrent use.
type sieve struct {
	LintOptions
	// units holds the names of those in the run, and of all environments.
	units map[string]bool
	// compared is nil without a base.
	compared *comparison
	// overlapping holds the units that may have findings in common.
	overlapping func() map[*manifest.Unit]bool

	mutex sync.Mutex
	// leftOut counts a finding once, however many units have it.
	leftOut map[fate]map[sameFinding]bool
	// failing is set by a finding at or above FailOn, shown or not.
	failing bool
}

func newSieve(options LintOptions, w *workspace, compared *comparison) *sieve {
	s := &sieve{
		LintOptions: options,
		compared:    compared,
		units:       map[string]bool{},
		leftOut:     map[fate]map[sameFinding]bool{ignored: {}, baselined: {}, unchanged: {}, hidden: {}},
	}
	s.overlapping = sync.OnceValue(func() map[*manifest.Unit]bool { return overlapping(w.loaded.Units) })
	for _, unit := range w.loaded.Units {
		s.units[unit.Name()] = true
	}
	for name := range options.Config.Environments {
		s.units[name] = true
	}
	return s
}

func (o LintOptions) isOff(rule string) bool {
	return slices.Contains(o.Disable, rule) ||
		o.Config.Rules[rule].Severity == config.Off && !slices.Contains(o.Enable, rule)
}

// decide also gives the finding its configured severity.
func (s *sieve) decide(f *finding.Finding, ignores *ignoreSet) fate {
	if isLoadError(*f) {
		if s.compared.isOld(f) {
			return unchanged
		}
		return shown
	}
	if severity := s.Config.Rules[f.Rule].Severity; severity != "" && severity != config.Off {
		f.Severity = severity
	}
	old := s.compared.isOld(f)
	if s.isOff(f.Rule) {
		return switchedOff
	}
	if ignores.silence(f) {
		return ignored
	}
	visible := f.Severity.AtLeast(s.MinSeverity) || slices.Contains(s.Enable, f.Rule)
	switch {
	case s.Record && (visible || s.fails(f)):
		return baselined
	case !s.Record && s.Baseline != nil && s.Baseline.Covers(*f, s.units):
		return baselined
	case old && visible:
		return unchanged
	case old:
		return switchedOff
	case !visible:
		return hidden
	}
	return shown
}

func (s *sieve) fails(f *finding.Finding) bool {
	return s.FailOn != config.Never && f.Severity.AtLeast(s.FailOn)
}

// keep reports whether a finding is shown, and accounts for it.
func (s *sieve) keep(f *finding.Finding, ignores *ignoreSet) bool {
	decided := s.decide(f, ignores)
	if decided == baselined && s.Record {
		s.Baseline.Add(*f, s.units)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if counted := s.leftOut[decided]; counted != nil {
		counted[foldKey(*f)] = true
	}
	s.failing = s.failing || (decided == shown || decided == hidden) && s.fails(f)
	return decided == shown
}

// sift returns the findings that are shown.
func (s *sieve) sift(findings []finding.Finding, ignores *ignoreSet) []finding.Finding {
	var kept []finding.Finding
	for _, f := range findings {
		if s.keep(&f, ignores) {
			kept = append(kept, f)
		}
	}
	return kept
}
