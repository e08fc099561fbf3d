package main

import (
	"errors"
	"io"

	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/report"
)

func (a *app) capacity() (verdict run.Verdict, err error) {
	reports, err := a.outputs()
	if err != nil {
		return run.Incomplete, err
	}
	var result report.Capacity
	err = a.withInput(reports, func(in run.Input) (err error) {
		result, verdict, err = run.Capacity(in, a.flags.shrink)
		return err
	})
	if err != nil {
		return run.Incomplete, err
	}
	err = a.write(reports, func(w io.Writer, o report.Options) error { return report.WriteCapacity(w, result, o) })
	return verdict, errors.Join(err, errorIfEmpty(result.Problems, result.Skipped))
}
