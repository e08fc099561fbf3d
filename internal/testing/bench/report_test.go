//go:build linux

package bench_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// bound is the most that the work of one row may cost. A field that is zero sets no limit.
type bound struct {
	// of names the reference: an earlier measurement of the same run.
	of string
	// times and timesMemory are multiples of the reference's time and memory.
	times       float64
	timesMemory int64

	time      time.Duration
	mebibytes int64
}

// report prints rows as they are measured, and keeps the exceeded bounds for the end.
type report struct {
	out        io.Writer
	references map[string]cost
	exceeded   []string
}

func newReport(out io.Writer) *report { return &report{out: out, references: map[string]cost{}} }

func (r *report) startTable(heading string) {
	fmt.Fprintf(r.out, "\n| %s | time | memory | relative |\n|---|---|---|---|\n", heading)
}

// reference prints a row that later bounds can refer to by name.
func (r *report) reference(name, work string, measured cost, most bound) {
	r.row(work+" ("+name+")", measured, most)
	r.references[name] = measured
}

func (r *report) row(work string, measured cost, most bound) {
	exceeds := func(took, limit string) {
		r.exceeded = append(r.exceeded, fmt.Sprintf("%s: %s, against a bound of %s", work, took, limit))
	}
	relative := ""
	mostMemory := most.mebibytes
	if most.of != "" {
		reference := r.references[most.of]
		times := measured.time.Seconds() / reference.time.Seconds()
		relative = fmt.Sprintf("%.2f %s", times, most.of)
		if times > most.times {
			exceeds(fmt.Sprintf("%.3g %s", times, most.of), fmt.Sprintf("%.3g %s", most.times, most.of))
		}
		if most.timesMemory > 0 {
			mostMemory = most.timesMemory * reference.mebibytes
		}
	}
	if most.time > 0 && measured.time > most.time {
		exceeds(seconds(measured.time), seconds(most.time))
	}
	if mostMemory > 0 && measured.mebibytes > mostMemory {
		exceeds(mebibytes(measured.mebibytes), mebibytes(mostMemory))
	}
	fmt.Fprintf(r.out, "| %s | %s | %s | %s |\n", work, seconds(measured.time), mebibytes(measured.mebibytes), relative)
}

func (r *report) printExceeded() {
	fmt.Fprintln(r.out)
	if len(r.exceeded) == 0 {
		fmt.Fprintln(r.out, "No bound was exceeded.")
	}
	for _, line := range r.exceeded {
		fmt.Fprintln(r.out, "Exceeded by "+line)
	}
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.3g s", d.Seconds()) }

func mebibytes(count int64) string { return fmt.Sprintf("%d MiB", count) }

func TestReportListsExceededBoundsAfterTheTable(t *testing.T) {
	const table = `
| work | time | memory | relative |
|---|---|---|---|
| peer (K) | 4 s | 50 MiB |  |
| lint | 1 s | 200 MiB | 0.25 K |

`
	for _, test := range []struct {
		most bound
		want string
	}{
		{bound{of: "K", times: 0.25, time: time.Second, mebibytes: 200}, "No bound was exceeded."},
		{bound{of: "K", times: 1.0 / 6}, "Exceeded by lint: 0.25 K, against a bound of 0.167 K"},
		{bound{of: "K", times: 1, time: time.Second / 2}, "Exceeded by lint: 1 s, against a bound of 0.5 s"},
		{bound{of: "K", times: 1, mebibytes: 199}, "Exceeded by lint: 200 MiB, against a bound of 199 MiB"},
		{bound{of: "K", times: 1, timesMemory: 3}, "Exceeded by lint: 200 MiB, against a bound of 150 MiB"},
	} {
		var out strings.Builder
		r := newReport(&out)
		r.startTable("work")
		r.reference("K", "peer", cost{time: 4 * time.Second, mebibytes: 50}, bound{})
		r.row("lint", cost{time: time.Second, mebibytes: 200}, test.most)
		r.printExceeded()
		if diff := cmp.Diff(table+test.want+"\n", out.String()); diff != "" {
			t.Errorf("%+v: %s", test.most, diff)
		}
	}
}
