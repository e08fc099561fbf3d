package text

import (
	"strings"
	"testing"
)

func TestLongListsAreCutOnlyWhereThatIsShorter(t *testing.T) {
	for names, want := range map[string][2]string{
		"":          {"", ""},
		"a":         {"a", "a"},
		"a b":       {"a, b", "a and b"},
		"a b c d":   {"a, b, c, d", "a, b, c and d"},
		"a b c d e": {"a, b, c and 2 more", "a, b, c and 2 more"},
	} {
		if got := [2]string{Some(strings.Fields(names), 3), List(strings.Fields(names))}; got != want {
			t.Errorf("%q: got %q, want %q", names, got, want)
		}
	}
}

func TestCount(t *testing.T) {
	for n, want := range []string{"0 nodes", "1 node", "2 nodes"} {
		if got := Count(n, "node"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
