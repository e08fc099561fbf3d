package helm

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// blame returns a problem at a line of the file, or at the archive holding it.
func (p Place) blame(line int, format string, args ...any) *problem.Problem {
	if p.Member == "" {
		return problem.At(p.Path, line, format, args...)
	}
	return problem.At(p.Path, 0, "%s:%d in this archive: %s", p.Member, max(line, 1), fmt.Sprintf(format, args...))
}

func (r *Release) problemAtKey(name, key, format string, args ...any) *problem.Problem {
	file := rawFile(r.chart, name)
	return r.places[file].blame(tree.LineOf(file.Data, source.Field{key}), format, args...)
}

// position matches the two ways in which the engine names a template's line.
var position = regexp.MustCompile(`(?:template: |error at \()([^\n:]+):(\d+)(?::\d+)?\)?: (?:executing "[^\n]*?" at )?`)

// failure shortens the engine's error, which repeats every include on the way,
// to the innermost template line and what went wrong there.
func (r *Release) failure(err error) *problem.Problem {
	text := err.Error()
	place := Place{Path: r.anchor}
	line := 0
	cause := text
	for _, match := range position.FindAllStringSubmatchIndex(text, -1) {
		cause = text[match[1]:]
		if file, known := r.templates[text[match[2]:match[3]]]; known {
			place = r.places[file]
			line, _ = strconv.Atoi(text[match[4]:match[5]])
		}
	}
	if _, name, loops := strings.Cut(cause, "has a nested reference name: "); loops {
		name, _, _ = strings.Cut(name, ": ")
		return place.blame(
			line,
			"chart %s does not render: template %q includes itself in an endless loop",
			r.chart.Name(),
			name,
		).
			Fix(
				"end the recursion",
			)
	}
	if match := helm4Function.FindStringSubmatch(cause); match != nil {
		failure := place.blame(
			line,
			"chart %s uses %s, a function of Helm 4, and schedlint renders with Helm 3",
			r.chart.Name(),
			match[1],
		)
		failure.Cause = "charts use functions of Helm 4, and schedlint renders with Helm 3"
		return failure.Fix("render it with Helm 4 and pipe the result in: helm template CHART | schedlint -")
	}
	failure := place.blame(line, "chart %s does not render: %s", r.chart.Name(), r.withoutSecrets(cause)).
		Fix("give the values that the chart needs with -f or --set, or correct the template")
	failure.OfValues = !strings.HasPrefix(text, "parse error")
	return failure
}

var helm4Function = regexp.MustCompile(
	`function "(mustTo(?:Yaml|Toml|Duration)|duration(?:RoundTo|TruncateTo|[A-Z][a-z]*[sS]econds|Seconds|Minutes|Hours|Days|Weeks))" not defined`,
)

// violation matches a line of the schema validator's report.
var violation = regexp.MustCompile(`(?m)^\s*- at '([^'\n]*)': (.*)$`)

// checkSchemas checks the values of a chart and its subcharts. A schema that
// cannot be compiled offline, as when it refers to a URL, is passed over.
func (r *Release) checkSchemas(current *chart.Chart, values map[string]any, prefix source.Field) error {
	if current.Schema != nil {
		err := chartutil.ValidateAgainstSingleSchema(values, current.Schema)
		switch {
		case errors.As(err, &chartutil.JSONSchemaValidationError{}):
			if failure := r.schemaViolation(current, prefix, err.Error()); failure != nil {
				return failure
			}
		case err != nil && !strings.Contains(err.Error(), "failing loading"):
			return r.places[rawFile(current, schemaFile)].blame(0, "Helm cannot use this schema: %v", err)
		}
	}
	for _, subchart := range current.Dependencies() {
		if own, ok := values[subchart.Name()].(map[string]any); ok {
			if err := r.checkSchemas(subchart, own, prefix.Key(subchart.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

// schemaViolation is nil if only values with a ${VAR} yet to be filled in are at fault.
func (r *Release) schemaViolation(current *chart.Chart, prefix source.Field, report string) *problem.Problem {
	matches := violation.FindAllStringSubmatch(report, -1)
	// The validator's order varies. Lines that only head a group say nothing.
	matches = slices.DeleteFunc(matches, func(match []string) bool { return strings.HasSuffix(match[2], " failed") })
	slices.SortFunc(matches, slices.Compare)
	reported := len(matches)
	matches = slices.DeleteFunc(matches, func(match []string) bool {
		value, _ := valueAt(r.values(), prefix.Key(tree.Pointer(match[1])...))
		text, _ := value.(string)
		return strings.Contains(text, "${")
	})
	if reported > 0 && len(matches) == 0 {
		return nil
	}
	key, reason := prefix, report
	if len(matches) > 0 {
		key, reason = prefix.Key(tree.Pointer(matches[0][1])...), withoutValue(matches[0][2])
	}
	subject := "the values break"
	if len(key) > 0 {
		subject = "the value " + key.String() + " breaks"
	}
	place, line := Place{Path: r.anchor}, 0
	if supplier, ok := r.supplier(key); ok && supplier.Place.Path != "" {
		place, line = supplier.Place, tree.LineOf(supplier.text, supplier.Key)
	}
	failure := place.blame(
		line,
		"%s the schema of chart %s: %s",
		subject,
		current.Name(),
		reason,
	).Fix(
		"give values that %s allows",
		schemaFile,
	)
	failure.OfValues = true
	return failure
}

// withoutValue drops a string that the validator quotes, as it may be secret.
func withoutValue(reason string) string {
	for _, verdict := range []string{"does not match pattern", "is not valid"} {
		if _, rest, found := strings.Cut(reason, "' "+verdict); found && strings.HasPrefix(reason, "'") {
			return "it " + verdict + rest
		}
	}
	return reason
}
