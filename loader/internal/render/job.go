// Package render runs what a repository supplies, such as templates, either in this process or in
// children of it that have limits on time and memory.
//
// A Job is a Helm chart or a Task. Charts are built in because several formats render them, and
// because tracing a field asks further questions of a chart that is already loaded. worker.go does
// a job; pool.go and child.go are the two ends of the pipe to a child; cache.go spares a job that
// has been done before.
package render

import (
	"context"
	"encoding/gob"
	"reflect"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// Runner does jobs. It is safe for concurrent use.
type Runner interface {
	Run(Job) Result
}

// runnerFunc makes a Runner of a function.
type runnerFunc func(Job) Result

func (run runnerFunc) Run(job Job) Result { return run(job) }

// Job has either a Chart or a Task.
type Job struct {
	Files disk.FS
	Chart *helm.Request
	// Lines or Probe, if set, is asked of Chart in place of rendering it.
	Lines *helm.Template
	Probe *helm.Question
	Task  Task
}

// Result has the field that answers the job. If there is a Problem, that field only tells which
// remote sources were needed.
type Result struct {
	Problem *problem.Problem
	Chart   helm.Output
	Lines   []helm.Line
	Answer  helm.Answer
	// Output is what a Task made, of the type that it was registered with.
	Output any
	// Read lists the files and folders that the job came upon while it ran, such as imports.
	Read []string
	// Uses are the remote sources that the job asked for.
	Uses []remote.Use
	// Seen is all that the job has asked of the disk. It is set for a Cache, if the job has run to its end.
	Seen *Seen
}

// Task is the work of a format other than Helm. It is sent to a child with package gob, so its
// fields must be exported, and its type must be given to Register.
type Task interface {
	// Run does the work. An error becomes the result's Problem.
	Run(files disk.FS, renderChart ChartRenderer) (Result, error)
	Describe() Description
}

// ChartRenderer renders a chart for a Task.
type ChartRenderer = func(helm.Request) (helm.Output, error)

// Description says which time limit a job has, and how to report its failure.
type Description struct {
	// Anchor is the file to blame if the job fails as a whole.
	Anchor string
	// Activity starts the message about the time limit, as in "building the overlay".
	Activity string
	// Remedy is the advice that goes with that message.
	Remedy string
	// IsBuild gives the job Limits.BuildTime in place of Limits.TemplateTime.
	IsBuild bool
	// AsksGit is set if the result depends on what git tracks, which no disk.Log shows. It is then not cached.
	AsksGit bool
}

// Register lets a type of task, and the type of its output, cross to a child and back.
// Call it from an init function, so that the child knows them too.
func Register(task Task, output any) {
	if field := fieldHiddenFromJSON(reflect.TypeOf(task), map[reflect.Type]bool{}); field != "" {
		panic("the cache's keys would not cover " + field)
	}
	gob.Register(task)
	gob.Register(output)
}

// RunawayCode is the Remedy for a language that has loops.
const RunawayCode = "look for a loop or a recursion that multiplies its results"

const runawayRemedy = "look for a template that loops or calls itself, or for aliases that multiply"

// GoTemplates describes a job that runs Go templates, as Helm does.
func GoTemplates(anchor string) Description {
	return Description{Anchor: anchor, Activity: "rendering a chart", Remedy: runawayRemedy}
}

func (j Job) describe() Description {
	if j.Task != nil {
		return j.Task.Describe()
	}
	return GoTemplates(j.Chart.FileToBlame(j.Files))
}

func (j Job) chartPath() string {
	if j.Chart == nil {
		return ""
	}
	return j.Chart.Chart
}

func (j Job) isBuild() bool { return j.Task != nil && j.Task.Describe().IsBuild }

// failed gives the result of a job that failed as a whole.
func (j Job) failed(format string, args ...any) Result {
	return Result{Problem: problem.At(j.describe().Anchor, 0, format, args...)}
}

func (j Job) canceled(ctx context.Context) Result {
	return j.failed("rendering was stopped: %v", ctx.Err())
}
