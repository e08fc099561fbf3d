package run

import (
	"fmt"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// guarded keeps a bug that one unit sets off from hiding the other units.
func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a bug in schedlint stopped it (%v)", cause)
		}
	}()
	return work()
}

// failure reports a unit that loaded but could not be checked.
func failure(unit *manifest.Unit, err error) finding.Finding {
	location := source.Location{Path: unit.Name(), Line: 1, Column: 1}
	if objects := unit.Objects; len(objects) > 0 {
		location.Path = objects[0].Origin.File()
	}
	return finding.Finding{
		Rule: finding.LoadError, Severity: finding.Error, Unit: unit.Name(), Location: location,
		Message: fmt.Sprintf("%s could not be checked: %v", unit.Name(), err),
		Remedy:  "remove the cause, or leave the unit out with --exclude",
	}
}
