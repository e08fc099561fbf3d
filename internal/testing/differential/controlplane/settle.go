//go:build differential

package controlplane

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	settlePoll    = 20 * time.Millisecond
	settleTimeout = 90 * time.Second
	// stuckAfter is the silence after which unfinished work is taken to be
	// stuck for good, like a nomination whose victim is on a dead node.
	stuckAfter = 20 * time.Second
	// longestBackoff is the configured second, which the queue rounds up.
	longestBackoff = 2 * time.Second
)

// Settle waits until every object's status has caught up with its pods, and
// nothing has changed for the quiet time and then for a probe's round trip.
func (p *Plane) Settle(ctx context.Context, quiet time.Duration) error {
	p.withHistory(func(h *history) { h.lastChange = time.Now() })
	hasSettled := func(context.Context) (bool, error) { return p.hasSettled(ctx, quiet) }
	err := wait.PollUntilContextTimeout(ctx, settlePoll, settleTimeout, false, hasSettled)
	if wait.Interrupted(err) && ctx.Err() == nil {
		err = errors.New("the cluster never came to rest")
	}
	return errors.Join(err, readHistory(p, func(h *history) error { return h.failure }))
}

func (p *Plane) hasSettled(ctx context.Context, quiet time.Duration) (bool, error) {
	changed := p.lastChange()
	looksSettled := func() bool {
		silence := time.Since(changed)
		return silence >= quiet && (silence >= stuckAfter || p.isAtRest())
	}
	if !looksSettled() {
		return false, nil
	}
	err := p.probe(ctx)
	return looksSettled() && p.lastChange().Equal(changed), err
}

// WaitOutBackoff returns when no Pending pod is backing off any more, so that
// priority and age alone order the queue.
func (p *Plane) WaitOutBackoff() { time.Sleep(time.Until(p.lastChange().Add(longestBackoff))) }

func (p *Plane) lastChange() time.Time {
	return readHistory(p, func(h *history) time.Time { return h.lastChange })
}
