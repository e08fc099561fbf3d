package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/analysis"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/validate"
)

// doubts are the other ways in which a unit may be, since something was assumed.
// An error stays one only if it is there in all of them.
type doubts struct {
	// whole is what all of the unit rests on, if anything.
	whole   string
	objects map[finding.Object]string
	// platform is what the model assumes of the cluster.
	platform map[finding.Object]string
	// These are checked when the first error asks for it.
	known, lenient func() errorSet
	releases       []func() errorSet
}

type errorSet map[errorKey]bool

type errorKey struct {
	rule, field string
	object      finding.Object
}

func errorKeyOf(f *Finding) errorKey { return errorKey{f.Rule, f.Field, f.Object} }

func newDoubts(contents *manifest.Unit, c *cluster.Cluster, options Options) doubts {
	if c.Live {
		return doubts{}
	}
	d := doubts{whole: contents.Assumption, objects: map[finding.Object]string{}, platform: c.Assumptions}
	for _, object := range slices.Concat(contents.Objects, contents.Shared) {
		if object.Assumption != "" {
			d.objects[object.Ref] = object.Assumption
		}
	}
	if len(d.objects) > 0 {
		d.known = sync.OnceValue(func() errorSet { return errorsOf(contents, withoutAssumed, c.Version, options) })
	}
	if lenient := options; len(d.platform) > 0 {
		lenient.lenient = true
		d.lenient = sync.OnceValue(func() errorSet { return errorsOf(contents, asItIs, c.Version, lenient) })
	}
	if options.KubeVersion == "" {
		d.releases = append(d.releases,
			sync.OnceValue(func() errorSet { return errorsOf(contents, asItIs, kube.Newest, options) }),
			sync.OnceValue(func() errorSet { return errorsOf(contents, asItIs, oldestFor(c), options) }))
	}
	return d
}

// weigh names the assumption that a finding rests on, and so keeps it from being an error.
func (d doubts) weigh(f *Finding) {
	assumption := cmp.Or(d.whole, d.objects[f.Object])
	switch {
	case d.whole != "":
	case f.Severity != finding.Error:
		if f.Scheduler != "" || f.Scenario == admission {
			assumption = cmp.Or(assumption, d.platform[f.Object])
		}
	case d.known != nil && !d.known()[errorKeyOf(f)]:
		assumption = nearest(f, d.objects)
	case d.lenient != nil && !d.lenient()[errorKeyOf(f)]:
		assumption = nearest(f, d.platform)
	case slices.ContainsFunc(d.releases, func(errors func() errorSet) bool { return !errors()[errorKeyOf(f)] }):
		// One line of a shared file may draw the same for many objects.
		f.SharedCause = "objects have a field from this line that is a fault in Kubernetes " + kube.Default.String()
		assumption = fmt.Sprintf(
			"the cluster runs Kubernetes %s; state its release with --kube-version or kubeVersion",
			kube.Default,
		)
	default:
		assumption = ""
	}
	if assumption != "" {
		finding.Assume(f, assumption)
	}
}

// nearest picks the assumption about a finding's own object, else about a related one, else any.
func nearest(f *Finding, assumptions map[finding.Object]string) string {
	assumption := assumptions[f.Object]
	for _, related := range f.Related {
		assumption = cmp.Or(assumption, assumptions[related.Object])
	}
	return cmp.Or(assumption, assumptions[finding.Object{}], slices.Min(slices.Collect(maps.Values(assumptions))))
}

func asItIs(contents *manifest.Unit) *manifest.Unit { return contents }

// errorsOf checks one view of the unit, and of its base.
func errorsOf(
	contents *manifest.Unit,
	view func(*manifest.Unit) *manifest.Unit,
	version kube.Version,
	options Options,
) errorSet {
	errors := errorSet{}
	options.Keep = func(f *Finding) bool {
		errors[errorKeyOf(f)] = errors[errorKeyOf(f)] || f.Severity == finding.Error
		return false
	}
	c := options.model(view(contents), version)
	found := analysis.ErrorsOf(c)
	if options.Base != nil {
		found.AddChange(options.change(view(options.Base), view(contents), version))
	}
	word(c, found, options, doubts{})
	return errors
}

// withoutAssumed keeps of each object what is certain.
func withoutAssumed(contents *manifest.Unit) *manifest.Unit {
	certain := func(objects []*manifest.Object) (kept []*manifest.Object) {
		for _, object := range objects {
			if object.Assumption == "" {
				kept = append(kept, object)
			} else if object.Certain != nil {
				kept = append(kept, object.Certain)
			}
		}
		return kept
	}
	unit := manifest.NewUnit(contents.Name(), certain(contents.Objects)...)
	unit.Shared = certain(contents.Shared)
	unit.Incomplete = true
	return unit
}

// oldestFor gives the oldest release that has all the fields which the unit uses,
// as far as the assumed one has them.
func oldestFor(c *cluster.Cluster) kube.Version {
	tooNew := func(faults []manifest.Fault) int {
		return len(
			slices.DeleteFunc(slices.Clone(faults), func(f manifest.Fault) bool { return f.Kind != manifest.TooNew }),
		)
	}
	oldest := kube.Release{Version: kube.Oldest, Gates: c.Gates}
	for _, object := range c.Objects {
		for oldest.Version < c.Version && tooNew(validate.Object(object, oldest)) > tooNew(c.Faults[object]) {
			oldest.Version++
		}
	}
	return oldest.Version
}
