package main

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/report"
)

const canary = "Canary7fQ2xLm"

// container is a Deployment with a fault that can be fixed, just above some lines of its container.
func container(lines ...string) string {
	return `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: web:1
          resource: {requests: {cpu: 1}}
          ` + strings.Join(lines, "\n          ") + `
          imagePullPolicie: Always
`
}

func chartOf(values, template string) map[string]string {
	return map[string]string{
		"Chart.yaml":         "{apiVersion: v2, name: web, version: 1.0.0}",
		"values.yaml":        values,
		"templates/web.yaml": template,
	}
}

func plain(text string) map[string]string { return map[string]string{"web.yaml": text} }

func with(files map[string]string, name, text string) map[string]string {
	files[name] = text
	return files
}

const secretOfValues = `apiVersion: v1
kind: Secret
metadata:
  name: db
stringData:
  values.yaml: |
    licence: CANARY
  one: a,CANARY
`

func releaseOf(valuesFrom, template string) map[string]string {
	files := map[string]string{
		"secret.yaml": secretOfValues,
		"release.yaml": `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web}, spec: {
  chart: {spec: {chart: ./NAME/chart, sourceRef: {kind: GitRepository, name: flux-system}}}, valuesFrom: [{kind: Secret, name: db, ` + valuesFrom + `}]}}`,
	}
	for name, text := range chartOf("licence: none", template) {
		files["chart/"+name] = text
	}
	return files
}

// hidingPlaces are where people keep secrets, each beside a fault that draws a finding.
func hidingPlaces() []map[string]string {
	const uses = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: {{ .Values.db | toJson | quote }}}}"
	return []map[string]string{
		plain(container("env:", "  - name: KEY", "    value: CANARY")),
		plain(container("env:", "- DATABASE_URL=postgres://u:CANARY@db/shop", "- greeting=CANARY")),
		plain(container("env:", "  - name: KEY", "    vaule: CANARY")),
		plain(container("env:", "  KEY: CANARY", "  other: CANARY")),
		plain(container("env: KEY=CANARY")),
		plain(container("env: [{name: KEY, value: a,CANARY}]")),
		plain(container("env:", "  - name: KEY=CANARY", "  - name: B", "    value: |", "      CANARY", "      CANARY")),
		plain(container("env:", "  - name: KEY", "value: CANARY")),
		plain(container("envs:", "  - name: KEY", "    value: CANARY")),
		plain(container("command: run --password CANARY", "args:", "  - --token", "  - CANARY")),
		plain(container("args: [--url=https://db.example.com/a?sig=CANARY]")),
		plain("apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\ndata:\n  a: CANARY\n  a: CANARY\n---\n" +
			container("tty: true")),
		plain(
			`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: {source: {
 repoURL: 'https://u:CANARY@charts.example.com/a?sig=CANARY',
 chart: a,
 helm: {valueFiles: [
 'https://files.example.com/v.yaml?sig=CANARY']}}}}`,
		),
		chartOf("db:\n  pass: CANARY\n  port: 1\n", uses),
		chartOf("db:\n  pass:\n    - \"CANARY\n", uses),
		chartOf("db:\n  licence: CANARY: b\n", uses),
		chartOf("db:\n  licence: CANARY\n  licence: CANARY\n", uses),
		chartOf("db:\n  password: CANARY\n", `{{ fail (printf "%s is weak" .Values.db.password) }}`),
		chartOf("db: CANARY\n", "{{ range .Values.db }}{{ end }}"),
		chartOf("db: 'CANARY: ['\n", "apiVersion: v1\nkind: ConfigMap\ndata:\n  a: {{ .Values.db }}\n"),
		chartOf(
			"extraEnv:\n  - KEY=CANARY\n  - name: B\n    vaule: CANARY\n",
			container("env: {{ toJson .Values.extraEnv }}"),
		),
		chartOf("a: b", container("env:", "  - greeting=CANARY")),
		with(
			chartOf("db: CANARY\n", uses),
			"values.schema.json",
			`{"properties": {"db": {"enum": ["a"], "pattern": "^a$"}}}`,
		),
		releaseOf("", "{{ fail .Values.licence }}"),
		releaseOf("valuesKey: one, targetPath: licence", "{{ .Values.licence }}"),
		{"kustomization.yaml": "secretGenerator:\n  - name: db\n    envs: [db.env]\n", "db.env": "KEY=CANARY\xe9\n"},
		{"kustomization.yaml": "secretGenerator:\n  - name: db\n    literals:\n      - CANARY\n      - a=CANARY\n"},
		{"kustomization.yaml": "secretGenerator:\n  - name: db\n    literals: a=CANARY\n"},
		{
			"kustomization.yaml": `resources:
  - https://files.example.com/a.yaml?sig=CANARY
  - https://u:CANARY@git.example.com/a/b//c?ref=v1
`,
		},
		{
			"web.yaml": container("tty: true"),
			"kustomization.yaml": `resources: [web.yaml]
patches:
  - target: {kind: Deployment}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/env/0/value
        value: CANARY
`,
		},
		{
			"Chart.yaml": `apiVersion: v2
name: a
version: 1.0.0
dependencies:
  - name: b
    repository: https://charts.example.com/?sig=CANARY
    version: 1.0.0
`,
		},
	}
}

