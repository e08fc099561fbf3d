package sources

import (
	"sync"

	"github.com/schedlint/schedlint/internal/parallel"
	"github.com/schedlint/schedlint/loader/internal/render"
)

// progress counts renders. The total grows as GitOps objects are found.
type progress struct {
	mutex       sync.Mutex
	report      func(done, total int)
	done, total int
}

// RenderEach calls work for each index below count, side by side, and reports the progress.
func (l *Loader) RenderEach(count int, work func(i int)) {
	l.progress.expect(count)
	// One more than the renderers keeps them busy while a result is decoded.
	parallel.AtMost(render.Workers()+1, count, nil, func(i int) {
		if l.ctx.Err() == nil {
			work(i)
			l.progress.step()
		}
	})
}

func (p *progress) expect(count int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.total += count
}

func (p *progress) step() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.done++
	if p.report != nil {
		p.report(p.done, p.total)
	}
}
