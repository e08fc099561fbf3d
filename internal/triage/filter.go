// Package triage decides what becomes of the findings that the rules have returned: which are
// switched off, ignored, in the baseline, already in the base or below the minimum severity, and
// which of the rest are shown as one. Nothing that it decides reaches the simulator or the rules.
package triage

import (
	"slices"

	"github.com/schedlint/schedlint/internal/baseline"
	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// Settings say which findings count.
type Settings struct {
	// FailOn may be config.Never, or lower than MinSeverity.
	MinSeverity, FailOn finding.Severity
	// Enable shows rules that the config turns off, or that MinSeverity hides.
	Enable, Disable []string
	// Baseline, if set, holds findings to leave out. With Record it is empty, and gets those of this run.
	Baseline *baseline.Baseline
	Record   bool
}

// Disposition is what becomes of a finding.
type Disposition int

// The dispositions.
const (
	Shown Disposition = iota
	// Dropped findings are not even counted: their rule is off, or the base has them and they would be hidden.
	Dropped
	Ignored
	Baselined
	// Unchanged findings are in the base too.
	Unchanged
	// Hidden findings are below the minimum severity.
	Hidden
)

// Filter decides which findings are shown, and counts the others.
type Filter struct {
	settings Settings
	config   *config.Config
	// unitNames are those of the run's units, and of all environments.
	unitNames map[string]bool
	// base is nil if there is none.
	base *Comparison

	// leftOut has a finding once, however many units have it.
	leftOut     map[Disposition]map[finding.Statement]bool
	unchanged   []finding.Finding
	usedIgnores map[ignoreID]bool
	failing     bool
}

// NewFilter returns one for a run on some units. The comparison may be nil.
func NewFilter(settings Settings, c *config.Config, units []*manifest.Unit, base *Comparison) *Filter {
	f := &Filter{
		settings:    settings,
		config:      c,
		unitNames:   map[string]bool{},
		base:        base,
		leftOut:     map[Disposition]map[finding.Statement]bool{Ignored: {}, Baselined: {}, Unchanged: {}, Hidden: {}},
		usedIgnores: map[ignoreID]bool{},
	}
	for _, unit := range units {
		f.unitNames[unit.Name()] = true
	}
	for name := range c.Environments {
		f.unitNames[name] = true
	}
	return f
}

// IsOff reports whether a rule is switched off.
func (f *Filter) IsOff(rule string) bool {
	isOffInConfig := f.config.Rules[rule].Severity == config.Off && !slices.Contains(f.settings.Enable, rule)
	return isOffInConfig || slices.Contains(f.settings.Disable, rule)
}

// Decide gives a finding its configured severity, marks how it differs from the base, and says
// what becomes of it. It counts nothing, and is safe for concurrent use.
func (f *Filter) Decide(found *finding.Finding, ignores *Ignores) Disposition {
	isLoadError := found.Rule == finding.LoadError
	if severity := f.config.Rules[found.Rule].Severity; !isLoadError && severity != "" && severity != config.Off {
		found.Severity = severity
	}
	isInBase := false
	if f.base != nil {
		found.Change = f.base.changeOf(found)
		isInBase = found.Change == ""
		if found.WarnsIfNew && !isInBase && f.config.Rules[found.Rule].Severity == "" {
			found.Severity = finding.Warning
		}
	}
	// Nothing that the user sets can hide a failure to load.
	visible := isLoadError || found.Severity.AtLeast(f.settings.MinSeverity) ||
		slices.Contains(f.settings.Enable, found.Rule)
	if !isLoadError {
		switch {
		case f.IsOff(found.Rule):
			return Dropped
		case len(ignores.matching(found)) > 0:
			return Ignored
		case f.isBaselined(found, visible):
			return Baselined
		}
	}
	switch {
	case isInBase && visible:
		return Unchanged
	case isInBase:
		return Dropped
	case visible:
		return Shown
	}
	return Hidden
}

func (f *Filter) isBaselined(found *finding.Finding, visible bool) bool {
	if f.settings.Record {
		return visible || f.fails(found)
	}
	return f.settings.Baseline != nil && f.settings.Baseline.Covers(*found, f.unitNames)
}

func (f *Filter) fails(found *finding.Finding) bool {
	return f.settings.FailOn != config.Never && found.Severity.AtLeast(f.settings.FailOn)
}

// Apply returns the findings that are shown, and accounts for all.
func (f *Filter) Apply(findings []finding.Finding, ignores *Ignores) (shown []finding.Finding) {
	for _, found := range findings {
		disposition := f.Decide(&found, ignores)
		f.account(&found, disposition, ignores)
		if disposition == Shown {
			shown = append(shown, found)
		}
	}
	return shown
}

func (f *Filter) account(found *finding.Finding, disposition Disposition, ignores *Ignores) {
	if f.base != nil {
		f.base.noteStillThere(found)
	}
	if counted := f.leftOut[disposition]; counted != nil {
		counted[found.Statement().InAnyUnit()] = true
	}
	switch disposition {
	case Shown, Hidden:
		f.failing = f.failing || f.fails(found)
	case Unchanged:
		f.unchanged = append(f.unchanged, *found)
	case Ignored:
		for _, id := range ignores.matching(found) {
			f.usedIgnores[id] = true
		}
	case Baselined:
		if f.settings.Record {
			f.settings.Baseline.Add(*found, f.unitNames)
		}
	}
}

// Count is how many findings Apply has left out for one reason.
func (f *Filter) Count(disposition Disposition) int { return len(f.leftOut[disposition]) }

// Unchanged lists the findings that Apply has left out because the base has them too. They are not located.
func (f *Filter) Unchanged() []finding.Finding { return f.unchanged }

// WasUnchanged reports whether Apply has left a finding out because the base has it too.
func (f *Filter) WasUnchanged(found finding.Finding) bool {
	return f.leftOut[Unchanged][found.Statement().InAnyUnit()]
}

// Failing reports whether Apply has met a finding that fails the run, shown or hidden.
func (f *Filter) Failing() bool { return f.failing }
