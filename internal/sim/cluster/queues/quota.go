package queues

import (
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// account is one resource of one flavor, in a ClusterQueue or in all the queues below a cohort.
type account struct {
	holder   string
	isCohort bool
	flavor   string
	resource corev1.ResourceName
}

type usage map[account]int64

// lack is a quota that is too small.
type lack struct {
	account
	wanted, ceiling int64
	// mayBorrowMore is set if only the cohort's known members limit it.
	mayBorrowMore bool
}

func (l *lack) String() string {
	return fmt.Sprintf("the flavor %s has a quota of %s for %s, where the job needs %s",
		l.flavor, resources.Format(l.resource, l.ceiling), l.resource, resources.Format(l.resource, l.wanted))
}

// take charges a set's requests to a flavor, unless one of them is too large.
func (a *assignment) take(flavor string, requested []corev1.ResourceName, set *PodSet) *lack {
	queue := queueOf(a.queue)
	cohort := a.rootOf(queue)
	after := maps.Clone(a.used)
	for _, name := range requested {
		own := account{holder: queue.Name, flavor: flavor, resource: name}
		shared := account{holder: cohort, isCohort: true, flavor: flavor, resource: name}
		amount := resources.Times(set.Requests.Get(name), set.Count)
		after[own] += amount
		after[shared] += amount
		quota := quotaOf(queue, own)
		nominal := valueOr(name, quota.NominalQuota, 0)
		lent := a.lentTo(queue, shared)
		limit := valueOr(name, quota.BorrowingLimit, resources.Boundless)
		// A queue takes its own quota back from those that have borrowed it.
		lent = max(lent-(after[shared]-after[own]), 0)
		if ceiling := nominal + min(lent, limit); after[own] > ceiling {
			return &lack{
				account:       own,
				wanted:        after[own],
				ceiling:       ceiling,
				mayBorrowMore: cohort != "" && lent < limit,
			}
		}
	}
	a.used = after
	return nil
}

func quotaOf(queue *manifest.ClusterQueue, of account) manifest.ResourceQuota {
	for _, group := range queue.Spec.ResourceGroups {
		for _, flavor := range group.Flavors {
			for _, quota := range flavor.Resources {
				if flavor.Name == of.flavor && quota.Name == of.resource {
					return quota
				}
			}
		}
	}
	return manifest.ResourceQuota{}
}

func valueOr(name corev1.ResourceName, quantity *resource.Quantity, fallback int64) int64 {
	if quantity == nil {
		return fallback
	}
	return resources.ValueOf(name, *quantity)
}

// lentTo adds up what the other queues and the Cohorts of a tree lend.
func (k *Kueue) lentTo(borrower *manifest.ClusterQueue, shared account) (lent int64) {
	for _, object := range k.objects {
		lender, holdsQuota := object.Value.(*manifest.ClusterQueue)
		if !holdsQuota || lender == borrower || shared.holder == "" {
			continue
		}
		isRoot := object.Ref.Kind == "Cohort" && lender.Name == shared.holder
		if isRoot || k.rootOf(lender) == shared.holder {
			quota := quotaOf(lender, shared)
			nominal := valueOr(shared.resource, quota.NominalQuota, 0)
			lent += min(nominal, valueOr(shared.resource, quota.LendingLimit, nominal))
		}
	}
	return lent
}

// rootOf names the topmost cohort above a queue, or is empty.
func (k *Kueue) rootOf(queue *manifest.ClusterQueue) string {
	root := queue.Parent()
	for range k.objects { // A cycle ends the search too.
		cohort := k.find("Cohort", "", root)
		if cohort == nil || queueOf(cohort).Parent() == "" {
			break
		}
		root = queueOf(cohort).Parent()
	}
	return root
}
