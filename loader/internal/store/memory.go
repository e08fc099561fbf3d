package store

import "sync"

// maxMemoryBytes is the size at which a store in memory starts afresh.
const maxMemoryBytes = 256 << 20

type memory struct {
	mutex   sync.Mutex
	entries map[string][]byte
	size    int
}

func (m *memory) read(name string) []byte {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.entries[name]
}

func (m *memory) write(name string, entry []byte) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.entries == nil || m.size+len(entry) > maxMemoryBytes {
		m.entries = map[string][]byte{}
		m.size = 0
	}
	m.entries[name] = entry
	m.size += len(entry)
}

func (*memory) close() {}
