package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/text"
)

// say writes a line on standard error. Users' text in it stays text.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stderr, text.Line(fmt.Sprintf(format, args...)))
}

func (a *app) fail(err error) run.Verdict {
	for _, cause := range causes(err) {
		a.say("schedlint: %v", cause)
	}
	if _, isUsage := errors.AsType[usageError](err); isUsage {
		if a.named {
			a.say("Run '%s %s --help' for usage.", a.name, a.command.name)
		} else {
			a.say("Run '%s --help' for usage.", a.name)
		}
	}
	return run.Incomplete
}

// causes undoes errors.Join.
func causes(err error) []error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return []error{err}
	}
	var all []error
	for _, cause := range joined.Unwrap() {
		all = append(all, causes(cause)...)
	}
	return all
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func isCapableTerminal(w io.Writer) bool { return isTerminal(w) && os.Getenv("TERM") != "dumb" }

// widthOf is 0 for what is no terminal.
func widthOf(w io.Writer) (columns int) {
	if file, ok := w.(*os.File); ok {
		columns, _, _ = term.GetSize(int(file.Fd()))
	}
	return max(columns, 0)
}

// colorful follows --color, and otherwise NO_COLOR and the terminal.
func (a *app) colorful(w io.Writer) bool {
	if a.flags.color != "auto" {
		return a.flags.color == "always"
	}
	return os.Getenv("NO_COLOR") == "" && isCapableTerminal(w)
}

// progressLine is one line of a terminal that is rewritten while work goes on.
// A run that ends before the first tick never shows it.
type progressLine struct {
	mutex sync.Mutex
	text  string

	stopped, cleared chan struct{}
}

func startProgress(w io.Writer, tick time.Duration) *progressLine {
	p := &progressLine{text: "Reading", stopped: make(chan struct{}), cleared: make(chan struct{})}
	go func() {
		defer close(p.cleared)
		ticker := time.NewTicker(tick)
		defer ticker.Stop()
		for width, start := 0, time.Now(); ; {
			select {
			case <-ticker.C:
				p.mutex.Lock()
				text := p.text + "..."
				p.mutex.Unlock()
				if seconds := int(time.Since(start).Seconds()); seconds > 0 {
					text += fmt.Sprintf(" %d s", seconds)
				}
				width = max(width, len(text))
				fmt.Fprintf(w, "\r%-*s", width, text)
			case <-p.stopped:
				if width > 0 {
					fmt.Fprintf(w, "\r%s\r", strings.Repeat(" ", width))
				}
				return
			}
		}
	}()
	return p
}

func (p *progressLine) update(stage string, done, total int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.text = stage
	if total > 1 {
		p.text = fmt.Sprintf("%s %d/%d", stage, done, total)
	}
}

func (p *progressLine) stop() {
	close(p.stopped)
	<-p.cleared
}
