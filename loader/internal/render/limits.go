package render

import (
	"time"

	"github.com/schedlint/schedlint/loader/internal/problem"
)

// Limits bound one job.
type Limits struct {
	// TemplateTime is for work that can loop for ever, such as one chart.
	TemplateTime time.Duration
	// BuildTime is for work that cannot loop but may be slow. Kustomize takes quadratic time in
	// the number of objects.
	BuildTime time.Duration
	// Memory is in bytes.
	Memory uint64
}

// DefaultLimits are far above what the largest public charts and overlays need.
func DefaultLimits() Limits {
	return Limits{TemplateTime: 10 * time.Second, BuildTime: 2 * time.Minute, Memory: 768 << 20}
}

// overrun says why a child gave up a job.
type overrun int

const (
	withinLimits overrun = iota
	templatesTooSlow
	buildTooSlow
	tooLarge
	tooDeep
	orphaned
)

// explain words the failure of a job that a child gave up.
func (l Limits) explain(job Job, cause overrun) *problem.Problem {
	about := job.describe()
	failure := func(format string, args ...any) *problem.Problem {
		return problem.At(about.Anchor, 0, format, args...)
	}
	const tooSlow = "%s took longer than the limit of %s"
	switch cause {
	case templatesTooSlow:
		if about.IsBuild {
			// It was a chart within the build that took too long.
			about = GoTemplates(about.Anchor)
		}
		return failure(tooSlow, about.Activity, l.TemplateTime).Fix("%s", about.Remedy)
	case buildTooSlow:
		return failure(tooSlow, about.Activity, l.BuildTime).Fix("%s", about.Remedy)
	case tooLarge:
		return failure("rendering needed more memory than the limit of %d MiB", l.Memory>>20).Fix(runawayRemedy)
	case tooDeep:
		const remedy = "look for a tpl or a template that calls itself"
		return failure("rendering was stopped in an endless recursion").Fix(remedy)
	}
	return failure("the renderer stopped without an answer").Fix(runawayRemedy)
}
