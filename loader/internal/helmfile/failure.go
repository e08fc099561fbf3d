package helmfile

import (
	"errors"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/loader/internal/plan"
	"github.com/schedlint/schedlint/loader/internal/problem"
)

var lackingInput = finding.Gap{
	Cause:  "their helmfiles need what is not in the repository",
	Remedy: "give it under helmfile in the config, or pipe the result in: helmfile template | schedlint -",
}

// lackError is a failure that something unknown may have caused, and so no fault of the files.
type lackError struct {
	what  string
	cause *problem.Problem
}

func (e *lackError) Error() string { return e.cause.Error() }

// lacking excuses a failure by something unknown, unless that is empty.
func lacking(what string, cause *problem.Problem) error {
	if what == "" {
		return cause
	}
	return &lackError{what: what, cause: cause}
}

// fail records why a release, or a whole helmfile, cannot be rendered.
func (e *evaluation) fail(r *plan.Release, err error) {
	if lack, isExcused := errors.AsType[*lackError](err); isExcused {
		at := plan.Place{Path: lack.cause.Path, Line: lack.cause.Line}
		r.Failure = at.Problem("without %s, %s", lack.what, lack.cause.Message)
		r.Failure.Gap = lackingInput
	} else {
		r.Fail(err)
	}
	r.Failure.Message = e.unknowns.Explain(r.Failure.Message)
}
