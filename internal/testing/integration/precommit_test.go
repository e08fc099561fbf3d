package integration

import (
	"path/filepath"
	"slices"
	"testing"
)

// tryHook has the real pre-commit run a hook of a repository on four commits.
func tryHook(t *testing.T, repository, hook string, environment ...string) {
	const (
		class = "apiVersion: scheduling.k8s.io/v1\nkind: PriorityClass\nmetadata: {name: high}\nvalue: 1000\n"
		pod   = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\n" +
			"spec: {priorityClassName: high, containers: [{name: c, image: shop/web:1.0}]}\n"
		config = "version: 1\nenvironments:\n  prod: {nodes: nodes.yaml, sources: [{path: chart}, {path: app}]}\n"
	)
	project := committed(t, newFolder(t, chart("chart", "1"), map[string]string{
		"nodes.yaml":      threeNodes + "priorityClasses: {other: 1}\n",
		"app/class.yaml":  class,
		"app/pod.yaml":    pod,
		".schedlint.yaml": config,
	}))
	environment = slices.Concat(environment, gitEnvironment, []string{"PRE_COMMIT_HOME=" + t.TempDir()})
	try := func() result {
		git(t, project, "add", "--all")
		return run(t, project, environment, "pre-commit", "try-repo", repository, hook)
	}

	write(t, project, map[string]string{"chart/values.yaml": "replicas: 5\n"})
	try().want(t, 1, "anti-affinity-exceeds-domains", "chart/values.yaml:1:")

	write(t, project, map[string]string{"chart/values.yaml": "replicas: 2\n"})
	try().want(t, 0, "Passed")

	git(t, project, "commit", "--message=Scale")
	git(t, project, "rm", "app/class.yaml")
	try().want(t, 1, "priority-class-unknown")

	// The fault is still there, but this commit has nothing to do with it.
	git(t, project, "commit", "--message=Delete")
	write(t, project, map[string]string{"README.md": "# Shop\n"})
	try().want(t, 0, "Passed")
}

func TestSystemHook(t *testing.T) {
	need(t, "pre-commit", "git")
	const name = ".pre-commit-hooks.yaml"
	repository := committed(t, newFolder(t, map[string]string{name: read(t, root, name)}))
	tryHook(t, repository, "schedlint-system", onPath(filepath.Dir(schedlint(t))))
}
