package trace

import (
	"sync"
)

// cache computes each key's value once, however many goroutines ask for it. Its zero value is ready for use.
type cache[Key comparable, Value any] struct {
	mutex  sync.Mutex
	values map[Key]func() Value
}

func (c *cache[Key, Value]) get(key Key, compute func() Value) Value {
	c.mutex.Lock()
	if c.values == nil {
		c.values = map[Key]func() Value{}
	}
	value, known := c.values[key]
	if !known {
		value = sync.OnceValue(compute)
		c.values[key] = value
	}
	c.mutex.Unlock()
	// The lock is not held meanwhile, so that other keys need not wait.
	return value()
}
