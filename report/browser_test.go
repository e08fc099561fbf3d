package report_test

import (
	"bufio"
	"context"
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"
)

// browser drives one tab of a headless Chromium over its debugging pipe.
type browser struct {
	commands *os.File
	replies  *bufio.Reader
	session  string
	lastID   int
	// events holds those that arrived since the page was opened.
	events []message
	loads  int
}

type message struct {
	ID      int             `json:"id,omitempty"`
	Session string          `json:"sessionId,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

type params map[string]any

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func findChromium(t *testing.T) string {
	if runtime.GOOS == "windows" {
		t.Skip("the debugging pipe needs inherited file descriptors")
	}
	for _, name := range []string{"chromium", "google-chrome", "chromium-browser"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("the HTML page is not tested in a browser: there is no chromium on PATH")
	return ""
}

func startBrowser(t *testing.T) *browser {
	path := findChromium(t)
	profile := must(os.MkdirTemp("", "chromium"))
	arguments := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--remote-debugging-pipe", "--user-data-dir=" + profile,
	}
	if os.Geteuid() == 0 {
		arguments = append(arguments, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	command := exec.CommandContext(ctx, path, arguments...)
	theirCommands, commands, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	command.ExtraFiles = []*os.File{theirCommands, theirReplies}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	theirCommands.Close()
	theirReplies.Close()
	t.Cleanup(func() {
		// Chromium quits when the pipe closes. Its children may still be
		// writing to the profile, which is why that is no t.TempDir.
		commands.Close()
		_ = command.Wait()
		cancel()
		replies.Close()
		os.RemoveAll(profile)
	})
	b := &browser{commands: commands, replies: bufio.NewReader(replies)}
	b.attach(t)
	return b
}

func (b *browser) attach(t *testing.T) {
	var tab struct{ TargetID, SessionID string }
	b.call(t, "Target.createTarget", params{"url": "about:blank"}, &tab)
	b.call(t, "Target.attachToTarget", params{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(t, domain+".enable", params{}, nil)
	}
	b.call(t, "Emulation.setFocusEmulationEnabled", params{"enabled": true}, nil)
}

func (b *browser) receive(t *testing.T) message {
	t.Helper()
	var m message
	text, err := b.replies.ReadBytes(0)
	if err == nil {
		err = json.Unmarshal(text[:len(text)-1], &m)
	}
	if err != nil {
		t.Fatal("reading from Chromium:", err)
	}
	if m.Method != "" {
		b.events = append(b.events, m)
	}
	return m
}

func (b *browser) call(t *testing.T, method string, arguments params, result any) {
	t.Helper()
	b.lastID++
	command := message{ID: b.lastID, Session: b.session, Method: method, Params: must(json.Marshal(arguments))}
	request := must(json.Marshal(command))
	if _, err := b.commands.Write(append(request, 0)); err != nil {
		t.Fatal(err)
	}
	reply := b.receive(t)
	for reply.ID != b.lastID {
		reply = b.receive(t)
	}
	if reply.Error != nil {
		t.Fatalf("%s: %s", method, reply.Error)
	}
	if result != nil {
		if err := json.Unmarshal(reply.Result, result); err != nil {
			t.Fatal(err)
		}
	}
}

// open loads a page from a file. The test then fails if the page throws,
// breaks its own policy or asks for anything else.
func (b *browser) open(t *testing.T, html, fragment string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	writeFile(t, path, html)
	b.resize(t, 1400, 900)
	b.events, b.loads = nil, 0
	b.load(t, "Page.navigate", params{"url": (&url.URL{Scheme: "file", Path: path}).String() + fragment})
	t.Cleanup(func() {
		requests := 0
		for _, event := range b.events {
			if event.Method == "Network.requestWillBeSent" {
				requests++
			}
			if event.Method == "Runtime.exceptionThrown" || event.Method == "Log.entryAdded" || requests > b.loads {
				t.Fatalf("%s: %s", event.Method, event.Params)
			}
		}
	})
}

func (b *browser) load(t *testing.T, method string, arguments params) {
	earlier := len(b.events)
	b.loads++
	b.call(t, method, arguments, nil)
	for !slices.ContainsFunc(b.events[earlier:], func(m message) bool { return m.Method == "Page.loadEventFired" }) {
		b.receive(t)
	}
	// The script of a large page goes on after the load, once its data is unpacked.
	b.eval(t, `new Promise(function wait(done) {
		document.getElementById('theme').hidden ? setTimeout(wait, 10, done) : done()
	})`)
}

func (b *browser) reload(t *testing.T) { b.load(t, "Page.reload", params{}) }

func (b *browser) resize(t *testing.T, width, height int) {
	metrics := params{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}
	b.call(t, "Emulation.setDeviceMetricsOverride", metrics, nil)
}

// eval returns the value of a JavaScript expression as a string.
func (b *browser) eval(t *testing.T, expression string) string {
	t.Helper()
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	asString := "Promise.resolve(" + expression + ").then(String)"
	b.call(t, "Runtime.evaluate", params{"expression": asString, "awaitPromise": true}, &reply)
	if reply.ExceptionDetails != nil {
		t.Fatalf("%s: %s", expression, reply.ExceptionDetails)
	}
	return reply.Result.Value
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

// press sends keys as a keyboard does: a name such as "Enter", or a character.
func (b *browser) press(t *testing.T, keys ...string) {
	t.Helper()
	codes := map[string]int{
		"Tab":        9,
		"Enter":      13,
		"Escape":     27,
		" ":          32,
		"End":        35,
		"ArrowLeft":  37,
		"ArrowUp":    38,
		"ArrowRight": 39,
		"ArrowDown":  40,
	}
	for _, key := range keys {
		event := params{"type": "keyDown", "key": key, "windowsVirtualKeyCode": codes[key]}
		if key == "Enter" {
			event["text"] = "\r"
		} else if len(key) == 1 {
			event["text"] = key
		}
		b.call(t, "Input.dispatchKeyEvent", event, nil)
		event["type"] = "keyUp"
		delete(event, "text")
		b.call(t, "Input.dispatchKeyEvent", event, nil)
	}
}
