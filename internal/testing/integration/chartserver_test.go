package integration

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/schedlint/schedlint/internal/testing/fixture"
)

// chartServer is a Helm repository whose answers a test can change.
type chartServer struct {
	*httptest.Server
	connections atomic.Int32
	answers     sync.Map // By path, an http.HandlerFunc.
	// entries holds the lines of the index for each chart.
	entries map[string]string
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
	file := name + "-" + version + ".tgz"
	digest := sha256.Sum256(archive)
	s.entries[name] += fmt.Sprintf("    - {version: %s, urls: [%s], digest: \"%x\"}\n", version, file, digest)
	index := "entries:\n"
	for _, name := range slices.Sorted(maps.Keys(s.entries)) {
		index += "  " + name + ":\n" + s.entries[name]
	}
	s.answer("/index.yaml", sending([]byte(index)))
	s.answer("/"+file, sending(archive))
}

var shopChart = fixture.Archive(chart("shop", "1"))
