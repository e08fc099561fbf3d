package report_test

import (
	"net/url"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// driver is what the tests need of a real browser.
type driver interface {
	navigate(t *testing.T, address string)
	reload(t *testing.T)
	resize(t *testing.T, width, height int)
	// prefer sets the system's colour scheme, which is "light" or "dark".
	prefer(t *testing.T, colorScheme string)
	// eval returns the value of a JavaScript expression as a string.
	eval(t *testing.T, expression string) string
	// press sends keys as a keyboard does: one of namedKeys, or a character.
	press(t *testing.T, keys ...string)
	// complaints gives the exceptions, and the breaches of a policy, since it was last called.
	complaints(t *testing.T) []string
}

const browserTimeout = 8 * time.Minute

// namedKeys has the codes that Chromium and WebDriver want.
var namedKeys = map[string]struct {
	windowsCode int
	webDriver   string
}{
	"Tab":        {9, "\ue004"},
	"Enter":      {13, "\ue006"},
	"Escape":     {27, "\ue00c"},
	" ":          {32, " "},
	"End":        {35, "\ue010"},
	"ArrowLeft":  {37, "\ue012"},
	"ArrowUp":    {38, "\ue013"},
	"ArrowRight": {39, "\ue014"},
	"ArrowDown":  {40, "\ue015"},
}

type params map[string]any

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func findProgram(t *testing.T, names ...string) string {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skipf("the HTML page is not tested in this browser: there is no %s on PATH", names[0])
	return ""
}

type browser struct{ driver }

// open loads a page from a file.
func (b *browser) open(t *testing.T, html, fragment string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	writeFile(t, path, html)
	b.resize(t, 1400, 900)
	b.navigate(t, (&url.URL{Scheme: "file", Path: path}).String()+fragment)
	b.awaitScript(t)
}

func (b *browser) reopen(t *testing.T) {
	b.reload(t)
	b.awaitScript(t)
}

// awaitScript is needed for a large page, whose script goes on after the load, once its data is unpacked.
func (b *browser) awaitScript(t *testing.T) {
	b.eval(t, `new Promise(function wait(done) {
		document.getElementById('theme').hidden ? setTimeout(wait, 10, done) : done()
	})`)
}

func (b *browser) want(t *testing.T, expression, want string) {
	t.Helper()
	if got := b.eval(t, expression); got != want {
		t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func all(selector string) string { return "[...document.querySelectorAll(`" + selector + "`)]" }

// text joins the text of the elements that match with " | ".
func (b *browser) text(t *testing.T, selector string) string {
	t.Helper()
	return b.eval(t, all(selector)+".map(e => e.textContent).join(' | ')")
}

func (b *browser) focus(t *testing.T, selector string) {
	t.Helper()
	b.eval(t, all(selector)+"[0].focus()")
}

func (b *browser) click(t *testing.T, selector string) {
	t.Helper()
	b.eval(t, all(selector)+"[0].click()")
}
