package store

import "github.com/schedlint/schedlint/internal/parallel"

type memory struct {
	entries parallel.Cache[string, []byte]
}

func newMemory() *memory { return &memory{entries: parallel.Cache[string, []byte]{MaxBytes: maxBytes}} }

func (m *memory) read(name string) []byte {
	entry, _ := m.entries.Get(name)
	return entry
}

func (m *memory) write(name string, entry []byte) { m.entries.Put(name, entry, len(entry)) }

func (*memory) close() {}
