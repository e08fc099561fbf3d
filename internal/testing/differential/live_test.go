//go:build differential

package differential_test

import (
	"bytes"
	"context"
	"flag"
	"maps"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/schedlint/schedlint/internal/testing/differential"
	"github.com/schedlint/schedlint/internal/testing/differential/controlplane"
	"github.com/schedlint/schedlint/internal/testing/differential/generate"
	"github.com/schedlint/schedlint/internal/testing/differential/play"
)

var (
	firstSeed = flag.Uint64("seed", 1, "seed of the first case")
	caseCount = flag.Uint64("cases", 48, "number of cases to generate")
	loadFrom  = flag.String("load", "", "take the cases from this folder or file, and generate none")
	saveTo    = flag.String("save", "", "save each case that is played into this folder")
	compare   = flag.Bool("compare", true, "compare with the simulator; false only records")
	runs      = flag.Int("runs", 1, "play each case until it has this many runs")
	replays   = flag.Int("replays", 3, "times to play a disagreement again before it counts")
	planes    = flag.Int("planes", 2, "control planes to run side by side")
	quiet     = flag.Duration(
		"quiet",
		60*time.Millisecond,
		"silence that ends a step; a replay waits five times as long",
	)
)

// TestDifferential plays each case that has no recording on a real control
// plane, and compares the recordings with the simulator.
func TestDifferential(t *testing.T) {
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if deadline, ok := t.Deadline(); ok {
		// A test that times out runs no cleanup, so stop the servers before.
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-5*time.Second))
		defer cancel()
	}
	var results tally
	queue := queueCases(t)
	workers, ctx := errgroup.WithContext(ctx)
	for range max(*planes, 1) {
		workers.Go(func() error {
			w := worker{t: t, results: &results}
			defer w.stop()
			return w.work(ctx, queue)
		})
	}
	if err := workers.Wait(); err != nil {
		t.Error(err)
	}
	if *compare {
		t.Log("\n" + results.String())
	}
}

func queueCases(t *testing.T) <-chan *differential.Case {
	t.Helper()
	var cases []*differential.Case
	if *loadFrom != "" {
		cases = readAll(t, *loadFrom)
	}
	for i := uint64(0); *loadFrom == "" && i < *caseCount; i++ {
		c, err := generate.Case(*firstSeed + i)
		if err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	queue := make(chan *differential.Case, len(cases))
	for _, c := range cases {
		queue <- c
	}
	close(queue)
	return queue
}

// worker starts its control plane when a case first needs one.
type worker struct {
	t       *testing.T
	results *tally
	plane   *controlplane.Plane
}

func (w *worker) work(ctx context.Context, queue <-chan *differential.Case) error {
	for c := range queue {
		err := w.check(ctx, c)
		if err != nil && (w.plane == nil || ctx.Err() != nil) {
			return err
		}
		if err != nil {
			w.t.Errorf("%s: %v", c.Name, err)
		}
	}
	return nil
}

func (w *worker) check(ctx context.Context, c *differential.Case) error {
	for c.Recording.Runs() < *runs {
		if err := w.record(ctx, c, *quiet); err != nil {
			return err
		}
	}
	if !*compare {
		return nil
	}
	input, err := c.Load(w.t.TempDir())
	if err != nil {
		return err
	}
	verdict, err := c.Compare(input, differential.TieBreaks)
	for err == nil && verdict.Agreement == differential.Disagree && c.Recording.Runs() <= *replays {
		err = w.record(ctx, c, 5**quiet)
		if err == nil {
			verdict, err = c.Compare(input, differential.TieBreaks)
		}
	}
	if err != nil {
		return err
	}
	w.results.add(c, verdict)
	if limit := w.limitShownBy(c); verdict.Agreement == differential.Disagree && limit != nil {
		w.t.Logf("%s differs, as is known. %s", c.Name, limit.About)
	} else if verdict.Agreement == differential.Disagree {
		w.t.Errorf(
			"%s (%s; %d runs, %d outcomes): %s",
			c.Name,
			c.Scenario,
			verdict.Unmatched,
			len(c.Recording.Outcomes),
			verdict.Difference,
		)
	} else if verdict.Unmatched > 0 {
		w.t.Logf("%s (%s) agrees only in some runs: %s", c.Name, c.Scenario, verdict.Difference)
	}
	return w.checkErrors(ctx, c)
}

// limitShownBy finds the case among those that are known to differ.
func (w *worker) limitShownBy(c *differential.Case) *differential.Case {
	for _, limit := range readAll(w.t, "testdata/limits") {
		if limit.Scenario == c.Scenario && bytes.Equal(limit.Nodes, c.Nodes) &&
			bytes.Equal(limit.Manifests, c.Manifests) {
			return limit
		}
	}
	return nil
}

// checkErrors plays each scenario in which lint is certain of a fault. An error
// must hold for good, so the Jobs of the inventory have ended by then.
func (w *worker) checkErrors(ctx context.Context, c *differential.Case) error {
	errors, _ := errorsOf(w.t, c)
	for _, scenario := range slices.Sorted(maps.Keys(errors)) {
		trial := *c
		trial.JobsEnded = bytes.Contains(c.Nodes, []byte("kind: Job"))
		if trial.JobsEnded || scenario != c.Scenario || len(c.Then) > 0 {
			if *replays == 0 {
				continue
			}
			trial.Name = c.Name + "-" + scenario
			trial.Scenario = scenario
			trial.Then = nil
			trial.Recording = differential.Recording{}
			if err := w.record(ctx, &trial, 2**quiet); err != nil {
				return err
			}
		}
		contradicted, tested := contradictions(w.t, &trial)
		w.results.addErrors(c, tested)
		if len(contradicted) > 0 {
			w.t.Errorf("%s: a real run of %s contradicts %q", c.Name, scenario, contradicted)
		}
	}
	return nil
}

func (w *worker) record(ctx context.Context, c *differential.Case, quiet time.Duration) (err error) {
	if w.plane == nil {
		w.plane, err = controlplane.Start(ctx)
		if err != nil {
			return err
		}
	}
	start := time.Now()
	if err := play.Record(ctx, w.plane, c, quiet); err != nil {
		return err
	}
	w.t.Logf("played %s in %.1f s", c.Name, time.Since(start).Seconds())
	if *saveTo == "" || c.JobsEnded {
		return nil
	}
	return c.Save(*saveTo)
}

func (w *worker) stop() {
	if w.plane == nil {
		return
	}
	if err := w.plane.Stop(); err != nil {
		w.t.Error(err)
	}
}
