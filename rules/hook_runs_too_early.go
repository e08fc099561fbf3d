package rules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/sim/cluster"
	"github.com/schedlint/schedlint/internal/source"
)

var hookRunsTooEarly = rule{
	id:         "hook-runs-too-early",
	summary:    "A hook or an early sync wave needs a PriorityClass or RuntimeClass that is created later.",
	severities: onlyWarning,
	explanation: `
		Helm runs its pre-install hooks before it creates anything else, and Argo CD waits for each phase and wave to
		be healthy. A pod that names a PriorityClass or RuntimeClass from a later step is refused, so a first install
		hangs. Upgrades succeed because the class exists by then, which hides the problem until the next new cluster.`,
	example: example{documents: documents{plain(`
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
      containers: [{name: main, image: shop/migrate:1.0}]`)}},
	check: checkInstallOrder,
}

func checkInstallOrder(p *pass) {
	for _, w := range p.Accepted() {
		spec := &w.Template.Spec
		if spec.PriorityClassName != "" {
			checkClassComesFirst(p, w, "priorityClassName", findClass(p, "PriorityClass", spec.PriorityClassName))
		}
		if spec.RuntimeClassName != nil && *spec.RuntimeClassName != "" {
			checkClassComesFirst(p, w, "runtimeClassName", findClass(p, "RuntimeClass", *spec.RuntimeClassName))
		}
	}
}

// findClass returns the unit's object of a kind and a name, or nil.
func findClass(p *pass, kind, name string) *manifest.Object {
	for _, object := range p.Objects {
		if object.Ref.Kind == kind && object.Ref.Name == name && object.Value != nil {
			return object
		}
	}
	return nil
}

// checkClassComesFirst looks at the class, if there is one, that a workload names in a key of its pod spec.
func checkClassComesFirst(p *pass, w *cluster.Workload, key string, class *manifest.Object) {
	if class == nil {
		return
	}
	step := installStepOf(w.Object)
	isTooEarly := step.phase != postInstall && step.before(installStepOf(class))
	if !isTooEarly || !installedTogether(w.Object, class) || isInInventory(p, class.Ref) {
		return
	}
	message := fmt.Sprintf("%s runs before %s is created, "+
		"so on a first install its pods are refused and the install hangs",
		w.Ref, class.Ref)
	p.report(draft{
		scenario:  admissionScenario,
		at:        inPod(w, source.Field{key}, "does not exist yet"),
		related:   []fieldRef{inObject(class, nameField, "is created later")},
		message:   message,
		remedy:    "create the class in an earlier hook or sync wave, or remove it from this pod",
		proposals: proposeClassBefore(step, class),
	})
}

func isInInventory(p *pass, ref finding.Object) bool {
	inventory := p.options.Inventory
	isSame := func(o *manifest.Object) bool { return o.Ref == ref }
	return inventory != nil && slices.ContainsFunc(inventory.Objects, isSame)
}

func proposeClassBefore(step installStep, class *manifest.Object) []finding.Proposal {
	annotations := source.Field{"metadata", "annotations"}
	earlierWave := set(class, annotations.Key(step.waveKey), yamlString(strconv.Itoa(step.wave-1)))
	if step.phase == mainInstall {
		return propose("move the class to an earlier sync wave", "", earlierWave)
	}
	const tradeoff = "as a hook, the class is not deleted on uninstall"
	sameHook := set(class, annotations.Key(step.hookKey), yamlString(step.hook))
	return propose("make the class an earlier hook", tradeoff, sameHook, earlierWave)
}
