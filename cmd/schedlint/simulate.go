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
	options := placement.Options{
		Scenario: a.chooseScenario(),
		Then:     a.flags.then,
		Why:      a.flags.why,
		WhatIfs:  reports.include(report.HTML),
	}
	var result report.Simulation
	err = a.withInput(reports, func(in run.Input) (err error) {
		result, verdict, err = run.Simulate(in, options)
		return err
	})
	if err != nil {
		return run.Incomplete, err
	}
	err = a.write(reports, func(w io.Writer, o report.Options) error { return report.WriteSimulation(w, result, o) })
	return verdict, errors.Join(err, errorIfEmpty(result.Problems, result.Skipped))
}

// chooseScenario leaves the default empty.
func (a *app) chooseScenario() (name string) {
	given := a.flags.scenarios
	if len(given) > 0 {
		name = given[len(given)-1]
	}
	if len(given) > 1 {
		a.say("Only the last --scenario, %s, is played. To play one after another, use --then.", name)
	}
	if name == "" && a.flags.base != "" {
		return string(scenario.Change)
	}
	return name
}
