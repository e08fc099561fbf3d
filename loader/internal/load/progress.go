package load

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

// render does the tasks, and reports each as it ends.
func (p *progress) render(tasks []func() *part) []*part {
	p.mutex.Lock()
	p.total += len(tasks)
	p.mutex.Unlock()
	counted := make([]func() *part, len(tasks))
	for i, task := range tasks {
		counted[i] = func() *part {
			defer p.step()
			return task()
		}
	}
	// One more than the renderers keeps them busy while a result is decoded.
	return parallel.Collect(render.Workers()+1, counted)
}

func (p *progress) step() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.done++
	if p.report != nil {
		p.report(p.done, p.total)
	}
}
