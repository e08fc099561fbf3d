package manifest

import (
	"slices"

	"github.com/schedlint/schedlint/internal/parallel"
)

// maxMemoBytes bounds the texts whose objects a Memo holds.
const maxMemoBytes = 128 << 20

// Memo spares Read from decoding a text again. Most of what a chart renders is the same in every
// environment, and nearly all of a base is the same as its change.
type Memo struct {
	results parallel.Cache[reading, Result]
}

// NewMemo returns one that is safe for concurrent use.
func NewMemo() *Memo { return &Memo{results: parallel.Cache[reading, Result]{MaxBytes: maxMemoBytes}} }

// reading is all that Read is given, in a form that can be compared.
type reading struct {
	path, text, namespace              string
	rendered, charted, namelessRelease bool
	// firstWorkload stands for the list, which belongs to a config and is never changed.
	firstWorkload *WorkloadMapping
}

func (m *Memo) read(path, text string, options Options) Result {
	key := reading{
		path:            path,
		text:            text,
		namespace:       options.Namespace,
		rendered:        options.Rendered,
		charted:         options.Charted,
		namelessRelease: options.NamelessRelease,
	}
	if len(options.Workloads) > 0 {
		key.firstWorkload = &options.Workloads[0]
	}
	result, isKnown := m.results.Get(key)
	if !isKnown {
		options.Memo = nil
		result = ReadText(path, text, options)
		m.results.Put(key, result, len(text))
	}
	return result.clone()
}

// clone copies what the caller of Read may change. The decoded values stay shared.
func (r Result) clone() Result {
	r.Objects = slices.Clone(r.Objects)
	for i, object := range r.Objects {
		r.Objects[i] = new(*object)
		r.Objects[i].Ignores = slices.Clone(object.Ignores)
	}
	r.Problems = slices.Clone(r.Problems)
	for i, problem := range r.Problems {
		r.Problems[i].Related = slices.Clone(problem.Related)
	}
	r.Skipped = slices.Clone(r.Skipped)
	return r
}
