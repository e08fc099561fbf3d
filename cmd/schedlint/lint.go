package main

import (
	"cmp"
	"errors"
	"io"
	"os/signal"
	"slices"
	"syscall"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lists"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/text"
	"github.com/schedlint/schedlint/internal/triage"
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
	var options run.LintOptions
	var result run.LintResult
	err = a.withInput(reports, func(in run.Input) (err error) {
		options, err = a.lintOptions(in)
		if err != nil {
			return err
		}
		options.Placements = reports.include(report.HTML)
		options.KeepsUnchanged = reports.include(report.GitLab)
		result, err = find(options)
		return err
	})
	if err != nil {
		return run.Incomplete, err
	}
	if len(result.Applied) > 0 {
		// The user must learn of the fixes even if a reader of the report, such as head, stops early.
		signal.Ignore(syscall.SIGPIPE)
	}
	render := func(w io.Writer, o report.Options) error { return report.WriteLint(w, result.Report, o) }
	if !a.flags.diff && lists.All(reports, hasOnlyFindings) {
		for _, line := range report.ChangeLines(result.Report) {
			a.say("%s", line)
		}
	}
	writeErr := a.write(reports, render)
	a.sayWhatReportsOmit(reports, options, result)
	fixErr := a.finishFixes(result)
	recordErr := a.recordBaseline(options, result)
	emptyErr := errorIfEmpty(result.Report.Findings, result.Report.Skipped)
	return result.Verdict, errors.Join(writeErr, fixErr, recordErr, emptyErr)
}

func (a *app) lintOptions(in run.Input) (options run.LintOptions, err error) {
	f := a.flags
	if err := f.checkRules(); err != nil {
		return options, err
	}
	if f.writeBaseline != "" && f.base != "" {
		return options, usagef("--write-baseline records every finding, so it takes no --base")
	}
	if a.command.name == "diagnose" {
		// The config's baseline is of the repository's manifests, not of a cluster.
		in.Config.Baseline = ""
	}
	failOn := cmp.Or(finding.Severity(f.failOn), in.Config.FailOn, finding.Error)
	shownByDefault := finding.Warning
	if failOn == finding.Note {
		shownByDefault = finding.Note
	}
	options = run.LintOptions{
		Input: in,
		Settings: triage.Settings{
			Enable:      f.enable,
			Disable:     f.disable,
			MinSeverity: cmp.Or(finding.Severity(f.minSeverity), in.Config.MinSeverity, shownByDefault),
			FailOn:      failOn,
			Record:      f.writeBaseline != "",
		},
		Fixes: run.FixOptions{
			Suggest:   f.suggest,
			Apply:     f.appliesFixes(),
			Tradeoffs: f.fix == "all",
			DryRun:    f.diff,
		},
	}
	sources, others := in.Config.Paths()
	options.Named = slices.Concat(a.inputPaths(), sources, others, []string{in.Config.Path})
	if f.ifChanged {
		options.IfChangedSince = baseInHook("HEAD")
	}
	options.Baseline, err = a.openBaseline(in.Config)
	return options, err
}

// checkRules checks the values of --enable and --disable.
func (f flags) checkRules() error {
	for _, id := range slices.Concat(f.enable, f.disable) {
		if err := config.CheckRule(id, run.RuleIDs()); err != nil {
			return err
		}
		if slices.Contains(f.enable, id) && slices.Contains(f.disable, id) {
			return usagef("%s is given to both --enable and --disable", id)
		}
	}
	return nil
}

func hasOnlyFindings(o output) bool { return o.format == report.Short || o.format == report.GitLab }

// sayWhatReportsOmit keeps a terse format from passing or failing in silence.
func (a *app) sayWhatReportsOmit(reports outputs, options run.LintOptions, result run.LintResult) {
	findings := result.Report.Findings
	fails := func(f finding.Finding) bool { return f.Severity.AtLeast(options.FailOn) }
	if result.Verdict == run.Faulty && !slices.ContainsFunc(findings, fails) {
		const message = "Findings below --min-severity %s fail this run; see them with --min-severity %s."
		a.say(message, options.MinSeverity, options.FailOn)
	}
	if a.flags.diff {
		for _, f := range findings {
			if f.Rule == finding.LoadError {
				a.sayAt(f.Location, f.Message)
			}
		}
		return
	}
	if !lists.All(reports, hasOnlyFindings) {
		return
	}
	for _, remark := range result.Report.Remarks {
		a.say("%s", remark)
	}
	if gaps := len(result.Report.Skipped); gaps > 0 {
		a.say("%s %s not checked; --format text says why.", text.Count(gaps, "thing"), text.Plural(gaps, "was", "were"))
	}
}
