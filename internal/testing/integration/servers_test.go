package integration

import (
	"errors"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/schedlint/schedlint/internal/testing/fixture"
)

const (
	login    = "shop"
	password = "open-sesame"
)

// withAndWithoutPassword runs a test against an open server and a guarded one.
func withAndWithoutPassword(t *testing.T, test func(t *testing.T, guarded bool)) {
	for name, guarded := range map[string]bool{"open": false, "with a password": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, guarded)
		})
	}
}

func serve(t *testing.T, handler http.Handler, guarded bool) string {
	if guarded {
		handler = guard(handler)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// guard lets through only the requests that have the login and the password.
func guard(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, given, _ := r.BasicAuth(); name != login || given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	})
}

func TestFetchFromAHelmRepository(t *testing.T) {
	need(t, "helm")
	withAndWithoutPassword(t, func(t *testing.T, guarded bool) {
		u := newUser(t, map[string]string{})
		folder := u.packaged()
		u.helm(folder, "repo", "index", ".")
		address := serve(t, http.FileServer(http.Dir(folder)), guarded)
		write(t, u.project, map[string]string{"shop.yaml": application("shop", address, "^1")})
		if guarded {
			u.run("fetch").want(t, 2, "401", "helm repo add")
			u.helm(folder, "repo", "add", "shop", address, "--username", login, "--password", password)
		}
		u.run("fetch").want(t, 0)
		u.wantFault("shop.yaml:10:")
	})
}

