// Package excuse decides which failures of input that nothing deploys are no faults, and turns them into gaps.
//
// A repository holds much that is not meant to be applied as it stands: charts that wait for values (values.go),
// fixtures and scaffolds (folders.go), overlays that wait for a generated file (generated.go), and manifests with
// placeholders (placeholders.go). Nothing is excused in what the user has named.
package excuse

import (
	"slices"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
	"github.com/schedlint/schedlint/loader/internal/sources"
)

// Standing says how much of a chart or an overlay had to be excused. A higher one is worse.
type Standing int

// The standings.
const (
	Sound Standing = iota
	HasBlanks
	DoesNotLoad
)

// Judge excuses the parts of one load.
type Judge struct {
	Loader *sources.Loader
	// Overrides are the settings of the command line.
	Overrides sources.Settings
	// Required are the charts and overlays that count as named, although they were not.
	Required []string

	scripts parallel.Memo[string, *scripts]
	roles   parallel.Memo[string, role]
}

// Repository is what the load has found out about all its input.
type Repository struct {
	// GivesValues is set if a tool such as Flux or helmfile gives the charts their values.
	GivesValues bool
	// HasEnvironments is set if the config says what is deployed.
	HasEnvironments bool
}

// Excuse takes the parts that nothing deploys. It gives, by their paths, the standing of the charts and
// overlays that are left without a failure.
func (j *Judge) Excuse(parts []*sources.Part, repository Repository) map[string]Standing {
	parts = lists.Filter(parts, func(p *sources.Part) bool { return p.Path != "" })
	awaitValues := j.chartsMayAwaitValues(parts, repository)
	standings := make([]Standing, len(parts))
	parallel.Each(len(parts), nil, func(i int) {
		if !j.isNamed(parts[i]) {
			standings[i] = j.excusePart(parts[i], awaitValues)
		}
	})

	byPath := map[string]Standing{}
	for i, p := range parts {
		switch {
		case p.IsVariant() && byPath[p.Path] == DoesNotLoad:
			p.Problems = nil // This variant fails as the defaults do.
		case !p.IsVariant() && !p.Loose:
			byPath[p.Path] = standings[i]
		}
	}
	for _, p := range parts {
		if hasOwnError(p) {
			delete(byPath, p.Path)
		}
	}
	return byPath
}

func (j *Judge) excusePart(p *sources.Part, awaitValues bool) Standing {
	hasDefaultsOnly := awaitValues && p.IsRelease() && !p.IsVariant()
	hadError := hasOwnError(p)
	if hasDefaultsOnly {
		j.excuseMissingValues(p)
	}
	j.excuseGeneratedFile(p)
	j.excuseUnfilledLines(p)
	j.excuseUnneededRemotes(p)

	standing := Sound
	refused := j.openPlaceholders(p)
	if hasDefaultsOnly && j.excuseBlanks(p, refused) {
		standing = HasBlanks
	}
	if j.excuseByFolder(p, refused) {
		standing = HasBlanks
	}
	if hadError && !hasOwnError(p) {
		return DoesNotLoad
	}
	return standing
}

// isNamed reports whether the user has asked for a part, or for something that it is built from.
func (j *Judge) isNamed(p *sources.Part) bool {
	l := j.Loader
	isInput := func(path string) bool { return p.Inputs[path] }
	return l.HoldsNamed(p.Path) || slices.ContainsFunc(l.Named, isInput) || slices.Contains(j.Required, p.Path)
}

func hasOwnError(p *sources.Part) bool { return slices.ContainsFunc(p.Problems, sources.IsOwnError) }

// refusedFields lists the fields for which the API server refuses an object, in any version.
func refusedFields(object *manifest.Object) (fields []source.Field) {
	for _, fault := range validate.Object(object, kube.Release{Version: kube.Default}) {
		if !fault.Tolerated && fault.Kind != manifest.TooNew {
			fields = append(fields, fault.Field)
		}
	}
	return fields
}

// skipField notes a gap at a field of an object.
func skipField(p *sources.Part, object *manifest.Object, field source.Field, gap finding.Gap, reason string) {
	at, _ := object.Origin.Locate(field)
	p.Skipped = append(p.Skipped, finding.Skipped{
		Path:     object.Origin.File(),
		Reason:   object.Ref.String() + ": " + reason,
		Object:   object.Ref,
		Gap:      gap,
		Location: at,
	})
}
