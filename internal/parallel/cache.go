package parallel

import "sync"

// Cache is a map of bounded size for several goroutines. It forgets everything once it is full, which
// is rare enough to need no finer policy.
type Cache[K comparable, V any] struct {
	// MaxBytes bounds the sum of the sizes that Put is given.
	MaxBytes int

	mutex  sync.Mutex
	values map[K]V
	bytes  int
}

// Get reports whether the key has a value.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	value, found := c.values[key]
	return value, found
}

// Put keeps a value that takes about so many bytes.
func (c *Cache[K, V]) Put(key K, value V, bytes int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.values == nil || c.bytes+bytes > c.MaxBytes {
		c.values = map[K]V{}
		c.bytes = 0
	}
	c.values[key] = value
	c.bytes += bytes
}
