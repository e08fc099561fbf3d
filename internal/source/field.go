package source

import (
	"slices"
	"strconv"
	"strings"
)

// Field is the path from the top of an object to one of its values. Each step
// is a mapping key or, in decimal, a sequence index.
type Field []string

// Dotted splits a path whose keys hold no dots, such as "spec.replicas".
func Dotted(path string) Field {
	if path == "" {
		return nil
	}
	return strings.Split(path, ".")
}

// ParseField reads what Field.String wrote.
func ParseField(text string) Field {
	var field Field
	for text != "" {
		var step string
		if inside, bracketed := strings.CutPrefix(text, "["); bracketed {
			step, text, _ = strings.Cut(inside, "]")
		} else {
			end := strings.IndexAny(text+".", ".[")
			step = text[:end]
			text = text[end:]
		}
		field = append(field, step)
		text = strings.TrimPrefix(text, ".")
	}
	return field
}

// Key returns the field that lies below f under the given keys.
func (f Field) Key(keys ...string) Field {
	below := make(Field, len(f)+len(keys))
	copy(below, f)
	copy(below[len(f):], keys)
	return below
}

// Index returns the field of item i of the sequence f.
func (f Field) Index(i int) Field { return f.Key(strconv.Itoa(i)) }

// IsIndex reports whether a step of a field is a number, and so may index a sequence.
func IsIndex(step string) bool {
	_, err := strconv.Atoi(step)
	return err == nil
}

// Equal reports whether two fields have the same steps.
func (f Field) Equal(other Field) bool { return slices.Equal(f, other) }

// Parent returns the field that holds f. The top of the object is its own parent.
func (f Field) Parent() Field { return f[:max(len(f)-1, 0)] }

// Last returns the last step of f, which must not be empty.
func (f Field) Last() string { return f[len(f)-1] }

// Within reports whether f is parent or lies below it.
func (f Field) Within(parent Field) bool {
	return len(f) >= len(parent) && slices.Equal(f[:len(parent)], parent)
}

// String writes the path as the API server does: spec.containers[0].name.
func (f Field) String() string {
	var text strings.Builder
	for i, step := range f {
		if IsIndex(step) || strings.ContainsAny(step, "./") {
			text.WriteString("[" + step + "]")
			continue
		}
		if i > 0 {
			text.WriteByte('.')
		}
		text.WriteString(step)
	}
	return text.String()
}
