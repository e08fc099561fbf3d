package fetch

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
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

// statusOfError has the errors in which go-git and ORAS report a status.
var statusOfError = map[error]int{
	transport.ErrAuthenticationRequired: http.StatusUnauthorized,
	transport.ErrAuthorizationFailed:    http.StatusForbidden,
	transport.ErrRepositoryNotFound:     http.StatusNotFound,
	auth.ErrBasicCredentialNotFound:     http.StatusUnauthorized,
	errdef.ErrNotFound:                  http.StatusNotFound,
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
	for known, status := range statusOfError {
		if errors.Is(err, known) {
			return status
		}
	}
	return 0
}

// isTransient reports whether trying again may help.
func isTransient(err error) bool {
	err = unwrapGit(err)
	if _, ofNetwork := errors.AsType[*net.OpError](err); ofNetwork && !errors.Is(err, errNotPublic) {
		return true
	}
	status := statusOf(err)
	return isCutOff(err) || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

func isCutOff(err error) bool { return errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) }

func isDenied(err error) bool {
	status := statusOf(err)
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

// needsTrust reports whether an error may be due to the lack of a login, or of access to private addresses.
func needsTrust(err error) bool {
	// Servers often answer 404 for what needs a login.
	mayNeedLogin := isDenied(err) || statusOf(err) == http.StatusNotFound
	return mayNeedLogin || isNotPublic(err) || errors.Is(err, errNeedsHTTPS)
}

// describe words an error without the address or the server's answer, which may hold credentials.
func describe(err error) string {
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err
	}
	switch status := statusOf(err); {
	case status != 0:
		return statusError(status).Error()
	case isNotPublic(err):
		return errNotPublic.Error()
	case isCutOff(err):
		return "the connection was cut"
	case errors.Is(err, os.ErrDeadlineExceeded):
		return "the server was silent for " + maxSilence.String()
	}
	return source.Redact(err.Error())
}

func isNotPublic(err error) bool { return errors.Is(unwrapGit(err), errNotPublic) }

// failure words why a source could not be had.
func (c *client) failure(use remote.Use, err error) *problem.Problem {
	const message = "cannot fetch %s: %s"
	if c.anonymous && needsTrust(err) {
		const untrusted = message + "; the base does not name it, so it gets no login and no private address"
		const remedy = "if you trust this change with that host, pass --allow-host %s, " +
			"or give it to the Action as allow-hosts"
		return problem.At(use.File, use.Line, untrusted, use.Source, describe(err)).Fix(remedy, c.hostOf(use.Source))
	}
	return problem.At(use.File, use.Line, message, use.Source, describe(err)).Fix("%s", remedyFor(use.Source, err))
}

func remedyFor(source remote.Source, err error) string {
	switch {
	case errors.Is(err, errChanged):
		return "find out why it changed; if you trust it, run schedlint fetch --update"
	case isTransient(err):
		return "try again, or map it to a local copy under remotes in the config"
	case !isDenied(err):
		return "correct the source, or map it to a local copy under remotes in the config"
	case strings.HasPrefix(source.URL, "oci://"):
		return "log in with helm registry login or docker login"
	case source.Kind == remote.Chart:
		return "add the repository with helm repo add --username"
	}
	return "give a login for this host in .netrc, which is sent only over https"
}
