//go:build differential

// Package play acts out a case's scenario on a real control plane. It does the
// part of kubectl, the node controller and the autoscaler.
package play

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"

	"github.com/schedlint/schedlint/internal/testing/differential"
	"github.com/schedlint/schedlint/internal/testing/differential/controlplane"
)

// player holds one run of one case.
type player struct {
	plane *controlplane.Plane
	quiet time.Duration
	// inventory and manifests hold the objects that are no workloads.
	inventory, manifests []object
	residents, workloads []object
	// next is what the scenario change applies.
	next    []object
	touches int
}

// Record plays the case once and adds the outcome to its recording. A step
// ends only after nothing has changed for the quiet time.
func Record(ctx context.Context, plane *controlplane.Plane, c *differential.Case, quiet time.Duration) error {
	inventory, err := decode(c.Nodes)
	if err != nil {
		return err
	}
	manifests, err := decode(c.Manifests)
	if err != nil {
		return err
	}
	p := &player{plane: plane, quiet: quiet}
	if c.Scenario == "change" {
		p.next = manifests
		manifests, err = decode(c.Base)
		if err != nil {
			return err
		}
	}
	p.residents, p.inventory = splitWorkloads(inventory)
	p.workloads, p.manifests = splitWorkloads(manifests)
	sortByArrival(p.workloads, only[*schedulingv1.PriorityClass](slices.Concat(inventory, manifests)))
	if err := plane.Reset(ctx); err != nil {
		return err
	}
	if c.JobsEnded {
		p.residents = slices.DeleteFunc(p.residents, func(o object) bool { return ofJob(o.(*corev1.Pod)) })
	}
	outcome, err := p.play(ctx, append([]string{c.Scenario}, c.Then...))
	if err != nil {
		return err
	}
	outcome.Workloads, outcome.Preempted = p.census(c.CompareNodes), p.preempted()
	c.Recording.Kubernetes = plane.Version
	c.Recording.Add(outcome)
	return nil
}

func (p *player) play(ctx context.Context, chain []string) (outcome differential.Outcome, err error) {
	err = p.apply(ctx)
	for i := 0; err == nil && i < len(chain); i++ {
		err = p.playEvent(ctx, chain[i], &outcome)
	}
	if err == nil {
		err = p.retryPending(ctx)
	}
	if slices.Contains(chain, "rollout") || chain[0] == "change" {
		outcome.Stalled = p.stalled()
	}
	return outcome, err
}

func (p *player) playEvent(ctx context.Context, scenario string, outcome *differential.Outcome) (err error) {
	event, targets, _ := strings.Cut(scenario, "=")
	if event != "apply" {
		p.orderQueue()
	}
	switch event {
	case "apply":
	case "change":
		outcome.Refused, err = p.change(ctx)
	case "rollout":
		err = p.rollOut(ctx)
	case "hpa-max":
		err = p.scaleToMaximum(ctx)
	case "drain", "upgrade-pool":
		act := p.drain
		if event == "upgrade-pool" {
			act = p.upgrade
		}
		undrained, failure := act(ctx, p.nodesOf(event, targets))
		outcome.Undrained = append(
			[]string{},
			slices.Compact(slices.Sorted(slices.Values(append(outcome.Undrained, undrained...))))...)
		err = failure
	case "fail-node", "fail-zone":
		err = p.fail(ctx, p.nodesOf(event, targets))
	case "remove-node", "remove-zone", "remove-pool":
		err = p.remove(ctx, p.nodesOf(event, targets))
	default:
		err = fmt.Errorf("unknown scenario %q", scenario)
	}
	return err
}

// settle waits until nothing moves. A controller that a quota has refused backs
// off for minutes, so it is woken until it creates no more pods.
func (p *player) settle(ctx context.Context) error {
	for created := -1; ; {
		if err := p.plane.Settle(ctx, p.quiet); err != nil {
			return err
		}
		short := p.shortOfPods()
		if len(short) == 0 || created == p.plane.PodsCreated() {
			return nil
		}
		created = p.plane.PodsCreated()
		if err := each(ctx, short, p.touch); err != nil {
			return err
		}
	}
}

func (p *player) shortOfPods() []object {
	if !p.plane.HasQuota() {
		return nil
	}
	var short []object
	for _, set := range controlplane.All[*appsv1.ReplicaSet](p.plane) {
		if set.Status.Replicas < *set.Spec.Replicas {
			short = append(short, set)
		}
	}
	for _, set := range controlplane.All[*appsv1.StatefulSet](p.plane) {
		if set.Status.Replicas < *set.Spec.Replicas {
			short = append(short, set)
		}
	}
	for _, set := range controlplane.All[*appsv1.DaemonSet](p.plane) {
		if set.Status.UpdatedNumberScheduled < set.Status.DesiredNumberScheduled {
			short = append(short, set)
		}
	}
	return short
}

// touch makes those who watch the object look at it again.
func (p *player) touch(ctx context.Context, o object) error {
	p.touches++
	return p.plane.Patch(ctx, o, fmt.Sprintf(`{"metadata": {"annotations": {"touched": "%d"}}}`, p.touches))
}

// orderQueue lets backoff run out if several workloads wait for room, as it
// would between two steps that people take.
func (p *player) orderQueue() {
	waiting := map[string]bool{}
	for _, pod := range p.pending() {
		waiting[ownerOf(pod)] = true
	}
	if len(waiting) > 1 {
		p.plane.OutwaitBackoff()
	}
}

func (p *player) pending() []*corev1.Pod {
	return slices.DeleteFunc(p.plane.Pods(), func(pod *corev1.Pod) bool { return pod.Spec.NodeName != "" })
}

func each[T any](ctx context.Context, items []T, act func(context.Context, T) error) error {
	for _, item := range items {
		if err := act(ctx, item); err != nil {
			return err
		}
	}
	return nil
}

// together acts on all the items, then settles.
func together[T any](ctx context.Context, p *player, items []T, act func(context.Context, T) error) error {
	if err := each(ctx, items, act); err != nil || len(items) == 0 {
		return err
	}
	return p.settle(ctx)
}

// inTurn settles after each item.
func inTurn[T any](ctx context.Context, p *player, items []T, act func(context.Context, T) error) error {
	return each(ctx, items, func(ctx context.Context, item T) error { return together(ctx, p, []T{item}, act) })
}
