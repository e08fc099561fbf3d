// Package render runs Helm and Kustomize, in this process or in children of it
// that can be stopped.
package render

import (
	"crypto/sha256"
	"encoding/json"
	"sync"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/fill"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// Runner does jobs. It is safe for concurrent use.
type Runner interface {
	Run(Job) Result
}

// Job is an overlay to build, a chart to render or ask about, or the templates
// of an ApplicationSet to fill in.
type Job struct {
	Files   disk.FS
	Overlay *kustomize.Request
	Chart   *helm.Request
	// Lines or Probe, if set, is asked of Chart in place of rendering it.
	Lines *helm.Template
	Probe *helm.Question
	Fill  *fill.Request
}

// Result has the field that answers the job. With a Problem, that field tells
// only of remote sources.
type Result struct {
	Problem *problem.Problem
	Overlay kustomize.Output
	Chart   helm.Output
	Lines   []helm.Line
	Answer  helm.Answer
	Filled  []string
}

// anchor is the file to blame when a job fails as a whole.
func (j Job) anchor() string {
	switch {
	case j.Overlay != nil:
		return j.Overlay.Anchor
	case j.Chart != nil:
		return j.Chart.Anchor(j.Files)
	}
	return ""
}

// worker does one job at a time.
type worker struct {
	// timeChart, if set, is called as Helm starts, and its result as Helm ends.
	timeChart func() (stop func())
	library   helm.Library
	// The last release is kept, as questions about one chart come in a row.
	release    *helm.Release
	releaseKey [sha256.Size]byte
}

func (w *worker) run(job Job) (result Result) {
	defer func() {
		if failure := recover(); failure != nil {
			w.release, w.library = nil, helm.Library{}
			result = Result{Problem: problem.At(job.anchor(), 0, "rendering failed unexpectedly: %v", failure)}
		}
	}()
	var err error
	switch {
	case job.Overlay != nil:
		result.Overlay, err = kustomize.Build(job.Files, *job.Overlay, func(request helm.Request) (helm.Output, error) {
			rendered, err := w.runChart(Job{Files: job.Files, Chart: &request})
			return rendered.Chart, err
		})
	case job.Fill != nil:
		if w.timeChart != nil {
			defer w.timeChart()()
		}
		result.Filled, err = fill.GoTemplates(*job.Fill)
	default:
		result, err = w.runChart(job)
	}
	if err != nil {
		result.Problem = problem.From(err, job.anchor())
	}
	return result
}

func (w *worker) runChart(job Job) (result Result, err error) {
	if w.timeChart != nil {
		defer w.timeChart()()
	}
	identity, err := json.Marshal(Job{Files: disk.FS{View: job.Files.View, Hidden: job.Files.Hidden}, Chart: job.Chart})
	if err != nil {
		return result, err
	}
	isQuestion := job.Lines != nil || job.Probe != nil
	if key := sha256.Sum256(identity); !isQuestion || w.release == nil || key != w.releaseKey {
		release, err := w.library.Prepare(job.Files, *job.Chart)
		if err != nil {
			return Result{Chart: release.Dependencies()}, err
		}
		w.release, w.releaseKey = release, key
	}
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

// InProcess runs jobs in this process, without limits.
type InProcess struct{}

// kustomizeGlobals guards the schemas that Kustomize keeps for the process.
var kustomizeGlobals sync.Mutex

// Run does the job.
func (InProcess) Run(job Job) Result {
	if job.Overlay != nil {
		kustomizeGlobals.Lock()
		defer kustomizeGlobals.Unlock()
	}
	return new(worker).run(job)
}
