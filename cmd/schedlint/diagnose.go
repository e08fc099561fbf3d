package main

import "github.com/schedlint/schedlint/internal/run"

func (a *app) diagnose() (verdict run.Verdict, err error) {
	if a.flags.nodes, err = a.dumpOperand(); err != nil {
		return run.Incomplete, err
	}
	a.operands = nil
	return a.check(run.Diagnose)
}
