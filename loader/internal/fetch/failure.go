package fetch

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader/internal/problem"
	"github.com/schedlint/schedlint/loader/internal/remote"
)

// statusError is an answer other than 200.
type statusError int

func (e statusError) Error() string {
	return fmt.Sprintf("the server answers %d %s", int(e), http.StatusText(int(e)))
}

var errChanged = errors.New("its content is not what the lock pins")

// unwrapGit opens the error of go-git that hides its cause from package errors.
func unwrapGit(err error) error {
	if unexpected, ok := errors.AsType[*plumbing.UnexpectedError](err); ok {
		return unexpected.Err
	}
	return err
}

// statusOf finds the HTTP status behind an error of any of the libraries, or 0.
func statusOf(err error) int {
	err = unwrapGit(err)
	if status, ok := errors.AsType[statusError](err); ok {
		return int(status)
	}
	if registry, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		return registry.StatusCode
	}
	if git, ok := errors.AsType[*githttp.Err](err); ok {
		return git.StatusCode()
	}
	for known, status := range map[error]int{
		transport.ErrAuthenticationRequired: http.StatusUnauthorized, auth.ErrBasicCredentialNotFound: http.StatusUnauthorized,
		transport.ErrAuthorizationFailed: http.StatusForbidden, transport.ErrRepositoryNotFound: http.StatusNotFound, errdef.ErrNotFound: http.StatusNotFound,
	} {
		if errors.Is(err, known) {
			return status
		}
	}
	return 0
}

// isPassing reports whether trying again may help.
func isPassing(err error) bool {
	err = unwrapGit(err)
	_, network := errors.AsType[*net.OpError](err)
	return network && !errors.Is(err, errNotPublic) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) ||
		statusOf(err) == http.StatusTooManyRequests || statusOf(err) >= http.StatusInternalServerError
}

// describe leaves out what a server or an address may say of credentials.
func describe(err error) string {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	switch status := statusOf(err); {
	case status != 0:
		return statusError(status).Error()
	case isNotPublic(err):
		return errNotPublic.Error()
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return "the connection was cut"
	case errors.Is(err, os.ErrDeadlineExceeded):
		return "the server was silent for " + longestSilence.String()
	}
	return source.Redact(err.Error())
}

func isNotPublic(err error) bool { return errors.Is(unwrapGit(err), errNotPublic) }

// failure words why a source could not be had.
func (c *client) failure(use remote.Use, err error) *problem.Problem {
	// Servers often answer 404 for what needs a login.
	denied := slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, statusOf(err))
	if c.anonymous && (denied || isNotPublic(err) || errors.Is(err, errNeedsHTTPS)) {
		return problem.At(
			use.File,
			use.Line,
			"cannot fetch %s: %s; the base does not name it, so it gets no login and no private address",
			use.Source,
			describe(err),
		).
			Fix(
				"if you trust this change with that host, pass --allow-host %s, or give it to the Action as allow-hosts",
				c.hostOf(use.Source),
			)
	}
	return problem.At(
		use.File,
		use.Line,
		"cannot fetch %s: %s",
		use.Source,
		describe(err),
	).Fix(
		"%s",
		remedyFor(use.Source, err),
	)
}

func remedyFor(source remote.Source, err error) string {
	switch status := statusOf(err); {
	case errors.Is(err, errChanged):
		return "find out why it changed; if you trust it, run schedlint fetch --update"
	case isPassing(err):
		return "try again, or map it to a local copy under remotes in the config"
	case status != http.StatusUnauthorized && status != http.StatusForbidden:
		return "correct the source, or map it to a local copy under remotes in the config"
	case strings.HasPrefix(source.URL, "oci://"):
		return "log in with helm registry login or docker login"
	case source.Kind == remote.Chart:
		return "add the repository with helm repo add --username"
	}
	return "give a login for this host in .netrc, which is sent only over https"
}
