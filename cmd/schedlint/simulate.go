package main

import (
	"errors"
	"io"

	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/sim/placement"
	"github.com/schedlint/schedlint/internal/sim/scenario"
	"github.com/schedlint/schedlint/report"
)

func (a *app) simulate() (verdict run.Verdict, err error) {
	reports, err := a.outputs()
	if err != nil {
		return run.Incomplete, err
	}
	var result report.Simulation
	options := placement.Options{Then: a.flags.then, Why: a.flags.why, WhatIfs: reports.include(report.HTML)}
	if given := a.flags.scenarios; len(given) > 0 {
		options.Scenario = given[len(given)-1]
		if len(given) > 1 {
			a.say("Only the last --scenario, %s, is played. To play one after another, use --then.", options.Scenario)
		}
	}
	if options.Scenario == "" && a.flags.base != "" {
		options.Scenario = string(scenario.Change)
	}
	if err := a.withInput(reports, func(in run.Input) (err error) {
		result, verdict, err = run.Simulate(in, options)
		return err
	}); err != nil {
		return run.Incomplete, err
	}
	err = a.write(reports, func(w io.Writer, o report.Options) error { return report.WriteSimulation(w, result, o) })
	return verdict, errors.Join(err, emptiness(result.Problems, result.Skipped))
}

func (a *app) capacity() (verdict run.Verdict, err error) {
	reports, err := a.outputs()
	if err != nil {
		return run.Incomplete, err
	}
	var result report.Capacity
	if err := a.withInput(reports, func(in run.Input) (err error) {
		result, verdict, err = run.Capacity(in, a.flags.shrink)
		return err
	}); err != nil {
		return run.Incomplete, err
	}
	err = a.write(reports, func(w io.Writer, o report.Options) error { return report.WriteCapacity(w, result, o) })
	return verdict, errors.Join(err, emptiness(result.Problems, result.Skipped))
}
