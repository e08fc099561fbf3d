package main

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// fault is the fields of a Deployment and its budget that draw a finding.
type fault struct {
	rule string
	// spec, pod and budget are YAML for the Deployment's, the pod's and the
	// budget's spec. There is no budget if the last is empty.
	spec, pod, budget string
	// want is text that the fix must write, and gone text that it must remove.
	want, gone string
	tradeoff   bool
}

const (
	ownPods    = "labelSelector:\n  matchLabels:\n    app: web\n"
	onePerNode = `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
` +
		"        labelSelector:\n          matchLabels:\n            app: web\n"
	fixNodes = `apiVersion: schedlint/v1
kind: Inventory
pools:
  - {name: general, count: 3, zones: [a, b, c], allocatable: {cpu: 4, memory: 16Gi}}
  - {name: gpu, count: 1, zones: [a], allocatable: {cpu: 4, memory: 16Gi}, taints: ["gpu=true:NoSchedule"]}
`
)

func spread(key, rest string) string {
	more := indent("whenUnsatisfiable: DoNotSchedule\n"+rest, 4)
	return "topologySpreadConstraints:\n  - maxSkew: 1 # stays\n    topologyKey: " + key + "\n" + more
}

func faults() []fault {
	const zone, host = "topology.kubernetes.io/zone", "kubernetes.io/hostname"
	const revision = "matchLabelKeys: [pod-template-hash]\n"
	return []fault{
		{
			rule:     "rollout-deadlock",
			spec:     "replicas: 3\nstrategy:\n  rollingUpdate:\n    maxSurge: 1\n    maxUnavailable: 0\n",
			pod:      onePerNode,
			want:     "maxSurge: 0",
			gone:     "maxUnavailable: 0",
			tradeoff: true,
		},
		{
			rule: "rollout-deadlock",
			spec: "replicas: 3\nstrategy:\n  type: RollingUpdate\n",
			pod:  onePerNode,
			want: "maxUnavailable: 1",
		},
		{rule: "spread-counts-unusable-nodes", pod: spread(host, revision+ownPods), want: "nodeTaintsPolicy: Honor"},
		{
			rule:     "spread-min-domains",
			pod:      spread(zone, "minDomains: 5\n"+revision+ownPods),
			gone:     "minDomains: 5",
			tradeoff: true,
		},
		{rule: "spread-skews-on-rollout", pod: spread(zone, ownPods), want: "pod-template-hash"},
		{
			rule:     "anti-affinity-exceeds-domains",
			pod:      onePerNode,
			want:     "maxSkew: 1",
			gone:     "requiredDuring",
			tradeoff: true,
		},
		{rule: "budget-blocks-drain", budget: "minAvailable: 5\n", gone: "minAvailable: 5", tradeoff: true},
		{
			rule: "selector-misses-own-pods",
			pod:  spread(zone, revision+strings.Replace(ownPods, "web", "wbe", 1)),
			want: "app: web",
			gone: "wbe",
		},
		{
			rule: "unknown-field",
			pod:  spread(zone, "nodeTaintPolicy: Honor # stays\n"+revision+ownPods),
			want: "nodeTaintsPolicy: Honor # stays",
			gone: "nodeTaintPolicy",
		},
		{
			rule: "topology-key-unknown",
			pod:  spread("failure-domain.beta.kubernetes.io/zone", revision+ownPods),
			want: zone,
			gone: "failure-domain",
		},
	}
}

func indent(text string, columns int) string {
	var indented strings.Builder
	for line := range strings.Lines(text) {
		indented.WriteString(strings.Repeat(" ", columns) + line)
	}
	return indented.String()
}

const containers = "containers:\n  - {name: web, image: shop/web:1.0, resources: {requests: {cpu: 100m, memory: 64Mi}}}\n"

// manifests writes a Deployment and its budget. A patch lacks their selectors.
func (f fault) manifests(whole bool) string {
	text := "# stays\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n" + indent(f.spec, 2)
	selector := ""
	if whole {
		selector = "  selector: {matchLabels: {app: web}}\n"
		text += selector + "  template:\n    metadata: {labels: {app: web}}\n    spec:\n" + indent(f.pod+containers, 6)
	} else if f.pod != "" {
		text += "  template:\n    spec:\n" + indent(f.pod, 6)
	}
	if f.budget != "" {
		text += "---\napiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: web}\nspec:\n"
		text += indent(f.budget, 2) + selector
	}
	return text
}

