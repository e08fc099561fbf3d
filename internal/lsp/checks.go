package lsp

import (
	"context"
	"errors"
	"maps"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/schedlint/schedlint/internal/finding"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/run"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// pause lets a burst of edits, such as several files that open at once, end before a check begins.
const pause = 20 * time.Millisecond

// snapshot is the state of the editor at one moment.
type snapshot struct {
	Options
	files map[uri.URI]*openFile
	// ctx ends when it is outdated.
	ctx context.Context
}

func (s *server) snapshot() snapshot {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return snapshot{Options: s.options, files: maps.Clone(s.files), ctx: s.current}
}

func (s *server) checkAfterEachEdit(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.edited:
		}
		time.Sleep(pause)
		if now := s.snapshot(); len(now.files) > 0 && len(s.edited) == 0 {
			findings, err := s.check(ctx, now, run.FixOptions{})
			s.publish(ctx, now, findings, err)
		}
	}
}

// check gives the findings of the units that the open files are part of.
func (s *server) check(ctx context.Context, now snapshot, fixes run.FixOptions) ([]finding.Finding, error) {
	s.checking.Lock()
	defer s.checking.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(now.ctx, cancel)()

	open := map[string][]byte{}
	for _, file := range now.files {
		open[file.path] = []byte(file.text)
	}
	options, err := now.Lint(now.Dir, open)
	if err != nil {
		return findingsOf(err)
	}
	options.Context = ctx
	options.Load.Replace = open
	options.OnlyReplaced = true
	options.Fixes = fixes
	result, err := run.Lint(options)
	return result.Report.Findings, err
}

// findingsOf turns the mistakes in a config into findings. It returns any other error as it is.
func findingsOf(err error) (findings []finding.Finding, _ error) {
	for _, cause := range text.Causes(err) {
		if mistake, hasLine := errors.AsType[*source.Error](cause); hasLine {
			findings = append(findings, manifest.LoadError(mistake))
		}
	}
	return findings, err
}

// publish does nothing for a state that is outdated.
func (s *server) publish(ctx context.Context, now snapshot, findings []finding.Finding, failure error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if now.ctx.Err() != nil || ctx.Err() != nil {
		return
	}
	// An error here means that the editor is gone, which ends the server.
	isSilent := true
	for name, file := range now.files {
		file.marks = now.marksIn(file, findings)
		isSilent = isSilent && len(file.marks) == 0
		_ = s.editor.PublishDiagnostics(ctx, &protocol.PublishDiagnosticsParams{
			URI:         name,
			Version:     protocol.NewOptional(file.version),
			Diagnostics: diagnosticsOf(file.marks),
		})
	}
	message := ""
	if failure != nil && isSilent {
		message = "schedlint cannot check: " + text.Line(failure.Error())
	}
	if message != "" && message != s.lastFailure {
		_ = s.editor.ShowMessage(ctx, &protocol.ShowMessageParams{Type: protocol.MessageTypeError, Message: message})
	}
	s.lastFailure = message
}
