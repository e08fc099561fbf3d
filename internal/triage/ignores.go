package triage

import (
	"slices"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// Ignores are those that hold for the objects of some units.
type Ignores struct {
	configured []config.Ignore
	byObject   map[finding.Object][]manifest.Ignore
	// byFile serves the findings about text, which have no object.
	byFile map[string][]manifest.Ignore
	// origins serves the ignores that cover only some lines.
	origins map[finding.Object]manifest.Origin
}

// ignoreID is the same in every unit that a file feeds.
type ignoreID struct {
	rule, path   string
	line, column int
}

func idOf(rule string, at source.Location) ignoreID {
	return ignoreID{rule: rule, path: at.Path, line: at.Line, column: at.Column}
}

// NewIgnores gathers those of the config, and those that are written in the units and give a reason.
func NewIgnores(c *config.Config, units ...*manifest.Unit) *Ignores {
	ignores := &Ignores{
		configured: c.Ignore,
		byObject:   map[finding.Object][]manifest.Ignore{},
		byFile:     map[string][]manifest.Ignore{},
		origins:    map[finding.Object]manifest.Origin{},
	}
	for _, unit := range units {
		for _, object := range slices.Concat(unit.Objects, unit.Shared) {
			ignores.add(object)
		}
	}
	return ignores
}

func (s *Ignores) add(object *manifest.Object) {
	for _, ignore := range object.Ignores {
		if ignore.Reason == "" {
			continue
		}
		file := object.Origin.File()
		s.origins[object.Ref] = object.Origin
		s.byObject[object.Ref] = append(s.byObject[object.Ref], ignore)
		s.byFile[file] = append(s.byFile[file], ignore)
	}
}

// matching lists the ignores of a finding's rule that are on its object, or on a related one.
func (s *Ignores) matching(f *finding.Finding) (ids []ignoreID) {
	objects := []finding.Object{f.Object}
	for _, related := range f.Related {
		objects = append(objects, related.Object)
	}
	var written []manifest.Ignore
	if f.Object == (finding.Object{}) {
		written = slices.Clone(s.byFile[f.Location.Path])
	}
	for _, object := range objects {
		written = append(written, s.byObject[object]...)
	}
	for _, ignore := range written {
		if ignore.Rule == f.Rule && s.coversLine(ignore, f) {
			ids = append(ids, idOf(ignore.Rule, ignore.Location))
		}
	}
	for _, ignore := range s.configured {
		applies := ignore.Rule == f.Rule && ignore.MatchesPlace(f.Unit, f.Location.Path)
		if applies && slices.ContainsFunc(objects, ignore.MatchesObject) {
			ids = append(ids, idOf(ignore.Rule, ignore.Location))
		}
	}
	return ids
}

// coversLine looks up the finding's line, which is costly, only for an ignore that covers some lines.
func (s *Ignores) coversLine(ignore manifest.Ignore, f *finding.Finding) bool {
	if ignore.FirstLine == 0 {
		return true
	}
	at := f.Location
	if origin := s.origins[f.Object]; origin != nil && at.Line == 0 {
		at, _ = origin.Locate(source.ParseField(f.Field))
	}
	return at.Path == ignore.Location.Path && ignore.FirstLine <= at.Line && at.Line <= ignore.LastLine
}
