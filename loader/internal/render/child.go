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

// maxStack is large enough for Helm's own check for recursive includes to fail first.
const maxStack = 16 << 20

// request is what a parent sends to a child.
type request struct {
	Job    Job
	Limits Limits
	// SameEdits says that the job's files have the edits of the job before.
	SameEdits bool
}

// response is what the child sends back.
type response struct {
	Result Result
	// Overrun says which limit the job passed. The child then exits.
	Overrun overrun
}

// Serve reports whether this process is a child. If so, it has done the jobs
// of its parent, and must exit, since a runaway job may still be running.
func Serve() bool {
	if os.Getenv(childVariable) == "" {
		return false
	}
	requests := receive(os.Stdin)
	responses := gob.NewEncoder(os.Stdout)
	isolate()

	overruns := make(chan overrun, 1)
	var limits Limits
	var edits disk.Edits
	startTimer := func() (stop func()) {
		// With a fixed seed, a chart that calls randAlphaNum gives the same names in every run.
		cryptorand.Reader = rand.NewChaCha8([32]byte{})
		timer := time.AfterFunc(limits.TemplateTime, func() { overruns <- templatesTooSlow })
		return func() { timer.Stop() }
	}
	renderer := worker{startTimer: startTimer}
	for next := range requests {
		if next.SameEdits {
			next.Job.Files.Edits = edits
		}
		limits = next.Limits
		edits = next.Job.Files.Edits
		debug.SetMemoryLimit(int64(limits.Memory / 4 * 3))
		limitMemory(limits.Memory)

		done := make(chan Result, 1)
		go func() { done <- renderer.run(next.Job) }()
		outcome := watch(done, overruns, requests, limits)
		if responses.Encode(outcome) != nil || outcome.Overrun != withinLimits {
			break
		}
	}
	return true
}

// receive keeps reading the pipe during a job, because its end means that the parent is gone.
func receive(pipe io.Reader) <-chan request {
	requests := make(chan request)
	go func() {
		defer close(requests)
		decoder := gob.NewDecoder(pipe)
		for {
			var next request
			if decoder.Decode(&next) != nil {
				return
			}
			requests <- next
		}
	}()
	return requests
}

// isolate keeps the libraries from writing into the parent's pipe, and from using the network
// should a remote reference get past package kustomize. The parent has already emptied PATH.
func isolate() {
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

// watch waits until the job is done, passes a limit, or has lost its parent.
func watch(done <-chan Result, overruns <-chan overrun, parent <-chan request, limits Limits) response {
	ticker := time.NewTicker(20 * time.Millisecond)
	defer ticker.Stop()
	deadline := time.After(limits.BuildTime)
	for {
		select {
		case result := <-done:
			return response{Result: result}
		case cause := <-overruns:
			return response{Overrun: cause}
		case <-parent:
			return response{Overrun: orphaned}
		case <-deadline:
			return response{Overrun: buildTooSlow}
		case <-ticker.C:
			if memoryInUse() > limits.Memory {
				return response{Overrun: tooLarge}
			}
		}
	}
}

func memoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}
