package cluster

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
)

// calendar holds a bit for each minute of a week in which a CronJob's Job may run.
type calendar struct {
	zone    string
	minutes big.Int
}

const day, week = 24 * 60, 7 * 24 * 60

// calendarOf is nil unless a deadline ends each Job.
func calendarOf(w *Workload) *calendar {
	declared, ok := w.Value.(*batchv1.CronJob)
	if !ok || w.Replicas == 0 || declared.Spec.JobTemplate.Spec.ActiveDeadlineSeconds == nil ||
		strings.Contains(declared.Spec.Schedule, "TZ=") {
		return nil
	}
	parsed, err := cron.ParseStandard(declared.Spec.Schedule)
	schedule, ok := parsed.(*cron.SpecSchedule)
	length := *declared.Spec.JobTemplate.Spec.ActiveDeadlineSeconds
	if err != nil || !ok || length <= 0 || length >= week*60 {
		return nil
	}
	c := &calendar{zone: *cmp.Or(declared.Spec.TimeZone, new(string))}
	run := new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), uint((length+59)/60)), big.NewInt(1))
	// A day of the month may be any day of the week. The library marks a star by the top bit.
	anyWeekday := schedule.Dom>>63 == 0
	for start := range week {
		if (schedule.Minute>>(start%60))&(schedule.Hour>>(start%day/60))&1 == 1 &&
			(anyWeekday || schedule.Dow>>(start/day)&1 == 1) {
			c.minutes.Or(&c.minutes, new(big.Int).Lsh(run, uint(start)))
		}
	}
	c.minutes.Or(&c.minutes, new(big.Int).Rsh(&c.minutes, week))
	return c
}

// partCronJobs finds those that never run at once. The largest count as the cluster's load.
func (c *Cluster) partCronJobs() {
	calendars := map[*Workload]*calendar{}
	var jobs []*Workload
	for _, w := range c.Workloads {
		calendars[w] = calendarOf(w)
		if calendars[w] != nil {
			jobs = append(jobs, w)
		}
	}
	slices.SortStableFunc(jobs, func(a, b *Workload) int {
		return cmp.Or(
			cmp.Compare(Times(b.Pod.Requests.CPU, b.Replicas), Times(a.Pod.Requests.CPU, a.Replicas)),
			cmp.Compare(b.Pod.Requests.Memory, a.Pod.Requests.Memory),
		)
	})
	for i, w := range jobs {
		for _, larger := range jobs[:i] {
			if a, b := calendars[w], calendars[larger]; !larger.OffPeak() && a.zone == b.zone &&
				new(big.Int).And(&a.minutes, &b.minutes).Sign() == 0 {
				w.Apart = append(w.Apart, larger)
			}
		}
	}
}

// OffPeak reports whether the CronJob is no part of the load, since a larger one runs at other times.
func (w *Workload) OffPeak() bool { return len(w.Apart) > 0 }
