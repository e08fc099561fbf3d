package integration

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/schedlint/schedlint/internal/testing/fixture"
)

func TestOnlyAFirstFetchConnects(t *testing.T) {
	server := newChartServer(t)
	server.publish("shop", "1.0.0", shopChart)
	dependency := "{name: shop, version: 1.x, repository: '" + server.URL + "'}"
	u := newUser(t, map[string]string{
		"apps/shop.yaml":          application("shop", server.URL, "1.x"),
		"umbrella/Chart.yaml":     "{apiVersion: v2, name: all, version: 1.0.0, dependencies: [" + dependency + "]}",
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
	entry := fmt.Sprintf("cache/sha256-%x.tgz", sha256.Sum256(shopChart))
	for _, flags := range [][]string{nil, {"--update"}} {
		write(t, u.home, map[string]string{entry: string(other)})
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
	cutOff := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "5000")
		_, _ = w.Write(shopChart[:20])
	}
	tooLarge := func(w http.ResponseWriter, _ *http.Request) {
		for range 101 {
			_, _ = io.WriteString(w, strings.Repeat("x", 1<<20))
		}
	}
	escaping := fixture.Archive(map[string]string{"bad/Chart.yaml": "name: bad", "bad/../../escaped": "x"})
	for want, test := range map[string]struct {
		archive []byte
		answer  http.HandlerFunc
	}{
		"404 Not Found":                    {answer: status(http.StatusNotFound)},
		"401 Unauthorized":                 {answer: status(http.StatusUnauthorized)},
		"the connection was cut":           {answer: cutOff},
		"but the repository states":        {answer: sending(shopChart)},
		"Helm refuses":                     {archive: escaping},
		"larger than the limit of 100 MiB": {answer: tooLarge},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			server := newChartServer(t)
			server.publish("shop", "1.0.0", shopChart)
			server.publish("bad", "1.0.0", test.archive)
			if test.answer != nil {
				server.answer("/bad-1.0.0.tgz", test.answer)
			}
			u := newUser(t, map[string]string{
				"a/shop.yaml": application("shop", server.URL, "1.0.0"),
				"b/bad.yaml":  application("bad", server.URL, "1.0.0"),
			})
			failure := "b/bad.yaml:2: cannot fetch chart bad 1.0.0 of " + server.URL
			u.run("fetch").want(t, 2, failure, want, "Fetched 1 source")
			entries, _ := filepath.Glob(filepath.Join(u.home, "cache", "*-*"))
			if strings.Contains(u.lock(), "bad") || len(entries) != 1 {
				t.Errorf("the cache holds %q, and the lock\n%s", entries, u.lock())
			}
			u.wantFault("a/shop.yaml:10:")
		})
	}
}

func TestATransientFailureIsTriedAgain(t *testing.T) {
	server := newChartServer(t)
	server.publish("shop", "1.0.0", shopChart)
	server.answer("/shop-1.0.0.tgz", func(w http.ResponseWriter, _ *http.Request) {
		server.answer("/shop-1.0.0.tgz", sending(shopChart))
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	u := newUser(t, map[string]string{"shop.yaml": application("shop", server.URL, "1.0.0")})
	u.run("fetch").want(t, 0, "Fetched 1 source")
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
	schedlint(t) // A failure to build must stop the test from this goroutine.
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
	withPassword := strings.Replace(own.URL, "://", "://"+login+":"+password+"@", 1)
	u := newUser(t, map[string]string{"shop.yaml": application("shop", withPassword, "1.0.0")})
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
	runAction(t, u.project, map[string]string{"inventory": "nodes.yaml"}).want(t, 0, "has not been fetched")
	fetching := map[string]string{"inventory": "nodes.yaml", "fetch": "true"}
	runAction(t, u.project, fetching).want(t, 1, "::error file=shop.yaml,line=10,")
}

func TestFetchWaitsAsLongAsTheServerAsks(t *testing.T) {
	t.Parallel()
	server := newChartServer(t)
	server.publish("shop", "1.0.0", shopChart)
	// The pauses between the tries add up to less than this.
	const pause = 3
	opens := sync.OnceValue(func() time.Time { return time.Now().Add(pause * time.Second) })
	server.answer("/shop-1.0.0.tgz", func(w http.ResponseWriter, r *http.Request) {
		if time.Now().After(opens()) {
			sending(shopChart)(w, r)
			return
		}
		w.Header().Set("Retry-After", strconv.Itoa(pause))
		w.WriteHeader(http.StatusTooManyRequests)
	})
	u := newUser(t, map[string]string{"shop.yaml": application("shop", server.URL, "1.0.0")})
	u.run("fetch").want(t, 0, "Fetched 1 source")
}

func TestTheQueryOfARepositoryGoesWithItsArchives(t *testing.T) {
	server := newChartServer(t)
	server.publish("shop", "1.0.0", shopChart)
	server.answer("/shop-1.0.0.tgz", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery == "sig=hunter2" {
			sending(shopChart)(w, r)
		}
	})
	u := newUser(t, map[string]string{"shop.yaml": application("shop", server.URL+"?sig=hunter2", "1.0.0")})
	u.run("fetch").want(t, 0, "Fetched 1 source")
	if strings.Contains(u.lock(), "hunter2") {
		t.Errorf("the lock has the token:\n%s", u.lock())
	}
}

func TestFetchClearsUpAfterOneThatWasKilled(t *testing.T) {
	u := newUser(t, map[string]string{"web.yaml": onePerNode("1")})
	write(t, u.home, map[string]string{"cache/.partial-1/download": "half"})
	u.run("fetch").want(t, 0)
	if _, err := os.Stat(filepath.Join(u.home, "cache", ".partial-1")); err == nil {
		t.Error("the scratch folder stays")
	}
}

func TestFetchGetsTheChartsOfHelmfilesAndTerraform(t *testing.T) {
	server := newChartServer(t)
	server.publish("shop", "1.0.0", shopChart)
	for name, text := range map[string]string{
		"helmfile.yaml": "repositories: [{name: team, url: '%s'}]\nreleases:\n" +
			"  - {name: shop, chart: team/shop, values: [{replicas: 5}]}\n",
		"main.tf": "resource \"helm_release\" \"shop\" {\n  repository = %q\n" +
			"  values = [yamlencode({ replicas = 5 })]\n  name = \"shop\"\n  chart = \"shop\"\n}\n",
	} {
		u := newUser(t, map[string]string{name: fmt.Sprintf(text, server.URL)})
		u.run().want(t, 2, "has not been fetched")
		u.run("fetch").want(t, 0, "Fetched 1 source")
		u.wantFault(name + ":3:")
	}
}
