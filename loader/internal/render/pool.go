package render

import (
	"bytes"
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

// grace is how long the parent waits for a child's own watchdog.
const grace = 2 * time.Second

// Workers is how many jobs are worth running at once.
func Workers() int { return min(runtime.GOMAXPROCS(0), 4) }

// Pool runs jobs in children, which it starts as they are needed.
type Pool struct {
	limits Limits
	slots  chan struct{}

	mutex  sync.Mutex
	idle   []*child
	closed bool
}

// NewPool returns a pool with no children yet.
func NewPool(limits Limits) *Pool {
	return &Pool{limits: limits, slots: make(chan struct{}, Workers())}
}

// Run does the job in a child, and replaces a child that passes a limit.
func (p *Pool) Run(job Job) Result {
	p.slots <- struct{}{}
	defer func() { <-p.slots }()
	worker, err := p.take()
	if err != nil {
		return Result{Problem: problem.At(job.anchor(), 0, "cannot start a renderer: %v", err)}
	}
	outcome, err := worker.ask(order{Job: job, Limits: p.limits})
	if err == nil && outcome.Overrun == withinLimits {
		p.release(worker)
		return outcome.Result
	}
	worker.stop()
	if err != nil {
		outcome.Overrun = worker.lastWords.cause
	}
	return Result{Problem: p.refusal(job, outcome.Overrun)}
}

func (p *Pool) refusal(job Job, passed overrun) *problem.Problem {
	const remedy = "look for a template that loops or calls itself, or for aliases that multiply"
	switch passed {
	case chartTooSlow:
		return problem.At(
			job.anchor(),
			0,
			"rendering a chart took longer than the limit of %s",
			p.limits.ChartTime,
		).Fix(
			remedy,
		)
	case overlayTooSlow:
		return problem.At(
			job.anchor(),
			0,
			"building the overlay took longer than the limit of %s",
			p.limits.OverlayTime,
		).
			Fix(
				"pipe the output of kustomize build to schedlint -",
			)
	case tooLarge:
		return problem.At(
			job.anchor(),
			0,
			"rendering needed more memory than the limit of %d MiB",
			p.limits.Memory>>20,
		).Fix(
			remedy,
		)
	case tooDeep:
		return problem.At(
			job.anchor(),
			0,
			"rendering was stopped in an endless recursion",
		).Fix(
			"look for a tpl or a template that calls itself",
		)
	}
	return problem.At(job.anchor(), 0, "the renderer stopped without an answer").Fix(remedy)
}

// take prefers the child that worked last, which still has its chart loaded.
func (p *Pool) take() (*child, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		return nil, errors.New("the pool is closed")
	}
	if last := len(p.idle) - 1; last >= 0 {
		worker := p.idle[last]
		p.idle = p.idle[:last]
		return worker, nil
	}
	return startChild()
}

func (p *Pool) release(worker *child) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		worker.stop()
	} else {
		p.idle = append(p.idle, worker)
	}
}

// Close stops the idle children, and the others as they finish.
func (p *Pool) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, worker := range p.idle {
		worker.stop()
	}
	p.idle, p.closed = nil, true
}

type child struct {
	// view is that of the files of its last job.
	view      int64
	command   *exec.Cmd
	orders    *gob.Encoder
	reports   *gob.Decoder
	lastWords crashLog
}

func startChild() (*child, error) {
	if os.Getenv(childVariable) != "" {
		// Without this, each child would start children of its own.
		return nil, errors.New("the program does not call ServeRenderer first")
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	worker := &child{command: exec.Command(program)}
	worker.command.Env = append(os.Environ(), childVariable+"=1", "PATH=")
	worker.command.Stderr = &worker.lastWords
	var orders io.Writer
	var reports io.Reader
	orders, err = worker.command.StdinPipe()
	if err != nil {
		return nil, err
	}
	reports, err = worker.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	worker.orders, worker.reports = gob.NewEncoder(orders), gob.NewDecoder(reports)
	return worker, worker.command.Start()
}

// ask kills a child that is too stuck even to report its own overrun.
func (c *child) ask(next order) (report, error) {
	limit := next.Limits.ChartTime
	late := chartTooSlow
	if next.Job.Overlay != nil {
		limit = next.Limits.OverlayTime
		late = overlayTooSlow
	}
	// The edits may be large, so a child that has them is not sent them again.
	next.SameEdits = c.view == next.Job.Files.View
	if next.SameEdits {
		next.Job.Files.Edits = disk.Edits{}
	}
	c.view = next.Job.Files.View
	var killed atomic.Bool
	timer := time.AfterFunc(limit+grace, func() {
		killed.Store(true)
		_ = c.command.Process.Kill() // It may have ended already.
	})
	defer timer.Stop()
	var outcome report
	err := c.orders.Encode(next)
	if err == nil {
		err = c.reports.Decode(&outcome)
	}
	if killed.Load() {
		return report{Overrun: late}, nil
	}
	return outcome, err
}

func (c *child) stop() {
	_ = c.command.Process.Kill() // It may have ended already.
	_ = c.command.Wait()         // Its status says only that it was killed.
}

// crashLog watches a child's standard error for the runtime's fatal errors,
// and shows it to nobody. It is read only after the child is stopped.
type crashLog struct{ cause overrun }

func (l *crashLog) Write(text []byte) (int, error) {
	switch {
	case bytes.Contains(text, []byte("stack exceeds")):
		l.cause = tooDeep
	case bytes.Contains(text, []byte("out of memory")) || bytes.Contains(text, []byte("cannot allocate memory")):
		l.cause = tooLarge
	}
	return len(text), nil
}
