package loader_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/loader"
)

// valuesChart renders the values that it gets.
var valuesChart = []txtar.File{
	{Name: "chart/Chart.yaml", Data: []byte("{apiVersion: v2, name: chart, version: 1.0.0}")},
	{Name: "chart/templates/values.yaml", Data: []byte(`apiVersion: v1
kind: ConfigMap
metadata: {name: "{{ .Release.Name }}", namespace: "{{ .Release.Namespace }}"}
data: {values: {{ toJson .Values | quote }}}`)},
}

// TestHelmfiles holds schedlint, and helmfile if that is installed, to the same answers. Each file
// want/ENVIRONMENT of an archive lists the releases with their values.
func TestHelmfiles(t *testing.T) {
	archives, _ := filepath.Glob("../testdata/helmfile/*.txtar")
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		dir := t.TempDir()
		if err := txtar.Write(&txtar.Archive{Files: slices.Concat(archive.Files, valuesChart)}, dir); err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			environment, isWanted := strings.CutPrefix(file.Name, "want/")
			if !isWanted {
				continue
			}
			for tool, render := range map[string]helmfileRenderer{"schedlint": loadHelmfile, "helmfile": runHelmfile} {
				t.Run(filepath.Base(path)+"/"+environment+"/"+tool, func(t *testing.T) {
					if diff := gocmp.Diff(string(file.Data), listValues(render(t, dir, environment))); diff != "" {
						t.Errorf("(-want +got):\n%s", diff)
					}
				})
			}
		}
	}
}

type helmfileRenderer func(t *testing.T, dir, environment string) []*manifest.Object

func loadHelmfile(t *testing.T, dir, environment string) []*manifest.Object {
	result, err := loader.Load(loader.Options{Dir: dir, Selected: []string{environment}})
	if err != nil || len(result.Problems)+len(result.Unchecked) > 0 || len(result.Units) != 1 {
		t.Fatalf("got %d units, %v, %v and %v", len(result.Units), err, result.Problems, result.Unchecked)
	}
	return result.Units[0].Objects
}

func runHelmfile(t *testing.T, dir, environment string) []*manifest.Object {
	if _, err := exec.LookPath("helmfile"); err != nil {
		t.Skip("helmfile is not installed")
	}
	var log strings.Builder
	command := exec.Command("helmfile", "--environment", environment, "template", "--skip-deps")
	command.Dir = dir
	command.Env = append(os.Environ(), "HOME="+t.TempDir(), "HELMFILE_UPGRADE_NOTICE_DISABLED=true")
	command.Stderr = &log
	printed, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, &log)
	}
	return manifest.Read("", printed, manifest.Options{Rendered: true}).Objects
}

func listValues(objects []*manifest.Object) string {
	var lines []string
	for _, object := range objects {
		root := object.Node()
		namespace := source.GetString(root, "metadata", "namespace")
		lines = append(
			lines,
			fmt.Sprintf("%s/%s %s\n", namespace, object.Ref.Name, source.GetString(root, "data", "values")),
		)
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}
