// Package bench makes large inputs, and measures schedlint on them.
package bench

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Size is that of a generated cluster. Every pod fits if there are at least
// twice as many nodes as replicas, and at most 30 pods for each node.
type Size struct{ Nodes, Apps, Replicas int }

// Inventory returns Node objects of two sizes in three zones.
func (s Size) Inventory() string {
	var text strings.Builder
	for i := range s.Nodes {
		cores := 16 << (i / 3 % 2)
		fmt.Fprintf(&text, nodeTemplate, i, 'a'+rune(i%3), cores, cores*4)
	}
	return text.String()
}

// App returns a Deployment with its Service, budget, autoscaler and ConfigMap.
// The apps take turns among four ways of being placed.
func (s Size) App(i int) string {
	name := fmt.Sprintf("app-%d", i)
	placement := strings.ReplaceAll(placements[i%len(placements)], "NAME", name)
	return fmt.Sprintf(
		appTemplate,
		name,
		fmt.Sprintf("team-%d", i%50),
		s.Replicas,
		s.Replicas+s.Replicas/2,
		placement,
		100+i*37%400,
		128+i*101%1500,
	)
}

// Manifests returns all the apps as one text.
func (s Size) Manifests() string {
	apps := make([]string, s.Apps)
	for i := range apps {
		apps[i] = s.App(i)
	}
	return strings.Join(apps, "---\n")
}

// Write puts nodes.yaml into a folder, and one file for each app under apps.
func (s Size) Write(folder string) error {
	files := map[string]string{"nodes.yaml": s.Inventory()}
	for i := range s.Apps {
		files[fmt.Sprintf("apps/app-%d.yaml", i)] = s.App(i)
	}
	return writeAll(folder, files)
}

// WriteCharts puts a number of small charts into a folder.
func WriteCharts(folder string, count int) error {
	files := map[string]string{}
	for i := range count {
		name := fmt.Sprintf("app-%d", i)
		template := strings.ReplaceAll(Size{Replicas: 3}.App(i), name, `{{ include "name" . }}`)
		files[name+"/Chart.yaml"] = "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n"
		files[name+"/values.yaml"] = "replicas: 3\n"
		files[name+"/templates/_name.tpl"] = `{{- define "name" }}{{ .Chart.Name | trunc 63 | lower }}{{ end }}`
		files[name+"/templates/app.yaml"] = strings.Replace(
			template,
			"replicas: 3",
			"replicas: {{ .Values.replicas }}",
			1,
		)
	}
	return writeAll(folder, files)
}

func writeAll(folder string, files map[string]string) error {
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// WriteGitOps makes a chart of Applications that deploys some charts to each of
// some environments. The charts share a library of the same repository.
func WriteGitOps(folder string, charts, environments int) error {
	files := map[string]string{
		"library/Chart.yaml":          "{apiVersion: v2, name: library, version: 1.0.0, type: library}",
		"library/templates/_name.tpl": `{{- define "library" }}{{ .Release.Name }}{{ end }}`,
		"environments/Chart.yaml":     "{apiVersion: v2, name: environments, version: 1.0.0}",
		"environments/templates/all.yaml": fmt.Sprintf(`{{ range until %d }}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: app-{{ . }}}
spec: {source: {path: charts/app-{{ . }}, helm: {valueFiles: [values-{{ required "no name" $.Values.name }}.yaml]}}}
{{ end }}`, charts),
	}
	for i := range charts {
		files[fmt.Sprintf("charts/app-%d/Chart.yaml", i)] = fmt.Sprintf(
			"{apiVersion: v2, name: app-%d, version: 1.0.0, dependencies: [{name: library, version: 1.x, repository: 'https://charts.example.com'}]}",
			i,
		)
		for e := range environments {
			files[fmt.Sprintf("environments/values-%d.yaml", e)] = fmt.Sprintf("name: e%d\n", e)
			files[fmt.Sprintf("charts/app-%d/values-e%d.yaml", i, e)] = fmt.Sprintf("replicas: %d\n", 2+e)
		}
	}
	return errors.Join(WriteCharts(filepath.Join(folder, "charts"), charts), writeAll(folder, files))
}