// layouts gives, by the file that must be edited, projects that have the fault.
func (f fault) layouts() map[string]map[string]string {
	passed := func(key string, columns string) string {
		return "{{- with .Values." + key + " }}\n" + key + ":\n  {{- toYaml . | nindent " + columns + " }}\n{{- end }}\n"
	}
	template := fault{
		spec: "replicas: {{ .Values.replicas }}\n" + passed("strategy", "4"),
		pod:  passed("affinity", "8") + passed("topologySpreadConstraints", "8"),
	}
	values := "# stays\n" + f.spec + f.pod
	base := fault{}
	if f.pod == onePerNode {
		values += "topologySpreadConstraints: []\n"
	}
	if f.budget != "" {
		template.budget = "{{- toYaml .Values.budget | nindent 2 }}\n"
		base.budget = "unhealthyPodEvictionPolicy: AlwaysAllow\n"
		values += "budget:\n" + indent(f.budget, 2)
	}
	return map[string]map[string]string{
		"web.yaml": {"web.yaml": f.manifests(true)},
		"values.yaml": {
			"Chart.yaml":         "apiVersion: v2\nname: web\nversion: 1.0.0\n",
			"values.yaml":        values,
			"templates/web.yaml": template.manifests(true),
		},
		"prod/patch.yaml": {
			"base/kustomization.yaml": "resources: [web.yaml]\n",
			"base/web.yaml":           base.manifests(true),
			"prod/kustomization.yaml": "resources: [../base]\npatches: [{path: patch.yaml}]\n",
			"prod/patch.yaml":         f.manifests(false),
		},
	}
}

func TestEachRuleIsFixedWhereItsFieldIsWritten(t *testing.T) {
	nodes := filepath.Join(t.TempDir(), "nodes.yaml")
	must(t, os.WriteFile(nodes, []byte(fixNodes), 0o644))
	for _, f := range faults() {
		f.spec = cmp.Or(f.spec, "replicas: 5\n")
		for edited, files := range f.layouts() {
			t.Run(f.rule+" in "+filepath.Base(edited), func(t *testing.T) {
				f.fixAndCheck(t, files, edited, nodes)
			})
		}
	}
}

func (f fault) fixAndCheck(t *testing.T, files map[string]string, edited, nodes string) {
	dir := folderWith(t, files)
	lint := func(flag string) string {
		stdout, stderr := runIn(t, dir, "", flag, "--nodes", nodes, "--enable", f.rule)
		return stdout + stderr
	}
	flag := "--fix"
	tag := "[" + f.rule + "]"
	if f.tradeoff {
		flag = "--fix=all"
		if said := lint("--fix"); !strings.Contains(said, tag) || !strings.Contains(said, "trade-off: ") {
			t.Fatalf("--fix must name the trade-off, and leave it:\n%s", said)
		}
	}
	said := lint(flag)
	isLeft := strings.Contains(said, tag) || strings.Contains(said, "error[")
	if !strings.Contains(said, "Fixed "+f.rule) || isLeft {
		t.Fatalf("%s said:\n%s", flag, said)
	}
	for name, before := range files {
		after := string(read(t, dir.Path(name)))
		isRight := after == before
		if name == edited {
			isRight = f.isFixedIn(after) && strings.Count(after, "# stays") == strings.Count(before, "# stays")
		}
		if !isRight {
			t.Errorf("%s became:\n%s", name, after)
		}
	}
	if said := lint(flag); !strings.Contains(said, "No fix to write") {
		t.Errorf("a second run said:\n%s", said)
	}
}

func (f fault) isFixedIn(text string) bool {
	isGone := f.gone == "" || !strings.Contains(text, f.gone)
	return isGone && strings.Contains(text, f.want)
}

// Many fixes are tried in groups, in which a harmful one must not slip through.
func TestHarmfulFixAmongManyIsLeftOut(t *testing.T) {
	var all strings.Builder
	for i := range 20 {
		f := fault{spec: "replica: 2\n"}
		if i == 13 {
			f = fault{spec: "replica: 5\n", pod: onePerNode}
		}
		all.WriteString("---\n" + strings.ReplaceAll(f.manifests(true), "web", "web"+strconv.Itoa(i)))
	}
	dir := folderWith(t, map[string]string{"all.yaml": all.String()})
	runIn(t, dir, fixNodes, "--fix", "--nodes", "-")
	want := strings.ReplaceAll(all.String(), "replica: 2", "replicas: 2")
	if got := read(t, dir.Path("all.yaml")); string(got) != want {
		t.Errorf("the file became:\n%s", got)
	}
}
