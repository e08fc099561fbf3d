package main

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/text"
	"github.com/schedlint/schedlint/loader"
)

func (a *app) fetch() (run.Verdict, error) {
	var fetched loader.Fetched
	if err := a.withInput(nil, func(in run.Input) (err error) {
		fetched, err = run.Fetch(in, a.flags.update)
		return err
	}); err != nil {
		return run.Incomplete, err
	}
	for _, f := range fetched.Failures {
		a.say("schedlint: %s:%d: %s", f.Location.Path, f.Location.Line, f.Message)
		a.say("  fix: %s", f.Remedy)
	}
	if broken := fetched.Problems; len(broken) > 0 {
		a.say(
			"%s, and may name further sources. The first is %s:%d: %s",
			text.Count(len(broken), "input")+text.Plural(len(broken), " does not load", " do not load"),
			broken[0].Location.Path,
			broken[0].Location.Line,
			broken[0].Message,
		)
	}
	summary := fmt.Sprintf(
		"Fetched %s; %d %s at hand",
		text.Count(fetched.Downloaded, "source"),
		fetched.AtHand,
		text.Plural(fetched.AtHand, "was", "were"),
	)
	if len(fetched.Failures) > 0 {
		a.say("%s, and %d could not be had.", summary, len(fetched.Failures))
		return run.Incomplete, nil
	}
	a.say("%s.", summary)
	if fetched.Downloaded+fetched.AtHand == 0 && len(fetched.Problems) > 0 {
		return run.Incomplete, nil
	}
	return run.Clean, nil
}
