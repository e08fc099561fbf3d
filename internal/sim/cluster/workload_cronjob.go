package cluster

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/schedlint/schedlint/internal/sim/cluster/resources"
)

// OffPeak reports whether the CronJob is no part of the load, since a larger one runs at other times.
func (w *Workload) OffPeak() bool { return len(w.NeverOverlaps) > 0 }

// separateCronJobs finds those that never run at the same time. The largest count as the cluster's load.
func (b *builder) separateCronJobs() {
	calendars := map[*Workload]*calendar{}
	var cronJobs []*Workload
	for _, w := range b.Workloads {
		cronJob, ok := w.Value.(*batchv1.CronJob)
		if !ok || w.Replicas == 0 {
			continue
		}
		if c := calendarOf(&cronJob.Spec); c != nil {
			calendars[w] = c
			cronJobs = append(cronJobs, w)
		}
	}
	slices.SortStableFunc(cronJobs, largestFirst)
	for i, w := range cronJobs {
		for _, larger := range cronJobs[:i] {
			if !larger.OffPeak() && calendars[w].isApartFrom(calendars[larger]) {
				w.NeverOverlaps = append(w.NeverOverlaps, larger)
			}
		}
	}
}

func largestFirst(a, b *Workload) int {
	totalCPU := func(w *Workload) int64 { return resources.Times(w.Pod.Requests.CPU, w.Replicas) }
	return cmp.Or(cmp.Compare(totalCPU(b), totalCPU(a)), cmp.Compare(b.Pod.Requests.Memory, a.Pod.Requests.Memory))
}

const (
	minutesPerDay  = 24 * 60
	minutesPerWeek = 7 * minutesPerDay
)

// calendar says when a CronJob's Jobs may run.
type calendar struct {
	timeZone string
	// minutes has a bit for each minute of the week.
	minutes big.Int
}

// calendarOf returns nil unless it is known when the Jobs start, and a deadline ends each.
func calendarOf(spec *batchv1.CronJobSpec) *calendar {
	deadline := spec.JobTemplate.Spec.ActiveDeadlineSeconds
	if deadline == nil || *deadline <= 0 || *deadline >= minutesPerWeek*60 {
		return nil
	}
	if strings.Contains(spec.Schedule, "TZ=") {
		return nil
	}
	parsed, err := cron.ParseStandard(spec.Schedule)
	schedule, ok := parsed.(*cron.SpecSchedule)
	if err != nil || !ok {
		return nil
	}
	c := &calendar{}
	if spec.TimeZone != nil {
		c.timeZone = *spec.TimeZone
	}
	minutesRoundedUp := (*deadline + 59) / 60
	oneRun := lowestBits(uint(minutesRoundedUp))
	for minute := range minutesPerWeek {
		if mayStartAt(schedule, minute) {
			c.minutes.Or(&c.minutes, new(big.Int).Lsh(oneRun, uint(minute)))
		}
	}
	intoNextWeek := new(big.Int).Rsh(&c.minutes, minutesPerWeek)
	c.minutes.Or(&c.minutes, intoNextWeek)
	return c
}

// lowestBits returns the number that has just that many bits set, from the lowest up.
func lowestBits(count uint) *big.Int {
	one := big.NewInt(1)
	power := new(big.Int).Lsh(one, count)
	return power.Sub(power, one)
}

// mayStartAt reads a schedule, whose fields have a bit for each value, at a minute of the week.
func mayStartAt(schedule *cron.SpecSchedule, minute int) bool {
	// The library sets this bit in a field that is written as a star.
	const star = 63
	has := func(field uint64, bit int) bool { return field&(1<<bit) != 0 }
	// A day of the month may be any day of the week.
	namesDayOfMonth := !has(schedule.Dom, star)
	isDay := namesDayOfMonth || has(schedule.Dow, minute/minutesPerDay)
	return isDay && has(schedule.Hour, minute%minutesPerDay/60) && has(schedule.Minute, minute%60)
}

func (c *calendar) isApartFrom(other *calendar) bool {
	if c.timeZone != other.timeZone {
		return false
	}
	shared := new(big.Int).And(&c.minutes, &other.minutes)
	return shared.Sign() == 0
}
