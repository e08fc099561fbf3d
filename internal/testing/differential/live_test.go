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
	"strconv"
	"strings"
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
	seedList  = flag.String("seeds", "", "generate just the cases of these seeds, separated by commas")
	loadFrom  = flag.String("load", "", "take the cases from this folder or file, and generate none")
	saveTo    = flag.String("save", "", "save each case that is played into this folder")
	compare   = flag.Bool("compare", true, "compare with the simulator; false only records")
	runs      = flag.Int("runs", 1, "play each case until it has this many runs")
	replays   = flag.Int("replays", 3, "times to play a disagreement again before it counts")
	planes    = flag.Int("planes", 2, "control planes to run side by side")
	quiet     = flag.Duration("quiet", 60*time.Millisecond, "silence that ends a step; five times that in a replay")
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
	cases := casesToPlay(t)
	queue := make(chan *differential.Case, len(cases))
	for _, c := range cases {
		queue <- c
	}
	close(queue)
	return queue
}

func casesToPlay(t *testing.T) (cases []*differential.Case) {
	t.Helper()
	if *loadFrom != "" {
		return readAll(t, *loadFrom)
	}
	for _, seed := range seedsToPlay(t) {
		c, err := generate.Case(seed)
		if err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func seedsToPlay(t *testing.T) (seeds []uint64) {
	t.Helper()
	if *seedList == "" {
		for i := range *caseCount {
			seeds = append(seeds, *firstSeed+i)
		}
		return seeds
	}
	for word := range strings.SplitSeq(*seedList, ",") {
		seed, err := strconv.ParseUint(word, 10, 64)
		if err != nil {
			t.Fatalf("-seeds: %q is not a seed", word)
		}
		seeds = append(seeds, seed)
	}
	return seeds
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
		if err == nil {
			continue
		}
		if canGoOn := w.plane != nil && ctx.Err() == nil; !canGoOn {
			return err
		}
		w.t.Errorf("%s: %v", c.Name, err)
	}
	return nil
}

func (w *worker) check(ctx context.Context, c *differential.Case) error {
	for range *runs - c.Recording.Runs() {
		if err := w.record(ctx, c, *quiet); err != nil {
			return err
		}
	}
	if !*compare {
		return nil
	}
	verdict, err := w.compareWithReplays(ctx, c)
	if err != nil {
		return err
	}
	w.results.addVerdict(c, verdict)
	w.report(c, verdict)
	if missed := missedRefusals(w.t, c); len(missed) > 0 {
		w.t.Errorf("%s: lint does not say that the API server refuses to update %q", c.Name, missed)
	}
	return w.checkErrors(ctx, c)
}

// compareWithReplays plays a case that disagrees again and more slowly, in case a step ended too early.
func (w *worker) compareWithReplays(ctx context.Context, c *differential.Case) (differential.Verdict, error) {
	for played := c.Recording.Runs(); ; played++ {
		// Each run may bring a new dump.
		input, err := c.Load(w.t.TempDir())
		if err != nil {
			return differential.Verdict{}, err
		}
		verdict, err := c.Compare(input, differential.TieBreaks)
		// The runs that a new dump has replaced had disagreed.
		verdict.Unmatched += played - c.Recording.Runs()
		shouldReplay := verdict.Agreement == differential.Disagree && played <= *replays
		if err != nil || !shouldReplay {
			return verdict, err
		}
		if err := w.record(ctx, c, *quiet*5); err != nil {
			return verdict, err
		}
	}
}

func (w *worker) report(c *differential.Case, verdict differential.Verdict) {
	if verdict.Agreement != differential.Disagree {
		if verdict.Unmatched > 0 {
			w.t.Logf("%s (%s) agrees only in some runs: %s", c.Name, c.Scenario, verdict.Difference)
		}
		return
	}
	if limit := w.knownLimit(c); limit != nil {
		w.t.Logf("%s differs, as is known. %s", c.Name, limit.About)
		return
	}
	outcomes := len(c.Recording.Outcomes)
	w.t.Errorf("%s (%s; %d runs, %d outcomes): %s", c.Name, c.Scenario, verdict.Unmatched, outcomes, verdict.Difference)
}

// knownLimit finds the case among those that are known to differ, or returns nil.
func (w *worker) knownLimit(c *differential.Case) *differential.Case {
	for _, limit := range readAll(w.t, "testdata/limits") {
		hasSameObjects := bytes.Equal(limit.Nodes, c.Nodes) && bytes.Equal(limit.Manifests, c.Manifests)
		if hasSameObjects && limit.Scenario == c.Scenario {
			return limit
		}
	}
	return nil
}

// checkErrors plays each scenario for which lint reports an error. An error must
// still hold once the Jobs of the inventory have ended, so their pods are left out.
func (w *worker) checkErrors(ctx context.Context, c *differential.Case) error {
	hasJobs := bytes.Contains(c.Nodes, []byte("kind: Job"))
	for _, scenario := range slices.Sorted(maps.Keys(errorsOf(w.t, c, load(w.t, c)))) {
		variant := *c
		variant.JobsEnded = hasJobs
		isRecorded := !hasJobs && scenario == c.Scenario && len(c.Then) == 0
		if !isRecorded {
			if *replays == 0 {
				continue
			}
			variant.Name = c.Name + "-" + scenario
			variant.Scenario = scenario
			variant.Then = nil
			variant.Recording = differential.Recording{}
			if err := w.record(ctx, &variant, *quiet*2); err != nil {
				return err
			}
		}
		contradicted, checked := contradictions(w.t, &variant)
		w.results.addErrors(c, checked)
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
