package validate

import (
	"fmt"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/source"
)

func (c *checker) job(field source.Field, spec *batchv1.JobSpec) {
	if !c.jobSpec(field, spec) || c.isDumped() {
		return
	}
	switch {
	case spec.ManualSelector != nil && *spec.ManualSelector:
		if spec.Selector == nil {
			c.missing(field.Key("selector"), "add a selector, or remove manualSelector")
		} else {
			c.selectsTemplate(field, spec.Selector, spec.Template.Labels)
		}
	case spec.Selector != nil && !isGenerated(spec.Selector) && c.decided(field.Key("manualSelector")):
		c.refuse(
			field.Key("selector"),
			"is set, but a Job makes its own",
			"remove the selector, or set manualSelector: true",
		)
	}
}

// isGenerated reports whether a selector asks for no more than the labels that
// the API server gives a Job's pods.
func isGenerated(selector *metav1.LabelSelector) bool {
	for key := range selector.MatchLabels {
		if name := strings.TrimPrefix(key, "batch.kubernetes.io/"); name != "controller-uid" && name != "job-name" {
			return false
		}
	}
	return true
}

// jobSpec reports whether there is a template.
func (c *checker) jobSpec(field source.Field, spec *batchv1.JobSpec) bool {
	atLeast(c, field.Key("parallelism"), spec.Parallelism, 0)
	atLeast(c, field.Key("completions"), spec.Completions, 0)
	atLeast(c, field.Key("backoffLimit"), spec.BackoffLimit, 0)
	atLeast(c, field.Key("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds, 0)
	atLeast(c, field.Key("ttlSecondsAfterFinished"), spec.TTLSecondsAfterFinished, 0)
	c.completionMode(field, spec)
	if at := field.Key(
		"podReplacementPolicy",
	); spec.PodReplacementPolicy != nil &&
		c.has(at, kube.PodReplacementPolicy) {
		nilOr(c, at, spec.PodReplacementPolicy, "TerminatingOrFailed", "Failed")
	}
	if spec.Scheduling != nil {
		c.has(field.Key("scheduling"), kube.Unreleased)
	}
	template := field.Key("template")
	if len(spec.Template.Spec.Containers) > 0 {
		oneOf(
			c,
			template.Key("spec", "restartPolicy"),
			spec.Template.Spec.RestartPolicy,
			corev1.RestartPolicyNever,
			corev1.RestartPolicyOnFailure,
		)
	}
	return c.template(template, &spec.Template)
}

func (c *checker) completionMode(field source.Field, spec *batchv1.JobSpec) {
	const mostIndexes = 100_000
	mode := field.Key("completionMode")
	if spec.CompletionMode != nil && !oneOf(c, mode, *spec.CompletionMode, "NonIndexed", "Indexed") {
		return
	}
	if spec.CompletionMode == nil || *spec.CompletionMode != batchv1.IndexedCompletion {
		if at := field.Key(
			"backoffLimitPerIndex",
		); spec.BackoffLimitPerIndex != nil && c.has(at, kube.BackoffLimitPerIndex) &&
			c.decided(mode) {
			c.refuse(at, "is set, but the Job is not Indexed", "set completionMode: Indexed, or remove it")
		}
		return
	}
	// With neither number given, both default to 1.
	if spec.Completions == nil && spec.Parallelism != nil {
		c.missing(field.Key("completions"), "say how many indexes the Indexed Job has")
	}
	between(c, field.Key("parallelism"), spec.Parallelism, 0, mostIndexes)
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

// schedule finds the mistakes in a cron expression that need no full parser:
// the count of its fields, and plain numbers out of range.
func (c *checker) schedule(field source.Field, schedule string) {
	const zoneRefusedSince = 29
	parts := strings.Fields(schedule)
	ranges := []struct {
		name        string
		least, most int
	}{{"minute", 0, 59}, {"hour", 0, 23}, {"day of the month", 1, 31}, {"month", 1, 12}, {"day of the week", 0, 6}}
	is := "is " + source.Quote(schedule)
	switch {
	case len(parts) == 0:
		c.missing(field, `give it a cron expression, such as "0 3 * * *"`)
	case strings.Contains(parts[0], "TZ="):
		if c.release.Version >= zoneRefusedSince && !c.isDumped() {
			c.refuse(field, is+", but may not name a time zone", "move the zone to spec.timeZone")
		}
	case strings.HasPrefix(schedule, "@"):
	case len(parts) != len(ranges):
		c.refuse(
			field,
			fmt.Sprintf("%s, which has %d fields instead of 5", is, len(parts)),
			"write minute, hour, day of the month, month and day of the week",
		)
	default:
		for i, part := range parts {
			if number, err := strconv.Atoi(part); err == nil && (number < ranges[i].least || number > ranges[i].most) {
				c.refuse(
					field,
					fmt.Sprintf(
						"%s, but the %s goes from %d to %d",
						is,
						ranges[i].name,
						ranges[i].least,
						ranges[i].most,
					),
					"correct the "+ranges[i].name,
				)
			}
		}
	}
}
