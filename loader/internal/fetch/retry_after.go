package fetch

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// maxRetryAfter is the longest that a server may make a download wait.
const maxRetryAfter = 2 * time.Minute

// patient is a transport that sends a host no request before the time which that has named in Retry-After.
type patient struct {
	next http.RoundTripper
	// notBefore holds a time.Time by host.
	notBefore *sync.Map
}

func (p patient) RoundTrip(request *http.Request) (*http.Response, error) {
	if until, mustWait := p.notBefore.Load(request.URL.Host); mustWait {
		if err := sleep(request.Context(), time.Until(until.(time.Time))); err != nil {
			return nil, err
		}
	}
	response, err := p.next.RoundTrip(request)
	if err == nil && isTransient(statusError(response.StatusCode)) {
		if pause := retryAfter(response.Header); pause > 0 && pause <= maxRetryAfter {
			p.notBefore.Store(request.URL.Host, time.Now().Add(pause))
		}
	}
	return response, err
}

// retryAfter reads a number of seconds or a date.
func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(text, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	date, _ := http.ParseTime(text) // What does not parse lies in the past.
	return time.Until(date)
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}
