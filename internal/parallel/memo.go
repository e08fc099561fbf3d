package parallel

import "sync"

// Memo works out the value for each key once, however many goroutines ask for it.
// Its zero value is ready for use.
type Memo[K comparable, V any] struct{ values sync.Map }

// Get returns the value for a key, and calls compute if nobody has asked for it before.
func (m *Memo[K, V]) Get(key K, compute func() V) V {
	value, known := m.values.Load(key)
	if !known {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return value.(func() V)()
}
