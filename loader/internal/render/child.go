package render

import (
	cryptorand "crypto/rand"
	"encoding/gob"
	"errors"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/schedlint/schedlint/internal/disk"
)

// childVariable is set in the environment of a child.
const childVariable = "SCHEDLINT_RENDERER"

// Limits bound one job.
type Limits struct {
	ChartTime   time.Duration
	OverlayTime time.Duration
	Memory      uint64
}

// DefaultLimits are far above what the largest public charts and overlays
// need. An overlay cannot loop, but takes quadratic time in its objects.
func DefaultLimits() Limits {
	return Limits{ChartTime: 10 * time.Second, OverlayTime: 2 * time.Minute, Memory: 768 << 20}
}

// maxStack lets Helm's own guard against recursive includes speak first.
const maxStack = 16 << 20

// order and report are what parent and child send each other.
type order struct {
	Job    Job
	Limits Limits
	// SameEdits says that the job's files have the edits of the job before.
	SameEdits bool
}

type report struct {
	Result Result
	// Overrun says which limit the job passed. The child has then given up.
	Overrun overrun
}

type overrun int

const (
	withinLimits overrun = iota
	chartTooSlow
	overlayTooSlow
	tooLarge
	tooDeep
	orphaned
)

// Serve reports whether this process is a child. If so, it has done the jobs
// of its parent, and must exit, since a runaway job may still be running.
func Serve() bool {
	if os.Getenv(childVariable) == "" {
		return false
	}
	orders := gob.NewDecoder(os.Stdin)
	reports := gob.NewEncoder(os.Stdout)
	confine()
	overruns := make(chan overrun, 1)
	var limits Limits
	var edits disk.Edits
	renderer := worker{timeChart: func() func() {
		// Charts that call randAlphaNum then give the same names in every run.
		cryptorand.Reader = rand.NewChaCha8([32]byte{})
		timer := time.AfterFunc(limits.ChartTime, func() { overruns <- chartTooSlow })
		return func() { timer.Stop() }
	}}
	// The pipe is read even during a job, since its end means that the parent is gone.
	incoming := make(chan order)
	go func() {
		defer close(incoming)
		for next := (order{}); orders.Decode(&next) == nil; next = (order{}) {
			incoming <- next
		}
	}()
	for next := range incoming {
		if next.SameEdits {
			next.Job.Files.Edits = edits
		}
		limits = next.Limits
		edits = next.Job.Files.Edits
		debug.SetMemoryLimit(int64(limits.Memory / 4 * 3))
		limitMemory(limits.Memory)
		done := make(chan Result, 1)
		go func() { done <- renderer.run(next.Job) }()
		outcome := watch(done, overruns, incoming, limits)
		if reports.Encode(outcome) != nil || outcome.Overrun != withinLimits {
			break
		}
	}
	return true
}

// confine keeps the libraries off the parent's pipe, and backs up the screening
// of references. The parent has already emptied PATH.
func confine() {
	os.Stdout = os.Stderr
	log.SetOutput(io.Discard)
	http.DefaultTransport = noNetwork{}
	debug.SetMaxStack(maxStack)
	// A child lives briefly, and is bounded by its memory limit.
	debug.SetGCPercent(400)
}

type noNetwork struct{}

func (noNetwork) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("schedlint never uses the network")
}

func watch(done <-chan Result, overruns <-chan overrun, parent <-chan order, limits Limits) report {
	ticker := time.NewTicker(20 * time.Millisecond)
	defer ticker.Stop()
	deadline := time.After(limits.OverlayTime)
	for {
		select {
		case result := <-done:
			return report{Result: result}
		case passed := <-overruns:
			return report{Overrun: passed}
		case <-parent:
			return report{Overrun: orphaned}
		case <-deadline:
			return report{Overrun: overlayTooSlow}
		case <-ticker.C:
			if memoryInUse() > limits.Memory {
				return report{Overrun: tooLarge}
			}
		}
	}
}

func memoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}
