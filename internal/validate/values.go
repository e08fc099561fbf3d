package validate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/text"
)

// This file checks numbers and enumerations. The generic checks are functions, since a method cannot be generic.

type integer interface{ ~int32 | ~int64 }

// atLeast checks a number, which may be absent.
func atLeast[T integer](c *checker, field source.Field, value *T, least T) {
	if value != nil && *value < least {
		c.outOfRange(field, int64(*value), fmt.Sprintf("at least %d", least))
	}
}

// between checks a number, which may be absent.
func between[T integer](c *checker, field source.Field, value *T, least, most T) {
	if value != nil && (*value < least || *value > most) {
		c.outOfRange(field, int64(*value), fmt.Sprintf("from %d to %d", least, most))
	}
}

func (c *checker) outOfRange(field source.Field, value int64, allowed string) {
	if value == 0 && c.isAbsent(field) {
		c.missing(field, "set it to a number that is "+allowed)
	} else {
		c.refuse(field, fmt.Sprintf("is %d, but must be %s", value, allowed), "write a number that is "+allowed)
	}
}

// oneOf checks an enumeration that must be given, and reports whether it is valid.
func oneOf[T ~string](c *checker, field source.Field, value T, allowed ...T) bool {
	if slices.Contains(allowed, value) {
		return true
	}
	names := make([]string, len(allowed))
	for i, name := range allowed {
		names[i] = string(name)
	}
	choice := alternatives(names)
	if value == "" {
		c.missing(field, "set it to "+choice)
		return false
	}
	remedy := "write " + choice
	if meant, ok := text.Closest(string(value), names); ok {
		remedy = "write " + meant
	}
	c.refuse(field, fmt.Sprintf("is %s, but must be %s", source.Quote(string(value)), choice), remedy)
	return false
}

// emptyOr is oneOf for an enumeration that has a default.
func emptyOr[T ~string](c *checker, field source.Field, value T, allowed ...T) bool {
	return value == "" || oneOf(c, field, value, allowed...)
}

// nilOr checks an enumeration that may be absent, but not empty.
func nilOr[T ~string](c *checker, field source.Field, value *T, allowed ...T) {
	if value != nil && c.notEmpty(field, string(*value)) {
		oneOf(c, field, *value, allowed...)
	}
}

// notEmpty checks a string that may be left out, but not be written as "".
func (c *checker) notEmpty(field source.Field, value string) bool {
	if value == "" {
		c.refuse(field, `is "", which is not the same as leaving it out`, "remove it, or give it a value")
	}
	return value != ""
}

// alternatives gives "a, b or c".
func alternatives(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

// unknownAmount stands for a number or percentage that is absent or invalid.
const unknownAmount = -1

// intOrPercent checks a number or percentage of pods. It returns the number, which is 25 for 25%.
func (c *checker) intOrPercent(field source.Field, value *intstr.IntOrString) int {
	if value == nil {
		return unknownAmount
	}
	if value.Type == intstr.Int {
		atLeast(c, field, &value.IntVal, 0)
		return max(int(value.IntVal), unknownAmount)
	}
	digits, isPercent := strings.CutSuffix(value.StrVal, "%")
	isWhole := digits != "" && strings.Trim(digits, "0123456789") == ""
	if isWhole && isPercent {
		number, _ := strconv.Atoi(digits)
		return number
	}
	remedy := "write a whole number without quotes, or a whole percentage such as 25%"
	if isWhole {
		remedy = "remove the quotes, or add %"
	}
	problem := fmt.Sprintf("is the string %s, but a string here must be a whole percentage", source.Quote(value.StrVal))
	c.refuse(field, problem, remedy)
	return unknownAmount
}

// intOrPercentTo100 is intOrPercent for a percentage that cannot exceed 100%.
func (c *checker) intOrPercentTo100(field source.Field, value *intstr.IntOrString) int {
	number := c.intOrPercent(field, value)
	if number > 100 && value.Type == intstr.String {
		c.refuse(field, "is "+source.Clip(value.StrVal)+", but must be at most 100%", "write 100% or less")
	}
	return number
}

// valueOr gives the value of an optional field, or its default.
func valueOr[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}
