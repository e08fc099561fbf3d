package integration

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/schedlint/schedlint/internal/testing/fixture"
)

// privateCharts serves the charts shop and secret behind a password. loggedIn makes a user who has that.
func privateCharts(t *testing.T) (server *chartServer, loggedIn func(files map[string]string) user) {
	server = newChartServer(t)
	server.publish("shop", "1.0.0", shopChart)
	server.publish("shop", "2.0.0", fixture.Archive(chart("shop", "2")))
	server.publish("secret", "1.0.0", fixture.Archive(chart("secret", "1")))
	server.Config.Handler = guard(server.Config.Handler)
	return server, func(files map[string]string) user {
		u := newUser(t, files)
		write(t, u.home, helmLogin(server.URL))
		return u
	}
}

// helmLogin is the file of a home in which Helm keeps the login for a repository.
func helmLogin(repository string) map[string]string {
	entry := fmt.Sprintf("{name: own, url: '%s', username: %s, password: %s}", repository, login, password)
	return map[string]string{"repositories.yaml": "repositories: [" + entry + "]"}
}

const distrusted = "the base does not name it"

func TestAChangeGetsLoginsOnlyForWhatItsBaseNames(t *testing.T) {
	need(t, "git")
	server, loggedIn := privateCharts(t)
	u := loggedIn(map[string]string{"shop.yaml": application("shop", server.URL, "1.0.0")})
	committed(t, u.project)

	write(t, u.project, map[string]string{"shop.yaml": application("shop", server.URL, "2.0.0")})
	u.run("--fetch", "--base", "main").want(t, 0, "among 2 objects")

	write(t, u.project, map[string]string{"secret.yaml": application("secret", server.URL, "1.0.0")})
	host := server.Listener.Addr().String()
	u.run("--fetch", "--base", "main").want(t, 2, "chart secret", distrusted, "--allow-host "+host)
	u.run("fetch", "--untrusted=main").want(t, 2, "chart secret", distrusted)
	u.run("--fetch", "--base", "main", "--allow-host", "127.0.0.1:1").want(t, 2, distrusted)
	if strings.Contains(u.lock(), "secret") {
		t.Errorf("the refused chart is pinned:\n%s", u.lock())
	}
	u.run("--fetch", "--base", "main", "--allow-host", host).want(t, 0, "among 3 objects")
}

func TestAChangeCannotMakeItsBaseNameASource(t *testing.T) {
	need(t, "git")
	server, loggedIn := privateCharts(t)
	secret := application("secret", server.URL, "1.0.0")
	const config = "environments: {prod: {sources: [{path: apps, set: [chart=secret]}]}}"
	lock := "version: 1\nsources: [{url: '" + server.URL + "', kind: chart, chart: secret, wanted: '2', " +
		"version: 2.0.0, digest: 'sha256:" + strings.Repeat("0", 64) + "'}]"
	for name, change := range map[string]map[string]string{
		"by a config":           {".schedlint.yaml": config},
		"by a lock":             {"schedlint.lock": lock, "new.yaml": secret},
		"in place of a link":    {"link.yaml": secret},
		"by a file git ignores": {".gitignore": "new.yaml", "plain/new.yaml": secret},
	} {
		t.Run(name, func(t *testing.T) {
			u := loggedIn(map[string]string{
				"apps/Chart.yaml":         "{apiVersion: v2, name: apps, version: 1.0.0}",
				"apps/values.yaml":        "chart: shop",
				"apps/templates/app.yaml": application("{{ .Values.chart }}", server.URL, "1.0.0"),
			})
			link := filepath.Join(u.project, "link.yaml")
			if err := os.Symlink("nodes.yaml", link); err != nil {
				t.Skip(err)
			}
			committed(t, u.project)
			if err := os.Remove(link); err != nil {
				t.Fatal(err)
			}
			git(t, write(t, u.project, change), "add", "--all", "--force")
			u.run("--fetch", "--base", "main").want(t, 2, "chart secret", distrusted)
		})
	}
}

