// Package lsp is the language server: it shows the findings of the files that are open in an editor.
//
// server.go speaks the protocol, and keeps the open files. checks.go runs one check at a time, always of
// the newest text. diagnostics.go, hover.go and actions.go turn findings into what an editor shows.
package lsp

import (
	"context"
	"errors"
	"io"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/schedlint/schedlint/internal/disk"
	"github.com/schedlint/schedlint/internal/run"
)

// Options say how to check.
type Options struct {
	// Dir is the working folder, unless the editor names one.
	Dir     disk.Dir
	Version string
	// Lint is asked before each check, so that it sees the config as it is then. It is given the
	// text of the open files, by their absolute paths.
	Lint func(dir disk.Dir, open map[string][]byte) (run.LintOptions, error)
}

// Serve answers an editor until that says to exit, or goes away.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(pipes{Reader: in, Writer: out}), jsonrpc2.WithCodec(codec{}))
	s := &server{
		options: options,
		editor:  protocol.ClientDispatcher(conn),
		exit:    stop,
		edited:  make(chan struct{}, 1),
		files:   map[uri.URI]*openFile{},
	}
	conn.Go(ctx, inOrder(ctx, protocol.CancelHandler(protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler))))
	go func() {
		<-conn.Done()
		stop()
	}()
	s.checkAfterEachEdit(ctx)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.isShutDown {
		return errors.Join(errors.New("the editor has gone without a shutdown request"), conn.Err())
	}
	return nil
}

// inOrder handles each message before it reads the next, as edits need. The library's own chain does
// not. Only code actions, which take long, run beside the rest.
func inOrder(ctx context.Context, handle jsonrpc2.Handler) jsonrpc2.Handler {
	// The library recycles a request's context, so no other may be derived from that.
	return func(recycled context.Context, request *jsonrpc2.Request) (any, error) {
		if request.Method() == protocol.MethodTextDocumentCodeAction {
			jsonrpc2.Async(recycled)
		}
		result, err := handle(ctx, request)
		if !request.IsCall() {
			return nil, nil // An error would end the connection, and a notification has no answer to carry it.
		}
		return result, err
	}
}

type pipes struct {
	io.Reader
	io.Writer
}

func (pipes) Close() error { return nil }

// codec knows the protocol's unions.
type codec struct{}

func (codec) Marshal(value any) ([]byte, error)      { return protocol.Marshal(value) }
func (codec) Unmarshal(data []byte, value any) error { return protocol.Unmarshal(data, value) }

type server struct {
	protocol.UnimplementedServer
	editor protocol.Client
	exit   func()
	// edited has a value while there is an edit that no check has begun on.
	edited chan struct{}
	// checking is held during a check. Two at once would only slow each other.
	checking sync.Mutex

	// mutex guards the rest.
	mutex   sync.Mutex
	options Options
	files   map[uri.URI]*openFile
	// current ends with the next edit, and so does all work on the text as it is now.
	current     context.Context
	outdate     context.CancelFunc
	lastFailure string
	isShutDown  bool
}

// openFile is replaced by each edit.
type openFile struct {
	// path is absolute, and free of links.
	path    string
	text    string
	version int32
	// marks are those of the last check of this text.
	marks []mark
}

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	root := params.RootURI //nolint:staticcheck // Older editors send nothing else.
	if folders, _ := params.WorkspaceFolders.Get(); len(folders) > 0 {
		root = &folders[0].URI
	}
	if root != nil && root.IsFile() {
		s.options.Dir = disk.Dir(root.FsPath())
	}
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "schedlint", Version: protocol.NewOptional(s.options.Version)},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true),
				Change:    new(protocol.TextDocumentSyncKindFull),
				Save:      protocol.Boolean(true),
			},
			HoverProvider:      protocol.Boolean(true),
			CodeActionProvider: protocol.Boolean(true),
		},
	}, nil
}

func (s *server) Shutdown(context.Context) error {
	s.edit(func() {
		s.isShutDown = true
		clear(s.files)
	})
	return nil
}

func (s *server) Exit(context.Context) error {
	s.exit()
	return nil
}

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	s.setText(params.TextDocument.URI, params.TextDocument.Text, params.TextDocument.Version)
	return nil
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	for _, change := range params.ContentChanges {
		if whole, isWhole := change.(*protocol.TextDocumentContentChangeWholeDocument); isWhole {
			s.setText(params.TextDocument.URI, whole.Text, params.TextDocument.Version)
		}
	}
	return nil
}

func (s *server) DidSave(context.Context, *protocol.DidSaveTextDocumentParams) error {
	s.edit(func() {})
	return nil
}

func (s *server) DidChangeWatchedFiles(context.Context, *protocol.DidChangeWatchedFilesParams) error {
	s.edit(func() {})
	return nil
}

func (s *server) DidClose(ctx context.Context, params *protocol.DidCloseTextDocumentParams) error {
	s.edit(func() { delete(s.files, params.TextDocument.URI) })
	none := &protocol.PublishDiagnosticsParams{URI: params.TextDocument.URI, Diagnostics: []protocol.Diagnostic{}}
	return s.editor.PublishDiagnostics(ctx, none)
}

// setText passes over what is no file, such as the old side of a diff.
func (s *server) setText(name uri.URI, text string, version int32) {
	if name.IsFile() {
		s.edit(func() {
			s.files[name] = &openFile{path: s.options.Dir.Target(name.FsPath()), text: text, version: version}
		})
	}
}

// edit changes what a check sees. It ends the work on the old state, and asks for a new check.
func (s *server) edit(change func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change()
	if s.outdate != nil {
		s.outdate()
	}
	s.current, s.outdate = context.WithCancel(context.Background())
	select {
	case s.edited <- struct{}{}:
	default:
	}
}
