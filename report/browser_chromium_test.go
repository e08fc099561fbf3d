package report_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"testing"
)

// chromium drives one tab of a headless Chromium over its debugging pipe.
type chromium struct {
	commands *os.File
	replies  *bufio.Reader
	session  string
	lastID   int
	// events holds those that arrived since the page was opened.
	events []message
}

type message struct {
	ID      int             `json:"id,omitempty"`
	Session string          `json:"sessionId,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

func startChromium(t *testing.T) driver {
	if runtime.GOOS == "windows" {
		t.Skip("the debugging pipe needs inherited file descriptors")
	}
	path := findProgram(t, "chromium", "google-chrome", "chromium-browser")
	profile := must(os.MkdirTemp("", "chromium"))
	arguments := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--remote-debugging-pipe", "--user-data-dir=" + profile,
	}
	if os.Geteuid() == 0 {
		arguments = append(arguments, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(context.Background(), browserTimeout)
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
	b := &chromium{commands: commands, replies: bufio.NewReader(replies)}
	b.attach(t)
	return b
}

func (b *chromium) attach(t *testing.T) {
	var tab struct{ TargetID, SessionID string }
	b.call(t, "Target.createTarget", params{"url": "about:blank"}, &tab)
	b.call(t, "Target.attachToTarget", params{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(t, domain+".enable", params{}, nil)
	}
	b.call(t, "Emulation.setFocusEmulationEnabled", params{"enabled": true}, nil)
}

func (b *chromium) receive(t *testing.T) message {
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

func (b *chromium) call(t *testing.T, method string, arguments params, result any) {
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

func (b *chromium) navigate(t *testing.T, address string) {
	b.load(t, "Page.navigate", params{"url": "about:blank"})
	// Once the history is full, Chromium drops the entries that a script's clicks make.
	b.call(t, "Page.resetNavigationHistory", params{}, nil)
	b.load(t, "Page.navigate", params{"url": address})
}

func (b *chromium) reload(t *testing.T) { b.load(t, "Page.reload", params{}) }

func (b *chromium) load(t *testing.T, method string, arguments params) {
	earlier := len(b.events)
	b.call(t, method, arguments, nil)
	for !slices.ContainsFunc(b.events[earlier:], func(m message) bool { return m.Method == "Page.loadEventFired" }) {
		b.receive(t)
	}
}

func (b *chromium) complaints(*testing.T) (complaints []string) {
	for _, event := range b.events {
		isForPart := event.Method == "Network.requestWillBeSent" &&
			!bytes.Contains(event.Params, []byte(`"type":"Document"`))
		if isForPart || event.Method == "Runtime.exceptionThrown" || event.Method == "Log.entryAdded" {
			complaints = append(complaints, event.Method+": "+string(event.Params))
		}
	}
	b.events = nil
	return complaints
}

func (b *chromium) resize(t *testing.T, width, height int) {
	metrics := params{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}
	b.call(t, "Emulation.setDeviceMetricsOverride", metrics, nil)
}

func (b *chromium) prefer(t *testing.T, colorScheme string) {
	preference := params{"name": "prefers-color-scheme", "value": colorScheme}
	b.call(t, "Emulation.setEmulatedMedia", params{"features": []params{preference}}, nil)
}

func (b *chromium) eval(t *testing.T, expression string) string {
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

func (b *chromium) press(t *testing.T, keys ...string) {
	t.Helper()
	for _, key := range keys {
		event := params{"type": "keyDown", "key": key, "windowsVirtualKeyCode": namedKeys[key].windowsCode}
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
