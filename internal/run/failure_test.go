package run

import (
	"strings"
	"testing"
)

func TestPanicBecomesAnError(t *testing.T) {
	err := catchPanic(func() error { panic("out of range") })
	if err == nil || !strings.Contains(err.Error(), "a bug in schedlint stopped it (out of range)") {
		t.Errorf("got %v", err)
	}
}
