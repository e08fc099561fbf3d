package render

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/schedlint/schedlint/internal/disk"
)

// grace is how much longer than a time limit the parent waits for the child to report it.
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
func (p *Pool) Run(job Job) Result { return p.run(context.Background(), job) }

// Until returns a Runner that kills the children at work for it once ctx is canceled.
func (p *Pool) Until(ctx context.Context) Runner {
	return runnerFunc(func(job Job) Result { return p.run(ctx, job) })
}

func (p *Pool) run(ctx context.Context, job Job) Result {
	if ctx.Err() != nil {
		return job.canceled(ctx)
	}
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return job.canceled(ctx)
	}
	renderer, err := p.take(job.chartPath())
	if err != nil {
		return job.failed("cannot start a renderer: %v", err)
	}

	stopWatching := context.AfterFunc(ctx, renderer.kill)
	outcome, err := renderer.ask(request{Job: job, Limits: p.limits})
	wasCanceled := !stopWatching()
	if !wasCanceled && err == nil && outcome.Overrun == withinLimits {
		p.release(renderer)
		return outcome.Result
	}
	renderer.stop()
	if wasCanceled {
		return job.canceled(ctx)
	}
	if err != nil {
		outcome.Overrun = renderer.stderr.cause
	}
	return Result{Problem: p.limits.explain(job, outcome.Overrun)}
}

// take prefers a child that still has the chart loaded.
func (p *Pool) take(chart string) (*child, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		return nil, errors.New("the pool is closed")
	}
	if len(p.idle) == 0 {
		return startChild()
	}
	i := slices.IndexFunc(p.idle, func(c *child) bool { return c.chart == chart })
	if i < 0 {
		i = len(p.idle) - 1
	}
	renderer := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	return renderer, nil
}

func (p *Pool) release(renderer *child) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		renderer.stop()
	} else {
		p.idle = append(p.idle, renderer)
	}
}

// Close stops the idle children, and the others as they finish.
func (p *Pool) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, renderer := range p.idle {
		renderer.stop()
	}
	p.idle = nil
	p.closed = true
}

// child is the parent's end of a child process.
type child struct {
	// view and chart are those of its last job.
	view      int64
	chart     string
	command   *exec.Cmd
	requests  *gob.Encoder
	responses *gob.Decoder
	stderr    crashLog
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
	c := &child{command: exec.Command(program)}
	c.command.Env = append(os.Environ(), childVariable+"=1", "PATH=")
	c.command.Stderr = &c.stderr
	stdin, err := c.command.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := c.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	c.requests = gob.NewEncoder(stdin)
	c.responses = gob.NewDecoder(stdout)
	return c, c.command.Start()
}

// ask sends a job and waits for the response. It kills a child that is too stuck even to report
// that it has passed its time limit.
func (c *child) ask(next request) (response, error) {
	limit := next.Limits.TemplateTime
	tooSlow := templatesTooSlow
	if next.Job.isBuild() {
		limit = next.Limits.BuildTime
		tooSlow = buildTooSlow
	}
	// The edits may be large, so a child that has them is not sent them again.
	next.SameEdits = c.view == next.Job.Files.View
	if next.SameEdits {
		next.Job.Files.Edits = disk.Edits{}
	}
	c.view = next.Job.Files.View
	c.chart = next.Job.chartPath()

	timer := time.AfterFunc(limit+grace, c.kill)
	var outcome response
	err := c.requests.Encode(next)
	if err == nil {
		err = c.responses.Decode(&outcome)
	}
	if wasKilled := !timer.Stop(); wasKilled {
		return response{Overrun: tooSlow}, nil
	}
	return outcome, err
}

func (c *child) kill() {
	_ = c.command.Process.Kill() // It may have ended already.
}

func (c *child) stop() {
	c.kill()
	_ = c.command.Wait() // Its status says only that it was killed.
}

// crashLog watches a child's standard error for the runtime's fatal errors, and discards the text.
// Read it only after the child is stopped.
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
