package validate

import (
	"fmt"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
)

func (c *checker) job(field source.Field, spec *batchv1.JobSpec) {
	hasTemplate := c.jobSpec(field, spec)
	// A dumped Job has the selector that the API server gave it.
	if hasTemplate && !c.isDumped() {
		c.jobSelector(field, spec)
	}
}

func (c *checker) jobSelector(field source.Field, spec *batchv1.JobSpec) {
	selector := field.Key("selector")
	isManual := valueOr(spec.ManualSelector, false)
	if spec.Selector == nil {
		if isManual {
			c.missing(selector, "add a selector, or remove manualSelector")
		}
		return
	}
	if isManual {
		c.selectsTemplate(field, spec.Selector, spec.Template.Labels)
	} else if !isGenerated(spec.Selector) && c.isKnown(field.Key("manualSelector")) {
		c.refuse(selector, "is set, but a Job makes its own", "remove the selector, or set manualSelector: true")
	}
}

// isGenerated reports whether a selector asks for no more than the labels that
// the API server gives a Job's pods.
func isGenerated(selector *metav1.LabelSelector) bool {
	for key := range selector.MatchLabels {
		name := strings.TrimPrefix(key, "batch.kubernetes.io/")
		if name != "controller-uid" && name != "job-name" {
			return false
		}
	}
	return true
}

// jobSpec checks what a Job and a CronJob's jobTemplate have in common, and reports whether there is a pod template.
func (c *checker) jobSpec(field source.Field, spec *batchv1.JobSpec) bool {
	atLeast(c, field.Key("parallelism"), spec.Parallelism, 0)
	atLeast(c, field.Key("completions"), spec.Completions, 0)
	atLeast(c, field.Key("backoffLimit"), spec.BackoffLimit, 0)
	atLeast(c, field.Key("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds, 0)
	atLeast(c, field.Key("ttlSecondsAfterFinished"), spec.TTLSecondsAfterFinished, 0)
	c.completionMode(field, spec)
	replacementPolicy := field.Key("podReplacementPolicy")
	if spec.PodReplacementPolicy != nil && c.gated(replacementPolicy, kube.PodReplacementPolicy) {
		nilOr(c, replacementPolicy, spec.PodReplacementPolicy, "TerminatingOrFailed", "Failed")
	}
	if spec.Scheduling != nil {
		c.gated(field.Key("scheduling"), kube.Unreleased)
	}
	template := field.Key("template")
	if pod := &spec.Template.Spec; len(pod.Containers) > 0 {
		oneOf(c, template.Key("spec", "restartPolicy"), pod.RestartPolicy, "Never", "OnFailure")
	}
	return c.template(template, &spec.Template)
}

func (c *checker) completionMode(field source.Field, spec *batchv1.JobSpec) {
	modeField := field.Key("completionMode")
	mode := valueOr(spec.CompletionMode, batchv1.NonIndexedCompletion)
	if !oneOf(c, modeField, mode, "NonIndexed", "Indexed") {
		return
	}
	if mode == batchv1.IndexedCompletion {
		c.indexedJob(field, spec)
		return
	}
	limit := field.Key("backoffLimitPerIndex")
	if spec.BackoffLimitPerIndex != nil && c.gated(limit, kube.BackoffLimitPerIndex) && c.isKnown(modeField) {
		c.refuse(limit, "is set, but the Job is not Indexed", "set completionMode: Indexed, or remove it")
	}
}

func (c *checker) indexedJob(field source.Field, spec *batchv1.JobSpec) {
	const maxParallelism = 100_000
	// With neither number given, both default to 1.
	if spec.Completions == nil && spec.Parallelism != nil {
		c.missing(field.Key("completions"), "say how many indexes the Indexed Job has")
	}
	between(c, field.Key("parallelism"), spec.Parallelism, 0, maxParallelism)
}

func (c *checker) cronJob(field source.Field, spec *batchv1.CronJobSpec) {
	c.schedule(field.Key("schedule"), spec.Schedule)
	emptyOr(c, field.Key("concurrencyPolicy"), spec.ConcurrencyPolicy, "Allow", "Forbid", "Replace")
	atLeast(c, field.Key("startingDeadlineSeconds"), spec.StartingDeadlineSeconds, 0)
	atLeast(c, field.Key("successfulJobsHistoryLimit"), spec.SuccessfulJobsHistoryLimit, 0)
	atLeast(c, field.Key("failedJobsHistoryLimit"), spec.FailedJobsHistoryLimit, 0)
	job := field.Key("jobTemplate", "spec")
	c.jobSpec(job, &spec.JobTemplate.Spec)
	if spec.JobTemplate.Spec.Selector != nil {
		c.refuse(job.Key("selector"), "is set, but each Job of a CronJob makes its own", "remove the selector")
	}
}

var cronFields = []struct {
	name        string
	least, most int
}{
	{"minute", 0, 59},
	{"hour", 0, 23},
	{"day of the month", 1, 31},
	{"month", 1, 12},
	{"day of the week", 0, 6},
}

// timeZoneRefusedSince is the first version that refuses TZ= or CRON_TZ= in the schedule of a new CronJob.
const timeZoneRefusedSince kube.Version = 29

// schedule finds the mistakes in a cron expression that need no full parser:
// the count of its fields, and plain numbers out of range.
func (c *checker) schedule(field source.Field, schedule string) {
	parts := strings.Fields(schedule)
	if len(parts) == 0 {
		c.missing(field, `give it a cron expression, such as "0 3 * * *"`)
		return
	}
	quoted := source.Quote(schedule)
	if strings.Contains(parts[0], "TZ=") {
		if c.release.Version >= timeZoneRefusedSince && !c.isDumped() {
			c.refuse(field, "is "+quoted+", but may not name a time zone", "move the zone to spec.timeZone")
		}
		return
	}
	if isMacro := strings.HasPrefix(schedule, "@"); isMacro {
		return
	}
	if len(parts) != len(cronFields) {
		problem := fmt.Sprintf("is %s, which has %d fields instead of 5", quoted, len(parts))
		c.refuse(field, problem, "write minute, hour, day of the month, month and day of the week")
		return
	}
	for i, f := range cronFields {
		number, err := strconv.Atoi(parts[i])
		if err == nil && (number < f.least || number > f.most) {
			problem := fmt.Sprintf("is %s, but the %s goes from %d to %d", quoted, f.name, f.least, f.most)
			c.refuse(field, problem, "correct the "+f.name)
		}
	}
}