// slips are mistakes of typing that leave a secret where its keys still say what it is.
var slips = []func(line string) string{
	func(line string) string { return line },
	func(line string) string { return " " + line },
	func(line string) string { return "\t" + line },
	func(line string) string { return line + "\n" + line },
	func(line string) string { return strings.Replace(line, "CANARY", `"CANARY`, 1) },
	func(line string) string { return strings.Replace(line, "CANARY", "[CANARY", 1) },
	func(line string) string { return strings.Replace(line, "CANARY", "*CANARY", 1) },
	func(line string) string { return strings.Replace(line, "CANARY", "[CANARY]", 1) },
	func(line string) string { return strings.Replace(line, "CANARY", "!!int CANARY", 1) },
	func(line string) string { return line + ": a" },
}

var lineWithCanary = regexp.MustCompile(`(?m)^.*CANARY.*$`)

func TestNoReportShowsASecret(t *testing.T) {
	const rounds = 6
	for round := range uint64(rounds) {
		t.Run(fmt.Sprint("seed ", round), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(round, 0))
			slip := func(line string) string { return slips[random.IntN(len(slips))](line) }
			work := t.TempDir()
			out := t.TempDir()
			for i, files := range hidingPlaces() {
				folder := fmt.Sprint("place", i)
				for _, name := range slices.Sorted(maps.Keys(files)) {
					text := strings.ReplaceAll(files[name], "NAME", folder)
					if round > 0 {
						text = lineWithCanary.ReplaceAllStringFunc(text, slip)
					}
					write(t, filepath.Join(work, folder, name), strings.ReplaceAll(text, "CANARY", canary))
				}
			}
			arguments := []string{"--min-severity=note", "--suggest", "--fix=all", "--diff"}
			for _, format := range report.LintFormats() {
				arguments = append(arguments, fmt.Sprintf("--output=%s=%s/%[1]s", format, out))
			}
			outputs := map[string][]byte{
				"the patch":    say(work, arguments...),
				"the baseline": say(work, "--write-baseline=/dev/stdout"),
			}
			for _, format := range report.LintFormats() {
				outputs[string(format)] = read(t, filepath.Join(out, string(format)))
			}
			if bytes.Count(outputs["short"], []byte("\n")) < len(hidingPlaces())/2 {
				t.Fatalf("most places draw no finding:\n%s", outputs["short"])
			}
			asBytes := strings.Trim(fmt.Sprintf("%d", []byte(canary[:6])), "[]")
			inBase64 := base64.StdEncoding.EncodeToString([]byte(canary[:12]))
			leak := regexp.MustCompile(`.*(` + canary[6:] + `|` + inBase64 + `|` + asBytes + `).*`)
			for _, name := range slices.Sorted(maps.Keys(outputs)) {
				if lines := leak.FindAll(outputs[name], -1); lines != nil {
					t.Errorf("%s shows a secret:\n%s", name, bytes.Join(lines, []byte("\n")))
				}
			}
		})
	}
}

// say gives all that schedlint prints in a folder, whatever its exit status.
func say(folder string, arguments ...string) []byte {
	command := exec.Command("schedlint", arguments...)
	command.Dir = folder
	output, _ := command.CombinedOutput()
	return output
}
