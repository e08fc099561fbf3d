package report_test

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// firefox drives a headless Firefox over Marionette, which listens on loopback only.
type firefox struct {
	connection net.Conn
	replies    *bufio.Reader
}

// firefoxPreferences let it choose a free port, and keep it from looking up any host.
const firefoxPreferences = `
user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
`

func startFirefox(t *testing.T) driver {
	path := findProgram(t, "firefox-esr", "firefox")
	// Its children may outlive it and write to the profile, which is why that is no t.TempDir.
	profile := must(os.MkdirTemp("", "firefox"))
	writeFile(t, filepath.Join(profile, "user.js"), firefoxPreferences)
	ctx, cancel := context.WithTimeout(context.Background(), browserTimeout)
	command := exec.CommandContext(ctx, path, "--headless", "--marionette", "--no-remote", "--profile", profile)
	command.Env = append(os.Environ(), "HOME="+profile, "MOZ_REMOTE_ALLOW_SYSTEM_ACCESS=1")
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		cancel()
		_ = command.Wait()
		os.RemoveAll(profile)
	})
	var port []byte
	for len(port) == 0 && ctx.Err() == nil {
		time.Sleep(100 * time.Millisecond)
		port, _ = os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
	}
	connection, err := net.Dial("tcp", "127.0.0.1:"+string(port))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { connection.Close() })
	f := &firefox{connection: connection, replies: bufio.NewReader(connection)}
	f.receive(t)
	f.call(t, "WebDriver:NewSession", params{})
	return f
}

// receive reads one message, which is its length, a colon and JSON.
func (f *firefox) receive(t *testing.T) []byte {
	t.Helper()
	var length int
	_, err := fmt.Fscanf(f.replies, "%d:", &length)
	message := make([]byte, length)
	if err == nil {
		_, err = io.ReadFull(f.replies, message)
	}
	if err != nil {
		t.Fatal("reading from Firefox:", err)
	}
	return message
}

// call returns the reply's value, if that is a string.
func (f *firefox) call(t *testing.T, command string, arguments params) string {
	t.Helper()
	request := must(json.Marshal([]any{0, 1, command, arguments}))
	must(fmt.Fprintf(f.connection, "%d:%s", len(request), request))
	var failure json.RawMessage
	var result struct{ Value string }
	if err := json.Unmarshal(f.receive(t), &[]any{new(int), new(int), &failure, &result}); err != nil {
		t.Fatal(err)
	}
	if len(failure) > 0 && string(failure) != "null" {
		t.Fatalf("%s %v: %s", command, arguments, failure)
	}
	return result.Value
}

func (f *firefox) navigate(t *testing.T, address string) {
	f.call(t, "WebDriver:Navigate", params{"url": "about:blank"})
	f.call(t, "WebDriver:Navigate", params{"url": address})
}

func (f *firefox) reload(t *testing.T) { f.call(t, "WebDriver:Refresh", params{}) }

func (f *firefox) resize(t *testing.T, width, height int) {
	f.call(t, "WebDriver:SetWindowRect", params{"width": width, "height": height})
}

func (f *firefox) prefer(t *testing.T, colorScheme string) {
	value := map[string]int{"dark": 0, "light": 1}[colorScheme]
	f.evalAsBrowser(
		t,
		fmt.Sprintf("Services.prefs.setIntPref('layout.css.prefers-color-scheme.content-override', %d)", value),
	)
}

func (f *firefox) eval(t *testing.T, expression string) string {
	t.Helper()
	script := "return Promise.resolve(" + expression + ").then(String)"
	return f.call(t, "WebDriver:ExecuteScript", params{"script": script, "args": []string{}})
}

func (f *firefox) evalAsBrowser(t *testing.T, expression string) string {
	f.call(t, "Marionette:SetContext", params{"value": "chrome"})
	defer f.call(t, "Marionette:SetContext", params{"value": "content"})
	return f.eval(t, expression)
}

func (f *firefox) press(t *testing.T, keys ...string) {
	var strokes []params
	for _, key := range keys {
		value := cmp.Or(namedKeys[key].webDriver, key)
		strokes = append(strokes, params{"type": "keyDown", "value": value}, params{"type": "keyUp", "value": value})
	}
	keyboard := params{"type": "key", "id": "keyboard", "actions": strokes}
	f.call(t, "WebDriver:PerformActions", params{"actions": []params{keyboard}})
}

func (f *firefox) complaints(t *testing.T) []string {
	errors := f.evalAsBrowser(t, `Services.console.getMessageArray().map(String)
		.filter(message => message.includes('Error') && message.includes('report.html')).join('\n')`)
	f.evalAsBrowser(t, "Services.console.reset()")
	return slices.Collect(strings.Lines(errors))
}
