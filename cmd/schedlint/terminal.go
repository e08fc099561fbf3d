package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func isCapableTerminal(w io.Writer) bool { return isTerminal(w) && os.Getenv("TERM") != "dumb" }

// widthOf is 0 for anything but a terminal.
func widthOf(w io.Writer) (columns int) {
	if file, ok := w.(*os.File); ok {
		columns, _, _ = term.GetSize(int(file.Fd()))
	}
	return max(columns, 0)
}

// wantsColor follows --color, and otherwise NO_COLOR and the terminal.
func (a *app) wantsColor(w io.Writer) bool {
	if a.flags.color != "auto" {
		return a.flags.color == "always"
	}
	return os.Getenv("NO_COLOR") == "" && isCapableTerminal(w)
}

const progressTick = 300 * time.Millisecond

// progressLine is one line of a terminal that is rewritten while work goes on.
// A run that ends before the first tick never shows it.
type progressLine struct {
	mutex sync.Mutex
	text  string

	stopped, cleared chan struct{}
}

func startProgress(w io.Writer, tick time.Duration) *progressLine {
	p := &progressLine{text: "Reading", stopped: make(chan struct{}), cleared: make(chan struct{})}
	go p.show(w, tick)
	return p
}

func (p *progressLine) show(w io.Writer, tick time.Duration) {
	defer close(p.cleared)
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	start := time.Now()
	// Each line is padded to the widest so far, so that it covers the one before.
	width := 0
	for {
		select {
		case <-ticker.C:
			line := p.line(time.Since(start))
			width = max(width, len(line))
			fmt.Fprintf(w, "\r%-*s", width, line)
		case <-p.stopped:
			if width > 0 {
				fmt.Fprintf(w, "\r%s\r", strings.Repeat(" ", width))
			}
			return
		}
	}
}

func (p *progressLine) line(elapsed time.Duration) string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if seconds := int(elapsed.Seconds()); seconds > 0 {
		return fmt.Sprintf("%s... %d s", p.text, seconds)
	}
	return p.text + "..."
}

func (p *progressLine) update(stage string, done, total int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.text = stage
	if total > 1 {
		p.text = fmt.Sprintf("%s %d/%d", stage, done, total)
	}
}

// stop returns once the line is cleared.
func (p *progressLine) stop() {
	close(p.stopped)
	<-p.cleared
}
