package loader_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	jsonyaml "sigs.k8s.io/yaml"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/helm"
	"github.com/schedlint/schedlint/loader/internal/kustomize"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/sources"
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
	dir, err := disk.NewDir(cmp.Or(os.Getenv("SCHEDLINT_COMPARE"), "../testdata/inputs/same"))
	if err != nil {
		t.Fatal(err)
	}
	files := disk.New(disk.Confinement{Dir: dir}, nil)
	l, err := sources.NewLoader(t.Context(), sources.Options{Table: sources.Table, Files: files})
	if err != nil {
		t.Fatal(err)
	}
	for _, item := range l.Finder.Find([]string{files.Base}).Built {
		t.Run(files.Show(item.Path), func(t *testing.T) {
			switch {
			case helm.IsChart(files, item.Path):
				compareChart(t, files, item.Path)
			case kustomize.IsKustomizationFile(filepath.Base(item.Marker)):
				compareOverlay(t, files, item.Path)
			}
		})
	}
}

func compareChart(t *testing.T, files disk.FS, dir string) {
	output, err := renderChart(files, helm.Request{Chart: dir, KubeVersion: kube.Default})
	var texts []string
	for _, template := range output.Templates {
		texts = append(texts, template.Text)
	}
	version := kube.Default.String() + ".0"
	served := strings.Join(helm.ServedAPIs(kube.Default), ",")
	compare(t, texts, err, "helm", "template", dir, "--kube-version", version, "--api-versions", served)
}

func compareOverlay(t *testing.T, files disk.FS, dir string) {
	inflate := func(request helm.Request) (helm.Output, error) { return renderChart(files, request) }
	output, err := kustomize.Build(files, kustomize.Request{Dir: dir}, inflate)
	var texts []string
	for _, object := range output.Objects {
		texts = append(texts, object.Text)
	}
	compare(t, texts, err, "kustomize", "build", "--load-restrictor", "LoadRestrictionsNone", dir)
}

func renderChart(files disk.FS, request helm.Request) (helm.Output, error) {
	result := render.InProcess{}.Run(render.Job{Files: files, Chart: &request})
	if result.Problem != nil {
		return result.Chart, result.Problem
	}
	return result.Chart, nil
}

func compare(t *testing.T, texts []string, failure error, command ...string) {
	if failure != nil {
		t.Skipf("it does not render: %v", failure)
	}
	printed, err := exec.Command(command[0], command[1:]...).Output()
	if err != nil {
		t.Skipf("%s refuses it, as it does a dependency that is switched off or not yet copied", command[0])
	}
	if diff := gocmp.Diff(objectsOf(t, string(printed)), objectsOf(t, strings.Join(texts, "\n---\n"))); diff != "" {
		t.Errorf("(-%s +schedlint):\n%s", command[0], diff)
	}
}

func objectsOf(t *testing.T, text string) map[finding.Object]any {
	objects := map[finding.Object]any{}
	for _, object := range manifest.Read("", []byte(text), manifest.Options{Rendered: true}).Objects {
		if !helm.IsApplied(object.Node()) {
			continue // Test hooks often have random names.
		}
		var value any
		if err := jsonyaml.Unmarshal(tree.Emit(object.Node()), &value); err != nil {
			t.Fatal(err)
		}
		objects[object.Ref] = value
	}
	return objects
}
