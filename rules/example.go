package rules

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/schedlint/schedlint/internal/finding"
)

// example is a failing manifest and its correction in one text: a line that
// ends in #- is only in the first, and one that ends in #+ only in the second.
type example struct {
	documents []fmt.Stringer
	// base is what runs before, for a rule that needs one.
	base                           []fmt.Stringer
	inventory, config, kubeVersion string
}

func documents(list ...fmt.Stringer) []fmt.Stringer { return list }

func (e example) split() finding.Example {
	join := func(documents []fmt.Stringer) string {
		var texts []string
		for _, document := range documents {
			texts = append(texts, document.String())
		}
		return strings.Join(texts, "---\n")
	}
	text := join(e.documents)
	return finding.Example{
		Base:        join(e.base),
		Failing:     variant(text, " #-", " #+"),
		Corrected:   variant(text, " #+", " #-"),
		Inventory:   indented(e.inventory, 0),
		Config:      indented(e.config, 0),
		KubeVersion: e.kubeVersion,
	}
}

func variant(text, keep, drop string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if !strings.HasSuffix(line, drop) {
			kept.WriteString(strings.TrimSuffix(line, keep) + "\n")
		}
	}
	return kept.String()
}

func indented(text string, spaces int) string {
	var shifted strings.Builder
	for line := range strings.Lines(strings.Trim(text, "\n")) {
		shifted.WriteString(strings.Repeat(" ", spaces) + strings.TrimSuffix(line, "\n") + "\n")
	}
	return shifted.String()
}

// plain is a document as it is written.
type plain string

func (p plain) String() string { return indented(string(p), 0) }

// app is a workload without its boilerplate. It is a Deployment named web
// unless it says otherwise.
type app struct {
	kind, name, namespace, label string
	// spec, pod and container are the lines to add to each.
	spec, pod, container string
}

func (a app) String() string {
	kind := cmp.Or(a.kind, "Deployment")
	name := cmp.Or(a.name, "web")
	version := "apps/v1"
	metadata := "name: " + name
	label := cmp.Or(a.label, name)
	selector := fmt.Sprintf("  selector: {matchLabels: {app: %s}}\n", label)
	restart := ""
	if kind == "Job" {
		version = "batch/v1"
		selector = ""
		restart = "      restartPolicy: Never\n"
	}
	if a.namespace != "" {
		metadata += ", namespace: " + a.namespace
	}
	return fmt.Sprintf(
		"apiVersion: %s\nkind: %s\nmetadata: {%s}\nspec:\n%s%s  template:\n    metadata: {labels: {app: %s}}\n    spec:\n"+
			"%s%s      containers:\n        - name: main\n          image: shop/%s:1.0\n%s",
		version,
		kind,
		metadata,
		indented(a.spec, 2),
		selector,
		label,
		restart,
		indented(a.pod, 6),
		name,
		indented(a.container, 10),
	)
}

// class is a PriorityClass with the given lines.
func class(name, lines string) plain {
	return plain(
		"apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: " + name + "}\n" + strings.Trim(
			lines,
			"\n",
		),
	)
}

// budget is a PodDisruptionBudget with the given lines in its spec.
func budget(name, lines string) plain {
	return plain(
		"apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: " + name + "}\nspec:\n" + indented(
			lines,
			2,
		),
	)
}

// Parts that several examples share.
const (
	selectsWeb = "\nselector: {matchLabels: {app: web}}"

	scalesWeb plain = `
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 6`

	onePerNode = `
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector: {matchLabels: {app: web}}`

	evenOverZones = `
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: {app: web}}`

	threeNodes = `
apiVersion: schedlint/v1
kind: Inventory
pools:
  - {name: general, count: 3, zones: [a, b, c], allocatable: {cpu: 4, memory: 16Gi}}`

	withGPUNode = threeNodes + `
  - name: gpu
    count: 1
    zones: [d]
    allocatable: {cpu: 8, memory: 30Gi, nvidia.com/gpu: 1}
    labels: {accelerator: t4}
    taints: ["nvidia.com/gpu=true:NoSchedule"]`
)
