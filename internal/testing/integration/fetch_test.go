package integration

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/schedlint/schedlint/internal/testing/fixture"
)

// user is a project, with a home of its own for the cache and the logins.
type user struct {
	t             *testing.T
	project, home string
}

func newUser(t *testing.T, files map[string]string) user {
	t.Helper()
	files["nodes.yaml"] = threeNodes
	return user{t, write(t, t.TempDir(), files), t.TempDir()}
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

// chartServer is a Helm repository whose answers a test can change.
type chartServer struct {
	*httptest.Server
	connections atomic.Int32
	answers     sync.Map // By path, an http.HandlerFunc.
	entries     map[string]string
}

func newChartServer(t *testing.T) *chartServer {
	s := &chartServer{entries: map[string]string{}}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if answer, known := s.answers.Load(r.URL.Path); known {
			answer.(http.HandlerFunc)(w, r)
		} else {
			http.NotFound(w, r)
		}
	}))
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.connections.Add(1)
		}
	}
	s.Start()
	t.Cleanup(s.Close)
	return s
}

func (s *chartServer) answer(path string, handler http.HandlerFunc) { s.answers.Store(path, handler) }

func sending(data []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) }
}

func (s *chartServer) publish(name, version string, archive []byte) {
	s.entries[name] += fmt.Sprintf(
		"    - {version: %s, urls: [%s-%[1]s.tgz], digest: \"%[3]x\"}\n",
		version,
		name,
		sha256.Sum256(archive),
	)
	index := "entries:\n"
	for _, name := range slices.Sorted(maps.Keys(s.entries)) {
		index += "  " + name + ":\n" + s.entries[name]
	}
	s.answer("/index.yaml", sending([]byte(index)))
	s.answer("/"+name+"-"+version+".tgz", sending(archive))
}

var shopChart = fixture.Archive(chart("shop", "1"))

func TestOnlyAFirstFetchConnects(t *testing.T) {
	server := newChartServer(t)
	server.publish("shop", "1.0.0", shopChart)
	u := newUser(t, map[string]string{
		"apps/shop.yaml":          application("shop", server.URL, "1.x"),
		"umbrella/Chart.yaml":     "{apiVersion: v2, name: all, version: 1.0.0, dependencies: [{name: shop, version: 1.x, repository: '" + server.URL + "'}]}",
		"base/kustomization.yaml": "resources: ['" + server.URL + "/class.yaml']",
	})
	server.answer("/class.yaml", sending([]byte("{apiVersion: v1, kind: Namespace, metadata: {name: shop}}")))
	for _, command := range []string{"lint", "simulate", "capacity"} {
		u.run(command, "--nodes", "nodes.yaml").want(t, 2, "schedlint fetch")
	}
	if got := server.connections.Load(); got != 0 {
		t.Fatalf("checking made %d connections", got)
	}
	u.run("fetch").want(t, 0, "Fetched 2 sources; 0 were at hand.")
	connections := server.connections.Load()
	lock := u.lock()
	u.run("fetch").want(t, 0, "Fetched 0 sources; 2 were at hand.")
	u.wantFault("apps/shop.yaml:10:")
	if server.connections.Load() != connections || u.lock() != lock {
		t.Errorf("a second fetch or a check connected, or changed the lock to\n%s", u.lock())
	}
	if _, err := os.Stat(filepath.Join(u.project, "umbrella", "charts")); err == nil {
		t.Error("fetch wrote into the chart")
	}
}

func TestADamagedChartIsNotUsedAndIsFetchedAgain(t *testing.T) {
	server := newChartServer(t)
	server.publish("shop", "1.0.0", shopChart)
	u := newUser(t, map[string]string{"shop.yaml": application("shop", server.URL, "1.0.0")})
	u.run("fetch").want(t, 0)
	other := fixture.Archive(map[string]string{"shop/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}"})
	for _, flags := range [][]string{nil, {"--update"}} {
		write(t, u.home, map[string]string{fmt.Sprintf("cache/sha256-%x.tgz", sha256.Sum256(shopChart)): string(other)})
		u.run().want(t, 0, "has not been fetched", "schedlint fetch")
		u.run(append([]string{"fetch"}, flags...)...).want(t, 0, "Fetched 1 source")
		u.wantFault("shop.yaml:10:")
	}
}

func TestFetchKeepsToTheLock(t *testing.T) {
	server := newChartServer(t)
	server.publish("shop", "1.0.0", shopChart)
	u := newUser(t, map[string]string{"shop.yaml": application("shop", server.URL, "1.x")})
	u.run("--fetch", "--nodes", "nodes.yaml").want(t, 1, "2 of 5 pods")
	server.publish("shop", "1.1.0", fixture.Archive(chart("shop", "2")))
	u.home = t.TempDir()
	u.run("fetch").want(t, 0)
	wantText(t, u.lock(), `version: "1.0.0"`)

	server.answer("/shop-1.0.0.tgz", sending(fixture.Archive(chart("shop", "3"))))
	u.home = t.TempDir()
	u.run("fetch").want(t, 2, "shop.yaml:2: cannot fetch chart shop 1.x", "not what the lock pins", "fetch --update")
	u.run("fetch", "--update").want(t, 0)
	wantText(t, u.lock(), `version: "1.1.0"`)

	write(t, u.project, map[string]string{"shop.yaml": application("shop", server.URL, "1.1.0")})
	u.run("fetch").want(t, 0)
	if strings.Contains(u.lock(), "1.x") {
		t.Errorf("the lock keeps a pin that nothing uses:\n%s", u.lock())
	}
}

