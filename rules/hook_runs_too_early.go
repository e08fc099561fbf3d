package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

var hookRunsTooEarly = rule{
	id:         "hook-runs-too-early",
	summary:    "A hook, or an earlier sync wave, needs a class that is made later.",
	severities: onlyWarning,
	explanation: `
		Helm runs its pre-install hooks before it makes anything else, and Argo CD waits for each phase and wave to be healthy.
		A pod that names a PriorityClass or RuntimeClass from a later step is refused, so a first install hangs. Upgrades go
		well, since the class is there by then, which hides the fault until the next new cluster.`,
	example: example{documents: documents(plain(`
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: setup
  annotations: {helm.sh/hook: pre-install, helm.sh/hook-weight: "-1"} #+
value: 1000`), plain(`
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {helm.sh/hook: pre-install}
spec:
  template:
    spec:
      restartPolicy: Never
      priorityClassName: setup
      containers: [{name: main, image: shop/migrate:1.0}]`))},
	check: func(p *pass) {
		for _, w := range p.Accepted() {
			own := stepOf(w.Object)
			spec := &w.Template.Spec
			for _, need := range [][3]string{{"PriorityClass", spec.PriorityClassName, "priorityClassName"}, {"RuntimeClass", *cmp.Or(spec.RuntimeClassName, new("")), "runtimeClassName"}} {
				if need[1] == "" || own.phase > 0 {
					continue
				}
				i := slices.IndexFunc(
					p.Objects,
					func(o *manifest.Object) bool { return o.Ref.Kind == need[0] && o.Ref.Name == need[1] && o.Value != nil },
				)
				if i < 0 || !own.before(stepOf(p.Objects[i])) || !deployedTogether(w.Object, p.Objects[i]) ||
					p.runsAlready(p.Objects[i].Ref) {
					continue
				}
				class := p.Objects[i]
				p.report(
					draft{
						scenario: admission,
						at:       inPod(w, source.Field{need[2]}, "does not exist yet"),
						related:  []fieldRef{{class, nameField, "is made later"}},
						message: fmt.Sprintf(
							"%s runs before %s is made, so on a first install its pods are refused and the install hangs",
							w.Ref,
							class.Ref,
						),
						remedy:    "make the class in an earlier hook or wave, or leave it out of this pod",
						proposals: own.precededBy(class),
					},
				)
			}
		}
	},
}

const helmHook, helmWeight, argoHook, argoWave = "helm.sh/hook", "helm.sh/hook-weight", "argocd.argoproj.io/hook", "argocd.argoproj.io/sync-wave"

// step is when an object is made on a first install: before, with or after the rest, and then by weight or wave.
type step struct {
	phase, wave int
	// hook and order are the annotations that say so, and name parts the hooks of one weight.
	hook, order, value, name string
}

func stepOf(object *manifest.Object) step {
	notes := object.Value.GetAnnotations()
	s := step{hook: argoHook, order: argoWave}
	if notes[helmHook] != "" && notes[argoHook] == "" {
		s = step{hook: helmHook, order: helmWeight, name: object.Ref.Name}
	}
	s.value = notes[s.hook]
	switch {
	case strings.Contains(s.value, "pre-install") || strings.Contains(s.value, "PreSync"):
		s.phase = -1
	case s.value != "" && s.value != "Sync":
		s.phase = 1
	}
	if s.hook == helmHook || object.Sync.Tool != "Flux" {
		s.wave, _ = strconv.Atoi(notes[s.order])
	}
	return s
}

func (s step) before(other step) bool {
	return cmp.Or(s.phase-other.phase, cmp.Compare(s.wave, other.wave)) < 0 ||
		s.phase == other.phase && s.wave == other.wave && s.name != "" && s.name < other.name
}

func (s step) precededBy(class *manifest.Object) []finding.Proposal {
	notes := source.Field{"metadata", "annotations"}
	wave := set(class, notes.Key(s.order), scalar(strconv.Itoa(s.wave-1)))
	if s.phase == 0 {
		return propose("move the class to an earlier wave", "", wave)
	}
	return propose(
		"make the class an earlier hook",
		"as a hook, the class is not removed with the rest",
		set(class, notes.Key(s.hook), scalar(s.value)),
		wave,
	)
}

// deployedTogether reports whether one release or Application makes both, so that their steps compare.
func deployedTogether(a, b *manifest.Object) bool {
	chart := func(o *manifest.Object) string {
		file := "/" + o.Origin.File()
		return file[:max(strings.LastIndex(file, "/templates/"), 0)] + "/"
	}
	return a.Sync.By == b.Sync.By && (strings.HasPrefix(chart(a), chart(b)) || strings.HasPrefix(chart(b), chart(a)))
}

// runsAlready reports whether the inventory has an object.
func (p *pass) runsAlready(ref finding.Object) bool {
	state := p.options.Inventory
	return state != nil && slices.ContainsFunc(state.Objects, func(o *manifest.Object) bool { return o.Ref == ref })
}
