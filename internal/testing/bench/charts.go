package bench

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// WriteCharts puts a number of small charts into a folder.
func WriteCharts(folder string, count int) error {
	files := map[string]string{}
	for i := range count {
		name := appName(i)
		template := Size{Replicas: 3}.App(i)
		template = strings.ReplaceAll(template, name, `{{ include "name" . }}`)
		template = strings.Replace(template, "replicas: 3", "replicas: {{ .Values.replicas }}", 1)
		files[name+"/Chart.yaml"] = "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n"
		files[name+"/values.yaml"] = "replicas: 3\n"
		files[name+"/templates/_name.tpl"] = `{{- define "name" }}{{ .Chart.Name | trunc 63 | lower }}{{ end }}`
		files[name+"/templates/app.yaml"] = template
	}
	return writeAll(folder, files)
}

// applicationsTemplate takes the number of charts, and renders an Argo CD Application for each.
const applicationsTemplate = `{{ range until %d }}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: app-{{ . }}}
spec: {source: {path: charts/app-{{ . }}, helm: {valueFiles: [values-{{ required "no name" $.Values.name }}.yaml]}}}
{{ end }}`

// WriteGitOps writes a repository in which a chart of Argo CD Applications deploys every other
// chart to every environment. Those charts depend on a library chart in the same repository.
func WriteGitOps(folder string, charts, environments int) error {
	if err := WriteCharts(filepath.Join(folder, "charts"), charts); err != nil {
		return err
	}
	files := map[string]string{
		"library/Chart.yaml":              "{apiVersion: v2, name: library, version: 1.0.0, type: library}",
		"library/templates/_name.tpl":     `{{- define "library" }}{{ .Release.Name }}{{ end }}`,
		"environments/Chart.yaml":         "{apiVersion: v2, name: environments, version: 1.0.0}",
		"environments/templates/all.yaml": fmt.Sprintf(applicationsTemplate, charts),
	}
	const chartWithLibrary = "{apiVersion: v2, name: %s, version: 1.0.0, " +
		"dependencies: [{name: library, version: 1.x, repository: 'https://charts.example.com'}]}"
	for i := range charts {
		name := appName(i)
		files["charts/"+name+"/Chart.yaml"] = fmt.Sprintf(chartWithLibrary, name)
		for e := range environments {
			files[fmt.Sprintf("environments/values-%d.yaml", e)] = fmt.Sprintf("name: e%d\n", e)
			files[fmt.Sprintf("charts/%s/values-e%d.yaml", name, e)] = fmt.Sprintf("replicas: %d\n", 2+e)
		}
	}
	return writeAll(folder, files)
}

// WriteHelmfile writes a helmfile with one release of each of some charts, whose values come from a template.
func WriteHelmfile(folder string, count int) error {
	text := "environments:\n  prod: {values: [{replicas: 2}]}\n---\nreleases:\n"
	for i := range count {
		text += fmt.Sprintf("  - {name: %s, chart: ./charts/%[1]s, values: [values.yaml.gotmpl]}\n", appName(i))
	}
	files := map[string]string{"helmfile.yaml": text, "values.yaml.gotmpl": "replicas: {{ .Values.replicas }}\n"}
	return errors.Join(writeAll(folder, files), WriteCharts(filepath.Join(folder, "charts"), count))
}
