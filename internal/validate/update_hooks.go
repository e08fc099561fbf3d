package validate

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
)

// deletion says whether a hook deletes an object before the object is applied.
type deletion int

const (
	notDeleted deletion = iota
	// mayBeDeleted is for a hook that deletes objects of the kind, and picks them in a way that is not followed.
	mayBeDeleted
	deleted
)

// shortKinds are kubectl's abbreviations.
var shortKinds = map[string]string{
	"StatefulSet":           "sts",
	"Deployment":            "deploy",
	"DaemonSet":             "ds",
	"PersistentVolumeClaim": "pvc",
	"StorageClass":          "sc",
	"PriorityClass":         "pc",
}

// deletionOf reads the commands of the Jobs that run before an upgrade, and names the one that counts.
func deletionOf(object *manifest.Object, applied []*manifest.Object) (found deletion, by *manifest.Object) {
	for _, other := range applied {
		job, isJob := other.Value.(*batchv1.Job)
		if !isJob || other.Ref == object.Ref || other.Sync.By != object.Sync.By || !runsBeforeUpgrade(job) {
			continue
		}
		for _, container := range allContainers(&job.Spec.Template.Spec) {
			if d := deletionIn(scriptOf(container), object.Ref); d > found {
				found, by = d, other
			}
		}
	}
	return found, by
}

var (
	assignment = regexp.MustCompile(`(?m)(?:^|[\s;])(\w+)=(\S*)`)
	variable   = regexp.MustCompile(`\$(?:\{\w+\}|\(\w+\)|\w+)`)
	plainWord  = regexp.MustCompile(`^[\w.-]+$`)
)

// scriptOf is a container's command, with each variable filled in that is only ever set to one word.
func scriptOf(container *corev1.Container) string {
	script := strings.Join(slices.Concat(container.Command, container.Args), " ")
	values := map[string][]string{}
	for _, env := range container.Env {
		values[env.Name] = append(values[env.Name], env.Value)
	}
	for _, match := range assignment.FindAllStringSubmatch(script, -1) {
		values[match[1]] = append(values[match[1]], strings.Trim(match[2], `"';`))
	}
	return variable.ReplaceAllStringFunc(script, func(reference string) string {
		if known := values[strings.Trim(reference, "${}()")]; len(known) == 1 && plainWord.MatchString(known[0]) {
			return known[0]
		}
		return reference
	})
}

func runsBeforeUpgrade(job *batchv1.Job) bool {
	return strings.Contains(job.Annotations["helm.sh/hook"], "pre-upgrade") ||
		strings.Contains(job.Annotations["argocd.argoproj.io/hook"], "PreSync")
}

// deleteCommand matches what follows delete, up to the end of a shell's command.
var deleteCommand = regexp.MustCompile(`\bdelete\s((?:\\\n|[^\n;|&])*)`)

// flagWithValue matches the flags whose value could be mistaken for the object's name.
var flagWithValue = regexp.MustCompile(`\B(-l|--selector|-n|--namespace)[ =]+\S+`)

func deletionIn(script string, ref finding.Object) deletion {
	found := notDeleted
	kind := strings.ToLower(ref.Kind)
	isKind := func(word string) bool {
		word, _, _ = strings.Cut(strings.ToLower(word), ".")
		return word == kind || word == kind+"s" || word == kind+"es" || word != "" && word == shortKinds[ref.Kind]
	}
	picksOtherwise := func(word string) bool {
		return word == "-l" || word == "--selector" || word == "--all" || strings.Contains(word, "$")
	}
	for _, match := range deleteCommand.FindAllStringSubmatch(script, -1) {
		arguments := flagWithValue.ReplaceAllString(match[1], "$1")
		words := strings.FieldsFunc(arguments, func(r rune) bool { return strings.ContainsRune(" \t\n\\\"',/=", r) })
		switch {
		case !slices.ContainsFunc(words, isKind):
		case slices.Contains(words, ref.Name):
			return deleted
		case slices.ContainsFunc(words, picksOtherwise):
			found = mayBeDeleted
		}
	}
	return found
}
