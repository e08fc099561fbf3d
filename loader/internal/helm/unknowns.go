package helm

import (
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/schedlint/schedlint/internal/source"
)

// unknown is values that the cluster has, and that the chart is rendered without.
type unknown struct {
	// key is the one below which it can set values. It is empty for all.
	key source.Field
	// stronger are the values that take precedence over it.
	stronger map[string]any
	// target, if set, is its one key as --set spells it.
	target string
}

// unknowns lists the unread layers, and the defaults of missing subcharts that a parent may see.
func (r *Release) unknowns() (unknowns []unknown) {
	for i, layer := range r.request.Values {
		if !layer.Unread {
			continue
		}
		later := r.request
		later.Values = later.Values[i+1:]
		stronger, _ := mergeValues(later, r.anchor) // They merged when the release was prepared.
		unread := unknown{key: keyOfTarget(layer.Target), stronger: stronger, target: layer.Target}
		if !fixes(stronger, unread.key) {
			unknowns = append(unknowns, unread)
		}
	}
	for parent := range withSubcharts(r.chart) {
		for _, dependency := range parent.Metadata.Dependencies {
			if key, isSeen := defaultsSeenBy(parent, dependency); isSeen {
				unknowns = append(unknowns, unknown{key: key, stronger: r.values()})
			}
		}
	}
	return unknowns
}

// keyOfTarget follows the key of a --set as far as it leads through maps.
func keyOfTarget(target string) (key source.Field) {
	values := map[string]any{}
	if target == "" || strvals.ParseInto(target+"=x", values) != nil {
		return nil
	}
	for len(values) == 1 {
		name := slices.Collect(maps.Keys(values))[0]
		key = key.Key(name)
		values, _ = values[name].(map[string]any)
	}
	return key
}

// defaultsSeenBy gives the key below which a parent's templates may see the defaults of a missing dependency.
func defaultsSeenBy(parent *chart.Chart, dependency *chart.Dependency) (key source.Field, isSeen bool) {
	name := dependency.Name // Helm has put the alias there.
	if slices.ContainsFunc(parent.Dependencies(), func(subchart *chart.Chart) bool { return subchart.Name() == name }) {
		return nil, false
	}
	scope := scopeOf(parent.ChartFullPath())
	if len(dependency.ImportValues) > 0 {
		return scope, true
	}
	readsIt := func(file *chart.File) bool { return mentions(file, "."+name, `"`+name+`"`) }
	for above := parent; above != nil; above = above.Parent() {
		if slices.ContainsFunc(above.Templates, readsIt) {
			return scope.Key(name), true
		}
	}
	return nil, false
}

// scopeOf gives the key that .Values stands for in a chart such as shop/charts/db, or in one of its templates.
func scopeOf(name string) source.Field {
	chartPath, _, _ := strings.Cut(path.Clean(name), "/templates/")
	return strings.Split(chartPath, "/charts/")[1:]
}

// maySet reports whether the unknown can change the value at a key.
func (u unknown) maySet(key source.Field) bool {
	overlaps := key.Within(u.key) || u.key.Within(key)
	return overlaps && !fixes(u.stronger, key)
}

// fixes reports whether values leave a weaker layer no say at a key. Maps are merged, and all else is replaced.
func fixes(values map[string]any, key source.Field) bool {
	for _, step := range key {
		value, isSet := values[step]
		below, isMap := value.(map[string]any)
		if !isMap {
			return isSet
		}
		values = below
	}
	return false
}

// renderWithStandIns renders the chart with each of two values at an unknown's target. Between them they
// change a text, a number and a switch. It leaves out a render that fails.
func (r *Release) renderWithStandIns(target string) (renders []map[string]string) {
	standIns := []Values{
		{Set: target + "=" + firstSentinel.digits(), AsString: true},
		{Set: target + "=false"},
	}
	for i, standIn := range standIns {
		values := cloneMap(r.values())
		if standIn.mergeInto(values) != nil {
			return nil
		}
		texts, err := r.run(values, nil)
		if err == nil {
			renders = append(renders, texts)
		} else if i == 0 {
			return nil // A switch alone shows too little.
		}
	}
	return renders
}
