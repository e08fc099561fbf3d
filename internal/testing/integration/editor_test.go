package integration

import (
	"path/filepath"
	"testing"
)

func TestNeovimShowsExplainsAndFixesUnsavedText(t *testing.T) {
	need(t, "nvim")
	script, err := filepath.Abs("testdata/editor.lua")
	if err != nil {
		t.Fatal(err)
	}
	project := newFolder(t, chart("chart", "1"), map[string]string{
		"nodes.yaml":      threeNodes,
		"pod.yaml":        "apiVersion: v1\r\nkind: Pod\r\nmetadata: {name: p}\r\nspec:\r\n  containers: [{name: c, image: c}]\r\n",
		".schedlint.yaml": "version: 1\nnodes: nodes.yaml\n",
	})
	environment := []string{onPath(filepath.Dir(schedlint(t))), "HOME=" + t.TempDir(), "SCRIPT=" + script}
	got := run(t, project, environment, "nvim", "--headless", "--clean", "-n", "-c", "lua dofile(vim.env.SCRIPT)")
	got.want(t, 0,
		"too many: anti-affinity-exceeds-domains at 0:0",
		"hover: **anti-affinity-exceeds-domains**",
		"ignored: nothing",
		"half typed: load-error",
		"misspelt: unknown-field at 4:2",
		"fixed: nothing",
		"text: nodeSelector: {kubernetes.io/os: linux}",
	)
	wantText(t, read(t, project, "chart/values.yaml"), "replicas: 1")
}
