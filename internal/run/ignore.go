package run

import (
	"fmt"
	"slices"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// ignoreSet is the ignores that hold for some objects, and which of them have
// silenced a finding. Each goroutine has its own.
type ignoreSet struct {
	configured []config.Ignore
	byObject   map[finding.Object][]manifest.Ignore
	// byFile serves the findings about text, which have no object.
	byFile map[string][]manifest.Ignore
	// origins serves the ignores that cover only some lines.
	origins map[finding.Object]manifest.Origin
	used    map[ignoreID]bool
}

// ignoreID is the same in every unit that a file feeds.
type ignoreID struct {
	rule, path   string
	line, column int
}

func idOf(rule string, at source.Location) ignoreID {
	return ignoreID{rule, at.Path, at.Line, at.Column}
}

func newIgnoreSet(c *config.Config, units ...*manifest.Unit) *ignoreSet {
	s := &ignoreSet{
		configured: c.Ignore, used: map[ignoreID]bool{}, origins: map[finding.Object]manifest.Origin{},
		byObject: map[finding.Object][]manifest.Ignore{}, byFile: map[string][]manifest.Ignore{},
	}
	for _, unit := range units {
		for _, object := range slices.Concat(unit.Objects, unit.Shared) {
			for _, ignore := range object.Ignores {
				if ignore.Reason != "" {
					s.origins[object.Ref] = object.Origin
					s.byObject[object.Ref] = append(s.byObject[object.Ref], ignore)
					s.byFile[object.Origin.File()] = append(s.byFile[object.Origin.File()], ignore)
				}
			}
		}
	}
	return s
}

// silence reports whether an ignore is on the finding's object or a related one.
func (s *ignoreSet) silence(f *finding.Finding) bool {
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
	silenced := false
	for _, ignore := range written {
		if ignore.Rule == f.Rule && s.reaches(ignore, f) {
			s.used[idOf(ignore.Rule, ignore.Location)] = true
			silenced = true
		}
	}
	for _, ignore := range s.configured {
		if ignore.Rule == f.Rule && ignore.MatchesPlace(f.Unit, f.Location.Path) &&
			slices.ContainsFunc(objects, ignore.MatchesObject) {
			s.used[idOf(ignore.Rule, ignore.Location)] = true
			silenced = true
		}
	}
	return silenced
}

// names reports whether any of the ignores is of a rule.
func (s *ignoreSet) names(rule string) bool {
	for _, written := range s.byObject {
		if slices.ContainsFunc(written, func(ignore manifest.Ignore) bool { return ignore.Rule == rule }) {
			return true
		}
	}
	return slices.ContainsFunc(s.configured, func(ignore config.Ignore) bool { return ignore.Rule == rule })
}

// reaches looks up the finding's line, which is costly, only if that matters.
func (s *ignoreSet) reaches(ignore manifest.Ignore, f *finding.Finding) bool {
	if ignore.FirstLine == 0 {
		return true
	}
	at := f.Location
	if origin := s.origins[f.Object]; origin != nil && at.Line == 0 {
		at, _ = origin.Locate(source.ParseField(f.Field))
	}
	return at.Path == ignore.Location.Path && ignore.FirstLine <= at.Line && at.Line <= ignore.LastLine
}

// ignoreAudit finds the ignores that do nothing.
type ignoreAudit struct {
	*workspace
	ruleIDs []string
	used    map[ignoreID]bool
	// ran reports whether a rule had all that it needs in a unit.
	ran func(unit *manifest.Unit, rule string) bool
}

func (a ignoreAudit) findings() []finding.Finding {
	var found []finding.Finding
	// An ignore in a shared file may be needed where its rule could not run.
	excused := map[ignoreID]bool{}
	a.eachWritten(func(unit *manifest.Unit, _ *manifest.Object, ignore manifest.Ignore) {
		if !a.ran(unit, ignore.Rule) {
			excused[idOf(ignore.Rule, ignore.Location)] = true
		}
	})
	a.eachWritten(func(unit *manifest.Unit, object *manifest.Object, ignore manifest.Ignore) {
		f := unused(ignore.Rule, ignore.Location)
		id := idOf(ignore.Rule, ignore.Location)
		f.Unit, f.Object = unit.Name(), object.Ref
		switch err := config.CheckRule(ignore.Rule, a.ruleIDs); {
		case err != nil:
			f.Severity, f.Message, f.Remedy = finding.Warning, "this ignore has no effect: "+err.Error(), "correct the rule's ID, or remove the ignore"
		case ignore.Reason == "":
			f.Severity = finding.Warning
			f.Message = fmt.Sprintf("this ignore of %s has no effect, because it gives no reason", ignore.Rule)
			f.Remedy = "say after the rule's ID why the finding is accepted"
		case a.used[id] || excused[id]:
			return
		}
		found = append(found, f)
	})
	for _, ignore := range a.Config.Ignore {
		if !a.used[idOf(ignore.Rule, ignore.Location)] && a.wasPutToTheTest(ignore) {
			found = append(found, unused(ignore.Rule, ignore.Location))
		}
	}
	return found
}

func (a ignoreAudit) eachWritten(visit func(*manifest.Unit, *manifest.Object, manifest.Ignore)) {
	for _, unit := range a.loaded.Units {
		// One comment may hold for many objects.
		seen := map[ignoreID]bool{}
		for _, object := range unit.Objects {
			for _, ignore := range object.Ignores {
				if id := idOf(ignore.Rule, ignore.Location); !seen[id] {
					seen[id] = true
					visit(unit, object, ignore)
				}
			}
		}
	}
}

// wasPutToTheTest keeps a run on part of a repository from calling unused an
// ignore that is meant for the rest.
func (a ignoreAudit) wasPutToTheTest(ignore config.Ignore) bool {
	matched := false
	for _, unit := range a.loaded.Units {
		if slices.ContainsFunc(unit.Objects, func(o *manifest.Object) bool {
			return ignore.MatchesObject(o.Ref) && ignore.MatchesPlace(unit.Name(), o.Origin.File())
		}) {
			if !a.ran(unit, ignore.Rule) {
				return false
			}
			matched = true
		}
	}
	if matched && ignore.Object != "" && len(a.Environments) == 0 {
		return true
	}
	return a.coversTheProject() && !slices.ContainsFunc(a.problems(), isLoadError) &&
		(matched || slices.ContainsFunc(a.loaded.Units, func(u *manifest.Unit) bool { return a.ran(u, ignore.Rule) }))
}

func unused(rule string, at source.Location) finding.Finding {
	return finding.Finding{
		Rule: finding.UnusedIgnore, Severity: finding.Note, Location: at,
		Message: fmt.Sprintf("this ignore of %s silences nothing", rule), Remedy: "remove the ignore",
	}
}
