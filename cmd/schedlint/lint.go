package main

import (
	"cmp"
	"errors"
	"io"
	"os/signal"
	"slices"
	"syscall"

	"github.com/schedlint/schedlint/internal/baseline"
	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/text"
	"github.com/schedlint/schedlint/report"
)

func (a *app) lint() (run.Verdict, error) { return a.check(run.Lint) }

// check is the body of the commands that give findings.
func (a *app) check(find func(run.LintOptions) (run.LintResult, error)) (run.Verdict, error) {
	reports, err := a.outputs()
	if err != nil {
		return run.Incomplete, err
	}
	if a.flags.diff {
		// The patch takes the place of the report.
		reports = slices.DeleteFunc(reports, func(o output) bool { return o.path == standardStream })
	}
	var (
		options run.LintOptions
		result  run.LintResult
	)
	err = a.withInput(reports, func(in run.Input) (err error) {
		if a.command.name == "diagnose" {
			// That of the config is the repository's.
			in.Config.Baseline = ""
		}
		options, err = a.flags.lintOptions(in, a.fence)
		if err != nil {
			return err
		}
		options.Placements = reports.include(report.HTML)
		result, err = find(options)
		return err
	})
	if err != nil {
		return run.Incomplete, err
	}
	if len(result.Applied) > 0 {
		// A reader that stops, such as head, must not keep the fixes from being told.
		signal.Ignore(syscall.SIGPIPE)
	}
	err = a.write(reports, func(w io.Writer, o report.Options) error { return report.WriteLint(w, result.Report, o) })
	a.sayWhatReportsOmit(reports, options, result)
	return result.Verdict, errors.Join(err, a.finishFixes(result), a.record(options, result),
		emptiness(result.Report.Findings, result.Report.Skipped))
}

func (f flags) lintOptions(in run.Input, fence disk.Fence) (run.LintOptions, error) {
	options := run.LintOptions{
		Input:       in,
		Enable:      f.enable,
		Disable:     f.disable,
		MinSeverity: cmp.Or(finding.Severity(f.minSeverity), in.Config.MinSeverity),
		FailOn:      cmp.Or(finding.Severity(f.failOn), in.Config.FailOn, finding.Error),
		Fixes: run.FixOptions{
			Suggest:   f.suggest,
			Apply:     f.fix != "" || f.diff,
			Tradeoffs: f.fix == "all",
			DryRun:    f.diff,
		},
	}
	if options.MinSeverity == "" {
		options.MinSeverity = finding.Warning
		if options.FailOn == finding.Note {
			options.MinSeverity = finding.Note
		}
	}
	for _, id := range slices.Concat(f.enable, f.disable) {
		if err := config.CheckRule(id, run.RuleIDs()); err != nil {
			return options, err
		}
		if slices.Contains(f.enable, id) && slices.Contains(f.disable, id) {
			return options, usagef("%s is given to both --enable and --disable", id)
		}
	}
	if f.writeBaseline != "" && f.base != "" {
		return options, usagef("--write-baseline records every finding, so it takes no --base")
	}
	path := cmp.Or(f.baseline, in.Config.Baseline)
	open := baseline.Read
	options.Record = f.writeBaseline != ""
	if options.Record {
		path = f.baselineToWrite(in.Config)
		open = baseline.Over
	}
	err := fence.Check(path)
	if err == nil && path != "" {
		options.Baseline, err = open(path)
	}
	return options, err
}

func (f flags) baselineToWrite(settings *config.Config) string {
	if f.writeBaseline != usualBaseline {
		return f.writeBaseline
	}
	return cmp.Or(f.baseline, settings.Baseline, baseline.DefaultPath)
}

func (a *app) record(options run.LintOptions, result run.LintResult) error {
	if !options.Record {
		return nil
	}
	if result.Verdict == run.Incomplete {
		return errors.New(
			"the baseline was not written, because it would lack what did not load; mend that input, or exclude it",
		)
	}
	entries, err := options.Baseline.Write()
	if err != nil {
		return err
	}
	path := a.flags.baselineToWrite(options.Config)
	a.say("Recorded %s in %s.", text.Count(entries-result.Kept, "finding"), path)
	if result.Kept > 0 {
		a.say("It keeps %s that this run did not check.", text.Count(result.Kept, "other"))
	}
	if path != options.Config.Baseline {
		a.say("To use it, pass --baseline %s, or set baseline in %s.", path, config.FileName)
	}
	return nil
}

// sayWhatReportsOmit keeps a terse format from passing or failing in silence.
func (a *app) sayWhatReportsOmit(reports outputs, options run.LintOptions, result run.LintResult) {
	findings := result.Report.Findings
	if result.Verdict == run.Faulty &&
		!slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Severity.AtLeast(options.FailOn) }) {
		a.say(
			"Findings below --min-severity %s fail this run; see them with --min-severity %s.",
			options.MinSeverity,
			options.FailOn,
		)
	}
	for _, f := range findings {
		if a.flags.diff && f.Rule == finding.LoadError {
			a.say("schedlint: %s:%d: %s", f.Location.Path, f.Location.Line, f.Message)
		}
	}
	if slices.ContainsFunc(
		reports,
		func(o output) bool { return o.format != report.Short && o.format != report.GitLab },
	) ||
		a.flags.diff {
		return
	}
	for _, remark := range result.Report.Remarks {
		a.say("%s", remark)
	}
	if gaps := len(result.Report.Skipped); gaps > 0 {
		a.say("%s %s not checked; --format text says why.", text.Count(gaps, "thing"), text.Plural(gaps, "was", "were"))
	}
}
