package text

import (
	"strings"
	"testing"
)

func TestClosest(t *testing.T) {
	known := []string{"limits", "claims", "nodeSelector", "name", "game", "topologySpreadConstraints"}
	for word, want := range map[string]string{
		"limit":                    "limits",
		"node_selector":            "nodeSelector",
		"NODESELECTOR":             "nodeSelector",
		"anme":                     "name",
		"topologySpreadContraint":  "topologySpreadConstraints",
		"lame":                     "game",
		"clients":                  "",
		"":                         "",
		strings.Repeat("name", 99): "",
	} {
		if got, ok := Closest(word, known); got != want || ok != (want != "") {
			t.Errorf("Closest(%q) = %q, %t; want %q", word, got, ok, want)
		}
	}
}
