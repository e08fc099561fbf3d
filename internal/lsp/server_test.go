package lsp_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/lsp"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/triage"
)

const web = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: %s
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: web}]}
`

const other = "apiVersion: v1\nkind: Pod\nmetadata: {name: other}\nspec:\n  containers: [{name: c, image: c}]\n" +
	"  activeDeadlineSeconds: {{ .Values.deadline }}\n"

var project = map[string]string{
	"chart/Chart.yaml":         "{apiVersion: v2, name: web, version: 1.0.0}",
	"chart/values.yaml":        "replicas: 1\ndeadline: 1\n",
	"chart/templates/web.yaml": fmt.Sprintf(web, "{{ .Values.replicas }}") + "---\n" + other,
	"infra/main.tf":            release("1"),
	"base/kustomization.yaml":  "resources: [web.yaml]",
	"base/web.yaml":            fmt.Sprintf(web, "1"),
	"prod/kustomization.yaml":  "resources: [../base]\npatches: [{path: patch.yaml}]",
	"prod/patch.yaml":          patch("1"),
	config.FileName:            "version: 1\n",
}

func release(deadline string) string {
	const code = "resource \"helm_release\" \"web\" {\n  name = \"web\"\n  chart = \"../chart\"\n" +
		"  set {\n    name = \"deadline\"\n    value = %s\n  }\n}\n"
	return fmt.Sprintf(code, deadline)
}

func patch(replicas string) string {
	return "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {🚀: null, replicas: " + replicas + "}\n"
}

// editor is the other end of a server.
type editor struct {
	protocol.UnimplementedClient
	t         *testing.T
	dir       string
	server    protocol.Server
	version   int32
	published chan *protocol.PublishDiagnosticsParams
}

func (e *editor) PublishDiagnostics(_ context.Context, params *protocol.PublishDiagnosticsParams) error {
	e.published <- params
	return nil
}

func lint(dir disk.Dir, open map[string][]byte) (run.LintOptions, error) {
	settings, err := config.Read(dir, config.FileName, run.RuleIDs())
	if data, isOpen := open[dir.Target(config.FileName)]; isOpen {
		settings, err = config.Parse(dir, config.FileName, data, run.RuleIDs())
	}
	return run.LintOptions{
		Input:    run.Input{Dir: dir, Config: settings},
		Settings: triage.Settings{MinSeverity: finding.Warning},
	}, err
}

func start(t *testing.T) *editor {
	e := &editor{t: t, dir: t.TempDir(), published: make(chan *protocol.PublishDiagnosticsParams, 1000)}
	for name, text := range project {
		path := filepath.Join(e.dir, name)
		e.must(os.MkdirAll(filepath.Dir(path), 0o755))
		e.must(os.WriteFile(path, []byte(text), 0o644))
	}
	near, far := net.Pipe()
	ended := make(chan error)
	go func() { ended <- lsp.Serve(context.Background(), far, far, lsp.Options{Lint: lint}) }()
	_, _, e.server = protocol.NewClient(context.Background(), e, jsonrpc2.NewStream(near))
	_, err := e.server.Initialize(t.Context(), &protocol.InitializeParams{RootURI: new(uri.File(e.dir))})
	e.must(err)
	t.Cleanup(func() {
		e.must(e.server.Shutdown(context.Background()))
		e.must(e.server.Exit(context.Background()))
		e.must(<-ended)
	})
	return e
}

func (e *editor) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

func (e *editor) open(name, text string) {
	e.version++
	item := protocol.TextDocumentItem{URI: uri.File(filepath.Join(e.dir, name)), Text: text, Version: e.version}
	e.must(e.server.DidOpen(e.t.Context(), &protocol.DidOpenTextDocumentParams{TextDocument: item}))
}

// shown waits for the diagnostics of the text that was sent last.
func (e *editor) shown() (lines []string) {
	for params := range e.published {
		if version, _ := params.Version.Get(); version != e.version {
			continue
		}
		for _, d := range params.Diagnostics {
			lines = append(lines, fmt.Sprintf("%s at %d:%d", d.Code, d.Range.Start.Line, d.Range.Start.Character))
		}
		break
	}
	return lines
}

func TestUnsavedTextIsMarkedAtTheLineToEdit(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"chart/values.yaml", "# The size.\r\nreplicas: -1\r\n", "invalid-value at 1:0"},
		{"chart/values.yaml", "replicas: [", "load-error at 0:0"},
		{"prod/patch.yaml", patch("-1"), "invalid-value at 3:17"},
		{"infra/main.tf", release("-1"), "invalid-value at 5:4"},
		{"new.yaml", fmt.Sprintf(web, "-1"), "invalid-value at 4:2"},
		{config.FileName, "version: 1\nexclud: []\n", "load-error at 1:0"},
		{"../outside.yaml", fmt.Sprintf(web, "-1"), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			e := start(t)
			e.open(c.name, c.text)
			if diff := cmp.Diff(c.want, strings.Join(e.shown(), ", ")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestTypingEndsInTheFindingsOfTheLastText(t *testing.T) {
	e := start(t)
	text := fmt.Sprintf(web, "-1")
	for typed := range len(text) + 1 {
		e.open("base/web.yaml", text[:typed])
		// A request in between must neither hang nor fail, whatever the text.
		_, err := e.server.Hover(t.Context(), &protocol.HoverParams{})
		e.must(err)
	}
	e.open("new.yaml", text)
	if diff := cmp.Diff([]string{"invalid-value at 4:2"}, e.shown()); diff != "" {
		t.Error(diff)
	}
	if len(e.published) > len(text)/2 {
		t.Errorf("%d stale results were published", len(e.published))
	}
}
