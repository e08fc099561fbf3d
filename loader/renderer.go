package loader

import (
	"github.com/schedlint/schedlint/loader/internal/render"
	"github.com/schedlint/schedlint/loader/internal/sources"
)

// Renderer is a pool of children of this program, with time and memory limits.
// It is made by NewRenderer, and is safe for concurrent use.
type Renderer struct {
	pool   *render.Pool
	memory *sources.Memory
}

// NewRenderer returns a pool that starts children when they are first needed.
// A program that uses it must call ServeRenderer first thing in main.
func NewRenderer() *Renderer { return &Renderer{pool: render.NewPool(render.DefaultLimits())} }

// Remember lets a load with Replace or Absent take over what an earlier load without
// them has rendered from the same files. Those must not change on disk meanwhile.
func (r *Renderer) Remember() { r.memory = &sources.Memory{} }

// Close stops the children. Call it once the units have been checked: finding
// the line behind a chart's field renders the chart again.
func (r *Renderer) Close() { r.pool.Close() }

// ServeRenderer reports whether this process is a Renderer's child. If so, it
// has served the parent until told to stop, and the caller should exit.
func ServeRenderer() bool { return render.Serve() }
