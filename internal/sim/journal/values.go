package journal

// Set assigns a variable.
func Set[T any](j *Journal, variable *T, value T) {
	if j.recording {
		switch typed := any(variable).(type) {
		case *int:
			j.log.ints = append(j.log.ints, oldValue[int]{variable: typed, value: *typed})
		case *bool:
			j.log.bools = append(j.log.bools, oldValue[bool]{variable: typed, value: *typed})
		default:
			old := *variable
			j.Record(func() { *variable = old })
		}
	}
	*variable = value
}

// Add adds to a counter.
func Add(j *Journal, counter *int, delta int) {
	if j.recording {
		j.log.ints = append(j.log.ints, oldValue[int]{variable: counter, value: *counter})
	}
	*counter += delta
}

// Put stores a value in a map. The zero value deletes the key.
func Put[K, V comparable](j *Journal, entries map[K]V, key K, value V) {
	if j.recording {
		old := entries[key]
		j.Record(func() { Put(j, entries, key, old) })
	}
	var zero V
	if value == zero {
		delete(entries, key)
	} else {
		entries[key] = value
	}
}
