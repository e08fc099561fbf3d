package main

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/text"
	"github.com/schedlint/schedlint/loader"
)

func (a *app) fetch() (run.Verdict, error) {
	var fetched loader.Fetched
	err := a.withInput(nil, func(in run.Input) (err error) {
		fetched, err = run.Fetch(in, a.flags.update)
		return err
	})
	if err != nil {
		return run.Incomplete, err
	}
	for _, f := range fetched.Failures {
		a.sayAt(f.Location, f.Message)
		a.say("  fix: %s", f.Remedy)
	}
	if count := len(fetched.Problems); count > 0 {
		broken := text.Count(count, "input") + text.Plural(count, " does not load", " do not load")
		first := fetched.Problems[0]
		const message = "%s, and may name further sources. The first is %s:%d: %s"
		a.say(message, broken, first.Location.Path, first.Location.Line, first.Message)
	}

	were := text.Plural(fetched.AtHand, "was", "were")
	summary := fmt.Sprintf("Fetched %s; %d %s at hand", text.Count(fetched.Downloaded, "source"), fetched.AtHand, were)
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
