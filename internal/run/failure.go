package run

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// catchPanic turns a panic into an error, so that a bug that one unit triggers does not hide the other units.
func catchPanic(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a bug in schedlint stopped it (%v)", cause)
		}
	}()
	return work()
}

// failureFinding reports a unit that loaded but could not be checked.
func failureFinding(unit *manifest.Unit, err error) finding.Finding {
	path := unit.Name()
	if len(unit.Objects) > 0 {
		path = unit.Objects[0].Origin.File()
	}
	return finding.Finding{
		Rule:     finding.LoadError,
		Severity: finding.Error,
		Unit:     unit.Name(),
		Location: source.Location{Path: path, Line: 1, Column: 1},
		Message:  fmt.Sprintf("%s could not be checked: %v", unit.Name(), err),
		Remedy:   "remove the cause, or leave the unit out with --exclude",
	}
}
