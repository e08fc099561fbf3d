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

const login, password = "shop", "open-sesame"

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

func (u user) helm(folder string, arguments ...string) {
	u.t.Helper()
	run(u.t, folder, u.environment(), append([]string{"helm"}, arguments...)...).want(u.t, 0)
}

// packaged gives a folder with shop-1.0.0.tgz, as helm makes it.
func (u user) packaged() string {
	folder := write(u.t, u.t.TempDir(), chart("shop", "1"))
	u.helm(folder, "package", "shop")
	return folder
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
	config := "version: 0.1\nstorage: {filesystem: {rootdirectory: " + folder + "/data}}\nhttp: {addr: '" + host + "'}\n"
	if guarded {
		run(t, folder, nil, "htpasswd", "-Bbc", "users", login, password).want(t, 0)
		config += "auth: {htpasswd: {realm: test, path: " + folder + "/users}}\n"
	}
	registry := exec.Command(
		"docker-registry",
		"serve",
		filepath.Join(write(t, folder, map[string]string{"config.yml": config}), "config.yml"),
	)
	if err := errors.Join(free.Close(), registry.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = registry.Process.Kill(), registry.Wait() })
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

// An artifact is any tar.gz in a registry, so a chart can play one.
func TestFetchAnArtifact(t *testing.T) {
	need(t, "helm", "docker-registry")
	host := startRegistry(t, false)
	u := newUser(
		t,
		map[string]string{
			"apps.yaml": `{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: apps}, spec: {sourceRef: {kind: OCIRepository, name: all}, path: all/files}}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {name: all}, spec: {url: "oci://` + host + `/team/all", ref: {tag: 1.0.0}}}`,
		},
	)
	folder := t.TempDir()
	archive := fixture.Archive(
		map[string]string{
			"all/Chart.yaml":     "{apiVersion: v2, name: all, version: 1.0.0}",
			"all/files/web.yaml": onePerNode("5"),
		},
	)
	u.helm(
		write(t, folder, map[string]string{"all.tgz": string(archive)}),
		"push",
		"all.tgz",
		"oci://"+host+"/team",
		"--plain-http",
	)
	u.run("fetch").want(t, 0)
	u.wantFault("apps.yaml:1:")
}

func TestFetchFromGit(t *testing.T) {
	need(t, "git")
	withAndWithoutPassword(t, func(t *testing.T, guarded bool) {
		served := t.TempDir()
		files := chart("charts/shop", "1")
		files["base/web.yaml"], files["base/kustomization.yaml"] = onePerNode("1"), "resources: [web.yaml]"
		repository := committed(t, write(t, filepath.Join(served, "team", "platform"), files))
		git(t, repository, "tag", "-a", "v1.2.0", "-m", "First")
		program, _ := exec.LookPath("git") // need has found it.
		backend := &cgi.Handler{
			Path: program,
			Args: []string{"http-backend"},
			Env:  []string{"GIT_PROJECT_ROOT=" + served, "GIT_HTTP_EXPORT_ALL=1"},
		}
		address := serve(t, backend, guarded) + "/team/platform"
		for place, files := range map[string]map[string]string{
			"kustomization.yaml:2:": {"kustomization.yaml": "resources: ['" + address + "//base?ref=v1.2.0']\nreplicas: [{name: web, count: 5}]\n"},
			"shop.yaml:10:":         {"shop.yaml": strings.Replace(application("shop", address, "main"), "chart: shop", "path: charts/shop", 1)},
			"flux.yaml:3:": {"flux.yaml": `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: shop}, spec: {
  chart: {spec: {chart: charts/shop, sourceRef: {kind: GitRepository, name: platform}}},
  values: {replicas: 5}}}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: platform}, spec: {url: "` + address + `", ref: {semver: ">=1"}}}`},
		} {
			u := newUser(t, files)
			if guarded {
				u.run("fetch").want(t, 2, "401", ".netrc")
				write(
					t,
					u.home,
					map[string]string{".netrc": "machine 127.0.0.1 login " + login + " password " + password + "\n"},
				)
			}
			u.run("fetch").want(t, 0, "Fetched 1 source")
			u.wantFault(place)
			entries, _ := filepath.Glob(filepath.Join(u.home, "cache", "sha1-*", "base"))
			write(t, entries[0], map[string]string{"web.yaml": ""})
			u.run("fetch").want(t, 0, "Fetched 1 source")
			u.wantFault(place)
			if err := os.RemoveAll(filepath.Join(u.home, "cache")); err != nil {
				t.Fatal(err)
			}
			u.run("fetch").want(t, 0, "Fetched 1 source")
		}
	})
}