func TestANewSourceReachesNoPrivateAddress(t *testing.T) {
	server := newChartServer(t)
	host := server.Listener.Addr().String()
	byName := strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	const bases = "resources: ['http://%s/a.yaml', 'http://%[1]s/team/a//base?ref=main', " +
		"'ssh://git@%[1]s/team/b//base']"
	u := newUser(t, map[string]string{
		"chart.yaml":              application("shop", server.URL, "1.0.0"),
		"named.yaml":              application("named", byName, "1.0.0"),
		"registry.yaml":           application("packed", "oci://"+host, "1.0.0"),
		"base/kustomization.yaml": fmt.Sprintf(bases, host),
	})
	got := u.run("fetch", "--untrusted")
	got.want(t, 2, "6 could not be had")
	if strings.Count(got.output, distrusted) != 6 || server.connections.Load() > 0 {
		t.Errorf("%d connections were made:\n%s", server.connections.Load(), got.output)
	}
}

// The server is a proxy, and answers for an address that is kept for documentation. Nothing dials that.
func TestLoginsStayAwayFromNewSourcesAndFromPlainHTTP(t *testing.T) {
	const public = "http://203.0.113.7"
	proxy := newChartServer(t)
	inside := newChartServer(t)
	proxy.publish("shop", "1.0.0", shopChart)
	proxy.answer("/moved/index.yaml", http.RedirectHandler(inside.URL+"/index.yaml", http.StatusFound).ServeHTTP)
	var logins atomic.Int32
	answer := proxy.Config.Handler
	proxy.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, _, sent := r.BasicAuth(); sent {
			logins.Add(1)
		}
		answer.ServeHTTP(w, r)
	})
	throughProxy := []string{"HTTP_PROXY=" + proxy.URL, "http_proxy=" + proxy.URL, "NO_PROXY=", "no_proxy="}
	fetch := func(repository string, home map[string]string, flags ...string) result {
		u := newUser(t, map[string]string{"shop.yaml": application("shop", repository, "1.0.0")})
		write(t, u.home, home)
		environment := append(u.environment(), throughProxy...)
		return run(t, u.project, environment, append([]string{schedlint(t), "fetch"}, flags...)...)
	}
	helm := helmLogin(public)
	netrc := map[string]string{".netrc": "machine 203.0.113.7 login u password p\n"}
	fetch(public, helm, "--untrusted").want(t, 0, "Fetched 1 source")
	fetch(public, netrc).want(t, 0, "Fetched 1 source")
	fetch(public+"/moved", nil, "--untrusted").want(t, 2, "its address is private")
	if logins.Load() > 0 || inside.connections.Load() > 0 {
		t.Errorf("%d logins were sent, and %d redirects followed", logins.Load(), inside.connections.Load())
	}
	fetch(public, helm).want(t, 0)
	if logins.Load() == 0 {
		t.Error("the user's own fetch sent no login")
	}
}

func TestActionDistrustsEveryPullRequest(t *testing.T) {
	need(t, "git")
	server, loggedIn := privateCharts(t)
	u := loggedIn(map[string]string{"shop.yaml": application("shop", server.URL, "1.0.0")})
	workspace := t.TempDir()
	git(t, workspace, "clone", "file://"+committed(t, u.project), ".")
	fetching := map[string]string{"fetch": "true"}
	withoutBase := append(u.environment(), "GITHUB_EVENT_NAME=pull_request")
	withBase := append(u.environment(), "GITHUB_EVENT_NAME=pull_request", "GITHUB_BASE_REF=main")
	runAction(t, workspace, fetching, withBase...).want(t, 0, "Checked 1 workload")
	runAction(t, workspace, fetching, withoutBase...).want(t, 2, distrusted)

	write(t, workspace, map[string]string{"secret.yaml": application("secret", server.URL, "1.0.0")})
	runAction(t, workspace, fetching, withBase...).want(t, 2, distrusted)
	allowing := map[string]string{"fetch": "true", "allow-hosts": "127.0.0.1"}
	runAction(t, workspace, allowing, withBase...).want(t, 0, "among 3 objects")
}
