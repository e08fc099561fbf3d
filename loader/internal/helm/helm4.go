package helm

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// This file makes the library of Helm 3 render as Helm 4 does.

const helm4Version = "v4.2.0"

// dropNullDefaults takes the nulls out of each chart's own values. Those for a subchart stay, to erase its defaults.
func dropNullDefaults(root *chart.Chart) {
	for current := range withSubcharts(root) {
		for key, value := range current.Values {
			isItsChart := func(subchart *chart.Chart) bool { return subchart.Name() == key }
			if !slices.ContainsFunc(current.Dependencies(), isItsChart) && dropNulls(value) {
				delete(current.Values, key)
			}
		}
	}
}

func dropNulls(value any) (isNull bool) {
	if mapping, isMapping := value.(map[string]any); isMapping {
		maps.DeleteFunc(mapping, func(_ string, below any) bool { return dropNulls(below) })
	}
	return value == nil
}

// asHelm4 gives the release with the later version, or nil if that cannot be what the chart lacks.
func (r *Release) asHelm4() *Release {
	asks := func(file *chart.File) bool { return mentions(file, "HelmVersion") }
	if r.request.Installer.Major != 0 || !slices.ContainsFunc(slices.Collect(maps.Values(r.templates)), asks) {
		return nil
	}
	other := r.withCapabilities(func(c *chartutil.Capabilities) { c.HelmVersion.Version = helm4Version })
	other.request.Installer.Major = 4
	return other
}

// durationFunctions has what each of them makes of $d, a time.Duration.
var durationFunctions = map[string]string{
	"mustToDuration":       "$d",
	"durationNanoseconds":  "$d.Nanoseconds",
	"durationMicroseconds": "$d.Microseconds",
	"durationMilliseconds": "$d.Milliseconds",
	"durationSeconds":      "$d.Seconds",
	"durationMinutes":      "$d.Minutes",
	"durationHours":        "$d.Hours",
	"durationDays":         "divf $d.Hours 24",
	"durationWeeks":        "divf $d.Hours 168",
}

// durationTemplate stands in for one of those. A number counts as seconds, and what does not parse as none.
const durationTemplate = `{{ define "helm4.%s" }}{{ $text := toString . | trim }}` +
	`{{ if regexMatch "^[-+]?[0-9.e+]+$" $text }}{{ $text = printf "%%fs" (float64 $text) }}{{ end }}` +
	`{{ $start := toDate "2006" "2000" }}{{ $d := (dateModify $text $start).Sub $start }}{{ %s }}{{ end }}`

var (
	wholeAction = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	helm4Call   = regexp.MustCompile(`[\s(|{](mustTo(?:Yaml|Toml|Duration)|duration[A-Z]\w+)\b`)
)

// withoutHelm4Functions rewrites the calls of functions that the library lacks and cannot be given. The lines stay.
func withoutHelm4Functions(template []byte) []byte {
	if !bytes.Contains(template, []byte("mustTo")) && !bytes.Contains(template, []byte("duration")) {
		return template
	}
	definitions := map[string][]byte{}
	rewrite := func(call []byte) []byte {
		before := call[:1]
		name := string(call[1:])
		if result, isOfDurations := durationFunctions[name]; isOfDurations {
			definitions[name] = fmt.Appendf(nil, durationTemplate, name, result)
			return fmt.Appendf(nil, `%sinclude "helm4.%s"`, before, name)
		}
		return bytes.Replace(call, []byte("mustTo"), []byte("to"), 1)
	}
	rewritten := wholeAction.ReplaceAllFunc(template, func(action []byte) []byte {
		return helm4Call.ReplaceAllFunc(action, rewrite)
	})
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		rewritten = append(rewritten, definitions[name]...)
	}
	return rewritten
}

// helm4Failure matches the errors of what withoutHelm4Functions leaves, or gives as a text in place of a number.
var helm4Failure = regexp.MustCompile(`function "(mustTo(Yaml|Toml|Duration)|duration[A-Z]\w+)" not defined|"helm4\.`)