// startRegistry gives the host and port of a registry.
func startRegistry(t *testing.T, guarded bool) string {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	host := free.Addr().String()
	folder := t.TempDir()
	config := "version: 0.1\n" +
		"storage: {filesystem: {rootdirectory: " + folder + "/data}}\n" +
		"http: {addr: '" + host + "'}\n"
	if guarded {
		run(t, folder, nil, "htpasswd", "-Bbc", "users", login, password).want(t, 0)
		config += "auth: {htpasswd: {realm: test, path: " + folder + "/users}}\n"
	}
	write(t, folder, map[string]string{"config.yml": config})
	registry := exec.Command("docker-registry", "serve", filepath.Join(folder, "config.yml"))
	if err := errors.Join(free.Close(), registry.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = registry.Process.Kill()
		_ = registry.Wait()
	})
	for range 300 {
		if connection, err := net.Dial("tcp", host); err == nil && connection.Close() == nil {
			return host
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatal("the registry does not start")
	return ""
}

func TestFetchFromARegistry(t *testing.T) {
	need(t, "helm", "docker-registry", "htpasswd")
	withAndWithoutPassword(t, func(t *testing.T, guarded bool) {
		host := startRegistry(t, guarded)
		u := newUser(t, map[string]string{"shop.yaml": `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop}
spec:
  chartRef: {kind: OCIRepository, name: shop}
  values: {replicas: 5}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: shop}
spec: {url: "oci://` + host + `/charts/shop", ref: {semver: 1.x}}
`})
		folder := u.packaged()
		if guarded {
			u.run("fetch").want(t, 2, "401", "helm registry login")
			u.helm(folder, "registry", "login", host, "--plain-http", "--username", login, "--password", password)
		}
		u.helm(folder, "push", "shop-1.0.0.tgz", "oci://"+host+"/charts", "--plain-http")
		u.run("fetch").want(t, 0)
		u.wantFault("shop.yaml:6:")
	})
}

func TestAChartInARegistryIsReachedInEveryWay(t *testing.T) {
	need(t, "helm", "docker-registry")
	address := "oci://" + startRegistry(t, false) + "/charts"
	publisher := newUser(t, map[string]string{})
	publisher.helm(publisher.packaged(), "push", "shop-1.0.0.tgz", address, "--plain-http")
	server := newChartServer(t)
	index := "entries:\n  shop:\n  - version: 1.0.0\n    urls: ['" + address + "/shop:1.0.0']\n"
	server.answer("/index.yaml", sending([]byte(index)))
	whole := application("shop", address+"/shop", "1.0.0")
	for _, app := range []string{
		application("shop", server.URL, "1.x"),
		whole,
		strings.Replace(whole, "chart: shop", "path: .", 1),
	} {
		u := newUser(t, map[string]string{"shop.yaml": app})
		u.run("fetch").want(t, 0, "Fetched 1 source")
		u.wantFault("shop.yaml:10:")
	}
}

// An artifact is any tar.gz in a registry, so a chart can play one.
func TestFetchAnArtifact(t *testing.T) {
	need(t, "helm", "docker-registry")
	host := startRegistry(t, false)
	apps := `{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps}, ` +
		`spec: {sourceRef: {kind: OCIRepository, name: all}, path: all/files}}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: all}
spec: {url: "oci://` + host + `/team/all", ref: {tag: 1.0.0}}
`
	u := newUser(t, map[string]string{"apps.yaml": apps})
	archive := fixture.Archive(map[string]string{
		"all/Chart.yaml":     "{apiVersion: v2, name: all, version: 1.0.0}",
		"all/files/web.yaml": onePerNode("5"),
	})
	folder := newFolder(t, map[string]string{"all.tgz": string(archive)})
	u.helm(folder, "push", "all.tgz", "oci://"+host+"/team", "--plain-http")
	u.run("fetch").want(t, 0)
	u.wantFault("apps.yaml:1:")
}

// serveGit gives the address of a repository with a chart and a base, tagged v1.2.0.
func serveGit(t *testing.T, guarded bool) string {
	files := chart("charts/shop", "1")
	files["base/web.yaml"] = onePerNode("1")
	files["base/kustomization.yaml"] = "resources: [web.yaml]"
	served := t.TempDir()
	repository := committed(t, write(t, filepath.Join(served, "team", "platform"), files))
	git(t, repository, "tag", "-a", "v1.2.0", "-m", "First")
	program, _ := exec.LookPath("git") // It has just been run.
	backend := &cgi.Handler{
		Path: program,
		Args: []string{"http-backend"},
		Env:  []string{"GIT_PROJECT_ROOT=" + served, "GIT_HTTP_EXPORT_ALL=1"},
	}
	return serve(t, backend, guarded) + "/team/platform"
}

// releaseFromGit deploys five replicas of the chart of serveGit, which are on its line 3.
func releaseFromGit(address string) string {
	return `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: shop}, spec: {
  chart: {spec: {chart: charts/shop, sourceRef: {kind: GitRepository, name: platform}}},
  values: {replicas: 5}}}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: platform}
spec: {url: "` + address + `", ref: {semver: ">=1"}}
`
}

func TestFetchFromGit(t *testing.T) {
	need(t, "git")
	withAndWithoutPassword(t, func(t *testing.T, guarded bool) {
		address := serveGit(t, guarded)
		overlay := "resources: ['" + address + "//base?ref=v1.2.0']\nreplicas: [{name: web, count: 5}]\n"
		app := strings.Replace(application("shop", address, "main"), "chart: shop", "path: charts/shop", 1)
		for place, files := range map[string]map[string]string{
			"kustomization.yaml:2:": {"kustomization.yaml": overlay},
			"shop.yaml:10:":         {"shop.yaml": app},
			"flux.yaml:3:":          {"flux.yaml": releaseFromGit(address)},
		} {
			u := newUser(t, files)
			if guarded {
				u.run("fetch").want(t, 2, "401", ".netrc")
				netrc := "machine 127.0.0.1 login " + login + " password " + password + "\n"
				write(t, u.home, map[string]string{".netrc": netrc})
			}
			u.run("fetch").want(t, 0, "Fetched 1 source")
			u.wantFault(place)

			// A damaged entry is fetched again.
			entries, _ := filepath.Glob(filepath.Join(u.home, "cache", "sha1-*", "base"))
			write(t, entries[0], map[string]string{"web.yaml": ""})
			u.run("fetch").want(t, 0, "Fetched 1 source")
			u.wantFault(place)

			// So is a pinned commit, when the cache is gone.
			if err := os.RemoveAll(filepath.Join(u.home, "cache")); err != nil {
				t.Fatal(err)
			}
			u.run("fetch").want(t, 0, "Fetched 1 source")
		}
	})
}
