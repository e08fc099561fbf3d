package render

import (
	"context"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// worker does one job at a time.
type worker struct {
	// startTimer, if set, is called before templates run, and its result once they have.
	startTimer func() (stop func())
	library    helm.ChartCache
	// The last release is kept, because questions about one chart come in a row.
	release    *helm.Release
	releaseKey jobKey
	// releaseLog has what the release was made from.
	releaseLog *disk.Log
	// files are those of the last job, whose memo serves the next.
	files disk.FS
}

func (w *worker) run(job Job) (result Result) {
	defer func() {
		if failure := recover(); failure != nil {
			w.release = nil
			w.library = helm.ChartCache{}
			result = job.failed("rendering failed unexpectedly: %v", failure)
		}
	}()
	log := disk.NewLog()
	w.files = job.Files.Resumed(w.files)
	job.Files = w.files.Logging(log)
	var err error
	if job.Task != nil {
		result, err = w.runTask(job)
	} else {
		result, err = w.runChart(job)
		result.Uses = result.Chart.Uses
	}
	if err != nil {
		result.Problem = problem.From(err, job.describe().Anchor)
	}
	result.Seen = &Seen{Accesses: log.Accesses(), Fingerprint: log.Fingerprint()}
	return result
}

func (w *worker) runTask(job Job) (Result, error) {
	if !job.isBuild() {
		defer w.limitTime()()
	}
	renderChart := func(request helm.Request) (helm.Output, error) {
		result, err := w.runChart(Job{Files: job.Files, Chart: &request})
		return result.Chart, err
	}
	return job.Task.Run(job.Files, renderChart)
}

func (w *worker) runChart(job Job) (result Result, err error) {
	defer w.limitTime()()
	key, err := job.key()
	if err != nil {
		return result, err
	}
	isQuestion := job.Lines != nil || job.Probe != nil
	isLoaded := w.release != nil && key == w.releaseKey
	if !isQuestion || !isLoaded {
		log := disk.NewLog()
		release, err := w.library.Prepare(job.Files.Logging(log), *job.Chart)
		if err != nil {
			job.Files.Repeat(log)
			return Result{Chart: release.Dependencies()}, err
		}
		w.release = release
		w.releaseKey = key
		w.releaseLog = log
	}
	job.Files.Repeat(w.releaseLog)
	switch {
	case job.Lines != nil:
		result.Lines = w.release.Lines(*job.Lines)
	case job.Probe != nil:
		result.Answer = w.release.Probe(*job.Probe)
	default:
		result.Chart, err = w.release.Render()
	}
	return result, err
}

func (w *worker) limitTime() (stop func()) {
	if w.startTimer == nil {
		return func() {}
	}
	return w.startTimer()
}

// InProcess runs jobs in this process, without limits.
type InProcess struct{}

// Run does the job.
func (InProcess) Run(job Job) Result { return new(worker).run(job) }

// Until returns a Runner that stops waiting once ctx is canceled. A job that has begun cannot be
// stopped within the process, and runs on in the background.
func (runner InProcess) Until(ctx context.Context) Runner {
	return runnerFunc(func(job Job) Result {
		if ctx.Err() != nil {
			return job.canceled(ctx)
		}
		done := make(chan Result, 1)
		go func() { done <- runner.Run(job) }()
		select {
		case result := <-done:
			return result
		case <-ctx.Done():
			return job.canceled(ctx)
		}
	})
}
