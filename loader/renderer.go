package loader

import (
	"context"
	"path/filepath"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/store"
)

// renderedFolder lies in the cache, beside the remote sources.
const renderedFolder = "rendered"

// Renderer is a pool of children of this program, with time and memory limits. It renders nothing
// twice from the same files. It is made by NewRenderer, and is safe for concurrent use.
type Renderer struct {
	pool     *render.Pool
	rendered *store.Store
	decoded  *manifest.Memo
}

// NewRenderer returns a pool that starts children when they are first needed.
// A program that uses it must call ServeRenderer first thing in main.
func NewRenderer() *Renderer {
	return &Renderer{
		pool:     render.NewPool(render.DefaultLimits()),
		rendered: store.InMemory(),
		decoded:  manifest.NewMemo(),
	}
}

// NewCachingRenderer is NewRenderer for one that keeps its work in the CacheDir of some options, for
// later runs. It does not if that lies among what they check, where a commit could plant entries.
func NewCachingRenderer(options Options) *Renderer {
	r := NewRenderer()
	files, err := options.files()
	cache := options.cacheDir()
	if err == nil && cache != "" && !files.Confinement.Dir.ConfineToProjects(options.Paths...).Encloses(cache) {
		r.rendered = store.Open(filepath.Join(files.Abs(cache), renderedFolder))
	}
	return r
}

func (r *Renderer) until(ctx context.Context) render.Runner {
	return render.Cached(r.pool.Until(ctx), r.rendered)
}

// Close stops the children. Call it once the units have been checked: finding
// the line behind a chart's field renders the chart again.
func (r *Renderer) Close() {
	r.pool.Close()
	r.rendered.Close()
}

// ServeRenderer reports whether this process is a Renderer's child. If so, it
// has served the parent until told to stop, and the caller should exit.
func ServeRenderer() bool { return render.Serve() }
