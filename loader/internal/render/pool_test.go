package render

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/schedlint/schedlint/internal/kube"
	"github.com/schedlint/schedlint/loader/internal/helm"
)

func TestMain(m *testing.M) {
	if !Serve() {
		m.Run()
	}
}

func chartJob(t *testing.T, template string) Job {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "templates"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"Chart.yaml":       "{apiVersion: v2, name: c, version: 0.1.0}",
		"values.yaml":      `self: "{{ tpl .Values.self . }}"`,
		"templates/t.yaml": template,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Job{Chart: &helm.Request{Chart: dir, KubeVersion: kube.Default}}
}

const endlessLoop = "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}"

func TestCancelingKillsTheChild(t *testing.T) {
	pool := NewPool(Limits{TemplateTime: time.Minute, BuildTime: time.Minute, Memory: 1 << 30})
	defer pool.Close()
	pool.Run(chartJob(t, "a: 1"))
	renderer := pool.idle[0]

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	failure := pool.Until(ctx).Run(chartJob(t, endlessLoop)).Problem
	if failure == nil || !strings.Contains(failure.Message, "rendering was stopped") {
		t.Errorf("got %+v", failure)
	}
	if renderer.command.ProcessState == nil || len(pool.idle) > 0 {
		t.Error("the child still runs")
	}
}

func TestRunawayRenderIsStopped(t *testing.T) {
	const patient = time.Minute
	cases := map[string]struct {
		template string
		limits   Limits
		want     string
	}{
		"time": {
			template: endlessLoop,
			limits:   Limits{TemplateTime: time.Second, BuildTime: patient, Memory: 1 << 30},
			want:     "longer than the limit of 1s",
		},
		"memory": {
			template: `{{ range until 99999 }}{{ repeat 99999 "x" }}{{ end }}`,
			limits:   Limits{TemplateTime: patient, BuildTime: patient, Memory: 128 << 20},
			want:     "memory than the limit of 128 MiB",
		},
		"recursion": {
			template: "{{ tpl .Values.self . }}",
			limits:   Limits{TemplateTime: patient, BuildTime: patient, Memory: 1 << 30},
			want:     "endless recursion",
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			pool := NewPool(c.limits)
			defer pool.Close()
			failure := pool.Run(chartJob(t, c.template)).Problem
			if failure == nil || !strings.Contains(failure.Message, c.want) ||
				filepath.Base(failure.Path) != helm.ChartFile {
				t.Errorf("got %+v, want %q at the chart", failure, c.want)
			}
			if next := pool.Run(chartJob(t, "a: 1")); len(next.Chart.Templates) != 1 {
				t.Errorf("the next job gave %+v", next.Problem)
			}
		})
	}
}

func TestChildrenStartLateAndAreReused(t *testing.T) {
	pool := NewPool(DefaultLimits())
	if len(pool.idle) != 0 {
		t.Fatal("a child was started with nothing to render")
	}
	job := chartJob(t, "a: 1")
	pool.Run(job)
	first := pool.idle[0]
	pool.Run(job)
	if len(pool.idle) != 1 || pool.idle[0] != first {
		t.Error("the child was not reused")
	}
	pool.Close()
	if first.command.ProcessState == nil || pool.Run(job).Problem == nil {
		t.Error("the pool still works after Close")
	}
}

func TestCrashIsNamed(t *testing.T) {
	for text, want := range map[string]overrun{
		"runtime: goroutine stack exceeds 67108864-byte limit": tooDeep,
		"fatal error: runtime: out of memory":                  tooLarge,
		"# Warning: old field":                                 withinLimits,
	} {
		var log crashLog
		if _, err := log.Write([]byte(text)); err != nil || log.cause != want {
			t.Errorf("%q gave %d, want %d", text, log.cause, want)
		}
	}
}
