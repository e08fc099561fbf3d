package integration

import (
	"fmt"
	"strings"
	"testing"
)

// user is a project, with a home of its own for the cache and the logins.
type user struct {
	t             *testing.T
	project, home string
}

func newUser(t *testing.T, files map[string]string) user {
	t.Helper()
	files["nodes.yaml"] = threeNodes
	return user{t: t, project: newFolder(t, files), home: t.TempDir()}
}

func (u user) environment() []string {
	return []string{
		"HOME=" + u.home,
		"XDG_CONFIG_HOME=" + u.home + "/.config",
		"XDG_CACHE_HOME=" + u.home + "/.cache",
		"SCHEDLINT_CACHE=" + u.home + "/cache",
		"DOCKER_CONFIG=",
		"NETRC=",
		"HELM_REPOSITORY_CONFIG=" + u.home + "/repositories.yaml",
		"HELM_REGISTRY_CONFIG=" + u.home + "/registry.json",
	}
}

func (u user) run(arguments ...string) result {
	u.t.Helper()
	return run(u.t, u.project, u.environment(), append([]string{schedlint(u.t)}, arguments...)...)
}

// wantFault checks that the project's five replicas of onePerNode are seen, and where.
func (u user) wantFault(place string) {
	u.t.Helper()
	got := u.run("--nodes", "nodes.yaml")
	got.want(u.t, 1, "2 of 5 pods", "--> "+place)
	if strings.Contains(got.output, u.home) || strings.Contains(got.output, "sha256-") {
		u.t.Errorf("the report shows a path of the cache:\n%s", got.output)
	}
}

func (u user) lock() string { return read(u.t, u.project, "schedlint.lock") }

func (u user) helm(folder string, arguments ...string) {
	u.t.Helper()
	run(u.t, folder, u.environment(), append([]string{"helm"}, arguments...)...).want(u.t, 0)
}

// packaged gives a folder with shop-1.0.0.tgz, as helm makes it.
func (u user) packaged() string {
	folder := newFolder(u.t, chart("shop", "1"))
	u.helm(folder, "package", "shop")
	return folder
}

// application deploys five replicas of a chart, which are on its line 10.
func application(name, repository, version string) string {
	return fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s}
spec:
  source:
    repoURL: %s
    chart: %[1]s
    targetRevision: %[3]q
    helm:
      valuesObject: {replicas: 5}
`, name, repository, version)
}
