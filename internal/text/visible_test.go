package text

import "testing"

func TestLine(t *testing.T) {
	for text, want := range map[string]string{
		"a: b # 名前 é":        "a: b # 名前 é",
		"a\r\nb\tc":          `a\r\nb\tc`,
		"\x1b[0m\x7f\u009b":  `\x1b[0m\x7f\u009b`,
		"\u202e\u2028\ufeff": `\u202e\u2028\ufeff`,
		"\xff\ufffd":         `\xff` + "\ufffd",
		"\u00a0 ::error::x":  "\u00a0 " + `\::error::x`,
		"fe80::1":            "fe80::1",
		"x ###[error]":       `x ###\[error]`,
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
		if again := Line(want); again != want {
			t.Errorf("a second pass turns %q into %q", want, again)
		}
	}
}

func TestTruncateCountsCharacters(t *testing.T) {
	for text, want := range map[string]string{"名前値": "名前値", "名前値段": "名前…"} {
		if got := Truncate(text, 3); got != want {
			t.Errorf("Truncate(%q) = %q, want %q", text, got, want)
		}
	}
}
