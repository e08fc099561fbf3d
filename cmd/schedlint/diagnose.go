package main

import "github.com/schedlint/schedlint/internal/run"

// diagnose is lint with the dump as the inventory, and no manifests.
func (a *app) diagnose() (verdict run.Verdict, err error) {
	a.flags.nodes, err = a.nodeOperands()
	if err != nil {
		return run.Incomplete, err
	}
	a.operands = nil
	return a.check(run.Diagnose)
}
