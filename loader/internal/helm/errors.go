package helm

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// blame returns a problem at a line of the file, or at the archive holding it.
func (p Place) blame(line int, format string, args ...any) *problem.Problem {
	if p.Member == "" {
		return problem.At(p.Path, line, format, args...)
	}
	return problem.At(p.Path, 0, "%s:%d in this archive: %s", p.Member, max(line, 1), fmt.Sprintf(format, args...))
}

// errorPosition matches the two ways in which the engine names a template and its line.
var errorPosition = regexp.MustCompile(`(?:template: |error at \()([^\n:]+):(\d+)(?::\d+)?\)?: ` +
	`(?:executing "[^\n]*?" at )?`)

// The failures of a chart that are no fault of it.
var (
	needsCluster = finding.Gap{
		Cause:  "their charts do not render without asking the cluster",
		Remedy: "name the cluster's further APIs with --api-versions, or pipe in: helm template --dry-run=server",
	}
	needsHelm4 = finding.Gap{
		Cause:  "their charts use a function of Helm 4 that schedlint lacks",
		Remedy: "render it with Helm 4 and pipe the result in: helm template CHART | schedlint -",
	}
)

// failedTemplate gives the name of the outermost template in an error of the engine.
func (r *Release) failedTemplate(err error) (name string, found bool) {
	match := errorPosition.FindStringSubmatch(err.Error())
	if match == nil {
		return "", false
	}
	return match[1], r.templates[match[1]] != nil
}

// renderFailure turns an error of Helm into a problem at the template line that causes it.
func (r *Release) renderFailure(err error) *problem.Problem {
	place, line, cause := r.innermostCause(err.Error())
	if _, rest, loops := strings.Cut(cause, "has a nested reference name: "); loops {
		const message = "chart %s does not render: template %q includes itself in an endless loop"
		template, _, _ := strings.Cut(rest, ": ")
		return place.blame(line, message, r.chart.Name(), template).Fix("end the recursion")
	}
	failure := place.blame(line, "chart %s does not render: %s", r.chart.Name(), r.withoutSecrets(cause))
	if helm4Failure.MatchString(cause) {
		failure.Gap = needsHelm4
	}
	failure.OfValues = !strings.HasPrefix(err.Error(), "parse error")
	return failure.Fix("give the values that the chart needs with -f or --set, or correct the template")
}

// innermostCause shortens the engine's error, which repeats every include on the
// way, to the innermost template line and what went wrong there.
func (r *Release) innermostCause(text string) (place Place, line int, cause string) {
	place = Place{Path: r.anchor}
	cause = text
	for _, match := range errorPosition.FindAllStringSubmatchIndex(text, -1) {
		cause = text[match[1]:]
		name := text[match[2]:match[3]]
		number := text[match[4]:match[5]]
		if file, known := r.templates[name]; known {
			place = r.places[file]
			line, _ = strconv.Atoi(number)
		}
	}
	return place, line, cause
}
