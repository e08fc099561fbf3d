package helm

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// checkSchemas checks the values of a chart and its subcharts against their
// values.schema.json. Those of the current chart lie under prefix.
func (r *Release) checkSchemas(current *chart.Chart, values map[string]any, prefix source.Field) error {
	if failure := r.checkSchema(current, values, prefix); failure != nil {
		return failure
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

func (r *Release) checkSchema(current *chart.Chart, values map[string]any, prefix source.Field) *problem.Problem {
	if current.Schema == nil {
		return nil
	}
	err := chartutil.ValidateAgainstSingleSchema(values, current.Schema)
	switch {
	case err == nil:
		return nil
	case errors.As(err, &chartutil.JSONSchemaValidationError{}):
		return r.firstViolation(current, prefix, err.Error())
	case strings.Contains(err.Error(), "failing loading"):
		return nil // The schema refers to a URL, and so cannot be compiled offline.
	}
	return r.places[rawFile(current, schemaFile)].blame(0, "Helm cannot use this schema: %v", err)
}

// firstViolation is nil if only values with a ${VAR} yet to be filled in are at fault.
func (r *Release) firstViolation(current *chart.Chart, prefix source.Field, report string) *problem.Problem {
	violations := parseViolations(report, prefix)
	if len(violations) == 0 {
		return r.violationProblem(current, violation{key: prefix, reason: report})
	}
	for _, violation := range violations {
		value, _ := valueAt(r.values(), violation.key)
		text, _ := value.(string)
		if !strings.Contains(text, "${") {
			return r.violationProblem(current, violation)
		}
	}
	return nil
}

// violation is a value that a schema refuses.
type violation struct {
	key    source.Field
	reason string
}

// violationLine matches a line of the schema validator's report: a JSON pointer and a reason.
var violationLine = regexp.MustCompile(`(?m)^\s*- at '([^'\n]*)': (.*)$`)

func parseViolations(report string, prefix source.Field) []violation {
	matches := violationLine.FindAllStringSubmatch(report, -1)
	slices.SortFunc(matches, slices.Compare) // The validator's order varies.
	var violations []violation
	for _, match := range matches {
		key := prefix.Key(tree.Pointer(match[1])...)
		reason := match[2]
		headsGroup := strings.HasSuffix(reason, " failed")
		if !headsGroup {
			violations = append(violations, violation{key: key, reason: withoutValue(reason)})
		}
	}
	return violations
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

// violationProblem points at the line that gives the value, if a file does.
func (r *Release) violationProblem(current *chart.Chart, refused violation) *problem.Problem {
	subject := "the values break"
	if len(refused.key) > 0 {
		subject = "the value " + refused.key.String() + " breaks"
	}
	place := Place{Path: r.anchor}
	line := 0
	if supplier, ok := r.supplier(refused.key); ok && supplier.Place.Path != "" {
		place = supplier.Place
		line = tree.LineOf(supplier.text, supplier.Key)
	}
	failure := place.blame(line, "%s the schema of chart %s: %s", subject, current.Name(), refused.reason)
	failure.OfValues = true
	return failure.Fix("give values that %s allows", schemaFile)
}