func TestAFailureNamesItsSourceAndSparesTheRest(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	for want, c := range map[string]struct {
		archive []byte
		answer  http.HandlerFunc
	}{
		"404 Not Found":    {answer: status(http.StatusNotFound)},
		"401 Unauthorized": {answer: status(http.StatusUnauthorized)},
		"the connection was cut": {answer: func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "5000")
			_, _ = w.Write(shopChart[:20])
		}},
		"but the repository states": {answer: sending(shopChart)},
		"Helm refuses":              {archive: fixture.Archive(map[string]string{"bad/Chart.yaml": "name: bad", "bad/../../escaped": "x"})},
		"larger than the limit of 100 MiB": {answer: func(w http.ResponseWriter, _ *http.Request) {
			for range 101 {
				_, _ = io.WriteString(w, strings.Repeat("x", 1<<20))
			}
		}},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			server := newChartServer(t)
			server.publish("shop", "1.0.0", shopChart)
			server.publish("bad", "1.0.0", c.archive)
			if c.answer != nil {
				server.answer("/bad-1.0.0.tgz", c.answer)
			}
			u := newUser(
				t,
				map[string]string{
					"a/shop.yaml": application("shop", server.URL, "1.0.0"),
					"b/bad.yaml":  application("bad", server.URL, "1.0.0"),
				},
			)
			u.run(
				"fetch",
			).want(
				t,
				2,
				"b/bad.yaml:2: cannot fetch chart bad 1.0.0 of "+server.URL,
				want,
				"Fetched 1 source",
			)
			entries, _ := filepath.Glob(filepath.Join(u.home, "cache", "*"))
			if strings.Contains(u.lock(), "bad") || len(entries) != 2 {
				t.Errorf("the cache holds %q, and the lock\n%s", entries, u.lock())
			}
			u.wantFault("a/shop.yaml:10:")
		})
	}
}

func TestAPassingFailureIsTriedAgain(t *testing.T) {
	server := newChartServer(t)
	server.publish("shop", "1.0.0", shopChart)
	server.answer("/shop-1.0.0.tgz", func(w http.ResponseWriter, _ *http.Request) {
		server.answer("/shop-1.0.0.tgz", sending(shopChart))
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	newUser(
		t,
		map[string]string{"shop.yaml": application("shop", server.URL, "1.0.0")},
	).run(
		"fetch",
	).want(
		t,
		0,
		"Fetched 1 source",
	)
}

func TestFetchesAtOnceLeaveOneWholeLock(t *testing.T) {
	server := newChartServer(t)
	files := map[string]string{}
	names := []string{"a", "b", "c", "d"}
	for _, name := range names {
		server.publish(name, "1.0.0", shopChart)
		files[name+"/app.yaml"] = application(name, server.URL, "1.0.0")
	}
	u := newUser(t, files)
	schedlint(t)
	var fetches sync.WaitGroup
	for _, name := range names {
		fetches.Go(func() { wantText(t, u.run("fetch", name).output, "Fetched 1 source") })
	}
	fetches.Wait()
	u.run("fetch").want(t, 0, "Fetched 0 sources; 4 were at hand.")
}

func TestAPasswordStaysWithItsHost(t *testing.T) {
	own := newChartServer(t)
	other := newChartServer(t)
	own.answer("/index.yaml", sending([]byte("entries: {shop: [{version: 1.0.0, urls: ['"+other.URL+"/shop.tgz']}]}")))
	other.answer("/shop.tgz", func(w http.ResponseWriter, r *http.Request) {
		if _, _, sent := r.BasicAuth(); sent {
			t.Error("the password went to another server")
		}
		_, _ = w.Write(shopChart)
	})
	u := newUser(
		t,
		map[string]string{
			"shop.yaml": application("shop", strings.Replace(own.URL, "://", "://"+login+":"+password+"@", 1), "1.0.0"),
		},
	)
	said := u.run("--format", "json").output + u.run("fetch").output + u.lock()
	wantText(t, said, "Fetched 1 source")
	if strings.Contains(said, password) {
		t.Errorf("the password is shown:\n%s", said)
	}
}

func TestActionFetches(t *testing.T) {
	server := newChartServer(t)
	server.publish("shop", "1.0.0", shopChart)
	u := newUser(t, map[string]string{"shop.yaml": application("shop", server.URL, "1.0.0")})
	lint(t, u.project, map[string]string{"inventory": "nodes.yaml"}).want(t, 0, "has not been fetched")
	lint(
		t,
		u.project,
		map[string]string{"inventory": "nodes.yaml", "fetch": "true"},
	).want(
		t,
		1,
		"::error file=shop.yaml,line=10,",
	)
}
