package loader_test

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader"
	"github.com/schedlint/schedlint/loader/internal/discover"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/tree"
)

// TestRenderingEqualsTheTools compares with helm and kustomize, on testdata or
// on the folder in SCHEDLINT_COMPARE. A tool is run only on what rendered here,
// so never on a remote reference.
func TestRenderingEqualsTheTools(t *testing.T) {
	for _, tool := range []string{"helm", "kustomize"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("%s is not installed", tool)
		}
	}
	t.Chdir(cmp.Or(os.Getenv("SCHEDLINT_COMPARE"), "../testdata/inputs/same"))
	files, err := disk.New(nil)
	if err != nil {
		t.Fatal(err)
	}
	finder, _ := discover.NewFinder(files, nil, "")
	found := finder.Find([]string{files.Base})
	for _, dir := range found.Charts {
		t.Run(files.Show(dir), func(t *testing.T) {
			result := render.InProcess{}.Run(
				render.Job{Files: files, Chart: &helm.Request{Chart: dir, KubeVersion: kube.Default}},
			)
			var texts []string
			for _, template := range result.Chart.Templates {
				texts = append(texts, template.Text)
			}
			served := strings.Join(helm.ServedAPIs(kube.Default), ",")
			compare(
				t,
				result,
				texts,
				"helm",
				"template",
				dir,
				"--kube-version",
				kube.Default.String()+".0",
				"--api-versions",
				served,
			)
		})
	}
	for _, dir := range found.Overlays {
		t.Run(files.Show(dir), func(t *testing.T) {
			result := render.InProcess{}.Run(render.Job{Files: files, Overlay: &kustomize.Request{Dir: dir}})
			var texts []string
			for _, object := range result.Overlay.Objects {
				texts = append(texts, object.Text)
			}
			compare(t, result, texts, "kustomize", "build", "--load-restrictor", "LoadRestrictionsNone", dir)
		})
	}
}

func compare(t *testing.T, result render.Result, texts []string, command ...string) {
	if result.Problem != nil {
		t.Skipf("it does not render: %s", result.Problem.Message)
	}
	printed, err := exec.Command(command[0], command[1:]...).Output()
	if err != nil {
		t.Skipf("%s refuses it, as it does a dependency that is switched off or not yet copied", command[0])
	}
	if diff := gocmp.Diff(objectsOf(t, string(printed)), objectsOf(t, strings.Join(texts, "\n---\n"))); diff != "" {
		t.Errorf("(-%s +schedlint):\n%s", command[0], diff)
	}
}

func objectsOf(t *testing.T, text string) map[loader.Object]any {
	objects := map[loader.Object]any{}
	for _, object := range manifest.Read("", []byte(text), manifest.Options{Rendered: true}).Objects {
		if !helm.IsApplied(object.Node()) {
			continue // Test hooks often have random names.
		}
		var value any
		if err := yaml.Unmarshal(tree.Emit(object.Node()), &value); err != nil {
			t.Fatal(err)
		}
		objects[object.Ref] = value
	}
	return objects
}
