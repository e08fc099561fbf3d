package main

import (
	"cmp"
	"errors"

	"github.com/schedlint/schedlint/internal/baseline"
	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/text"
)

// baselinePath gives the baseline to write or, without --write-baseline, the one to read, if any.
func (f flags) baselinePath(settings *config.Config) string {
	switch f.writeBaseline {
	case "":
		return cmp.Or(f.baseline, settings.Baseline)
	case usualBaseline:
		return cmp.Or(f.baseline, settings.Baseline, baseline.DefaultPath)
	}
	return f.writeBaseline
}

// openBaseline returns nil if the run has none.
func (a *app) openBaseline(settings *config.Config) (*baseline.Baseline, error) {
	path := a.flags.baselinePath(settings)
	if err := a.confinement.Check(path); err != nil || path == "" {
		return nil, err
	}
	if a.flags.writeBaseline != "" {
		return baseline.Over(a.dir, path), nil
	}
	return baseline.Read(a.dir, path)
}

var errIncompleteBaseline = errors.New("the baseline was not written, because it would lack what did not load; " +
	"mend that input, or exclude it")

// recordBaseline writes the baseline, if that was asked for.
func (a *app) recordBaseline(options run.LintOptions, result run.LintResult) error {
	if !options.Record {
		return nil
	}
	if result.Verdict == run.Incomplete {
		return errIncompleteBaseline
	}
	entries, err := options.Baseline.Write()
	if err != nil {
		return err
	}
	path := a.flags.baselinePath(options.Config)
	a.say("Recorded %s in %s.", text.Count(entries-result.Kept, "finding"), path)
	if result.Kept > 0 {
		a.say("It keeps %s that this run did not check.", text.Count(result.Kept, "other"))
	}
	if path != options.Config.Baseline {
		a.say("To use it, pass --baseline %s, or set baseline in %s.", path, config.FileName)
	}
	return nil
}
