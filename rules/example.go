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
	documents documents
	// base is what runs before, for a rule that needs one.
	base        documents
	inventory   string
	config      string
	kubeVersion string
}

// documents are the YAML documents of one file.
type documents []fmt.Stringer

func (e example) split() finding.Example {
	text := e.documents.String()
	return finding.Example{
		Base:        e.base.String(),
		Failing:     variant(text, " #-", " #+"),
		Corrected:   variant(text, " #+", " #-"),
		Inventory:   indented(e.inventory, 0),
		Config:      indented(e.config, 0),
		KubeVersion: e.kubeVersion,
	}
}

func (d documents) String() string {
	var texts []string
	for _, document := range d {
		texts = append(texts, document.String())
	}
	return strings.Join(texts, "---\n")
}

// variant leaves out the lines that end in one marker, and strips the other marker.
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
	kind, name, namespace string
	// label is the value of the pods' label app. It defaults to the name.
	label string
	// spec, pod and container are the lines to add to each.
	spec, pod, container string
}

func (a app) String() string {
	kind := cmp.Or(a.kind, "Deployment")
	name := cmp.Or(a.name, "web")
	label := cmp.Or(a.label, name)
	metadata := "name: " + name
	if a.namespace != "" {
		metadata += ", namespace: " + a.namespace
	}
	apiVersion := "apps/v1"
	selector := "selector: {matchLabels: {app: " + label + "}}"
	restartPolicy := ""
	if kind == "Job" {
		apiVersion = "batch/v1"
		selector = ""
		restartPolicy = "restartPolicy: Never"
	}
	return header(apiVersion, kind, metadata) +
		"spec:\n" +
		indented(a.spec, 2) +
		indented(selector, 2) +
		"  template:\n" +
		"    metadata: {labels: {app: " + label + "}}\n" +
		"    spec:\n" +
		indented(restartPolicy, 6) +
		indented(a.pod, 6) +
		"      containers:\n" +
		"        - name: main\n" +
		"          image: shop/" + name + ":1.0\n" +
		indented(a.container, 10)
}

// priorityClass is a PriorityClass with the given lines.
func priorityClass(name, lines string) plain {
	return plain(header("scheduling.k8s.io/v1", "PriorityClass", "name: "+name) + indented(lines, 0))
}

// budget is a PodDisruptionBudget with the given lines in its spec.
func budget(name, lines string) plain {
	return plain(header("policy/v1", "PodDisruptionBudget", "name: "+name) + "spec:\n" + indented(lines, 2))
}

func header(apiVersion, kind, metadata string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {%s}\n", apiVersion, kind, metadata)
}

// Parts that several examples share.
const (
	gpuNodes = `
apiVersion: schedlint/v1
kind: Inventory
pools:
  - name: gpu
    count: 2
    allocatable: {cpu: 4, memory: 16Gi}
    devices: [{driver: gpu.example.com, count: 2, attributes: {model: a100}}]`

	oneGPU plain = `
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: one-gpu}
spec:
  spec:
    devices:
      requests:
        - name: gpu
          exactly:
            deviceClassName: gpu.example.com`

	claimsGPU = "resourceClaims: [{name: gpu, resourceClaimTemplateName: one-gpu}]"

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
