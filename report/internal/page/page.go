// Package page builds the HTML report: one file that needs nothing else. The
// findings are plain HTML, and a script draws the map from embedded JSON.
//
// data.go and unit.go prepare that JSON, and overview.go the list of units. The counts and
// the words are those of the text format, given as Words; the script only draws them.
// The template, the styles and the script are in assets.
package page

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"strconv"
	"strings"

	"github.com/schedlint/schedlint/internal/text"
)

//go:embed assets
var assets embed.FS

// The parts of the style sheet and of the script, in order. The scripts share one scope.
var (
	styles  = []string{"base.css", "change.css", "overview.css", "map.css", "findings.css"}
	scripts = []string{
		"dom.js", "state.js", "map.js", "panel.js", "selection.js", "tiers.js",
		"controls.js", "theme.js", "search.js", "findings.js", "address.js", "main.js",
	}
)

var templateFuncs = template.FuncMap{
	"text":         text.Line,
	"count":        text.Count,
	"address":      address,
	"lines":        text.Lines,
	"paragraphs":   paragraphs,
	"diffClass":    diffClass,
	"excerptClass": excerptClass,
}

// templateData is what page.html is given.
type templateData struct {
	Page
	// IsMapped holds the names of the units on the map.
	IsMapped     map[string]bool
	Overview     *overview
	Policy       string
	Style        template.CSS
	Script, Data template.JS
}

// Render returns the page as HTML.
func Render(page Page) ([]byte, error) {
	style, err := concatenate(styles...)
	if err != nil {
		return nil, err
	}
	script, err := concatenate(scripts...)
	if err != nil {
		return nil, err
	}
	layout, err := template.New("page.html").Funcs(templateFuncs).ParseFS(assets, "assets/page.html")
	if err != nil {
		return nil, err
	}
	data := newMapData(page)
	encoded, err := encode(data)
	if err != nil {
		return nil, err
	}
	isMapped := map[string]bool{}
	for _, u := range data.Units {
		isMapped[u.Name] = true
	}
	var out bytes.Buffer
	err = layout.Execute(&out, templateData{
		Page:     page,
		IsMapped: isMapped,
		Overview: newOverview(data.Units, page),
		Policy:   contentSecurityPolicy(style, script),
		Style:    template.CSS(style),
		Script:   template.JS(script),
		Data:     template.JS(encoded),
	})
	return out.Bytes(), err
}

// maxUncompressed is the size above which the map's data is compressed.
const maxUncompressed = 1 << 20

func encode(data mapData) ([]byte, error) {
	// Marshal escapes "<", so the data cannot end its own element.
	encoded, err := json.Marshal(data)
	if err != nil {
		return nil, err
	}
	if len(encoded) > maxUncompressed {
		return compressed(encoded), nil
	}
	return text.JSON(encoded), nil
}

// compressed gives a JSON string that holds the gzip of some data.
func compressed(data []byte) []byte {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, _ = writer.Write(data) // A buffer takes anything.
	_ = writer.Close()
	return strconv.AppendQuote(nil, base64.StdEncoding.EncodeToString(zipped.Bytes()))
}

// contentSecurityPolicy lets only the page's own style and script run, and fetches nothing.
func contentSecurityPolicy(style, script string) string {
	const format = "default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'"
	return fmt.Sprintf(format, hashSource(style), hashSource(script))
}

// concatenate joins assets. It normalises the line ends, which git may have
// changed on checkout, because a browser does so before it checks the hash.
func concatenate(names ...string) (string, error) {
	var joined []byte
	for _, name := range names {
		content, err := assets.ReadFile("assets/" + name)
		if err != nil {
			return "", err
		}
		joined = append(joined, content...)
	}
	return strings.ReplaceAll(string(joined), "\r\n", "\n"), nil
}

func hashSource(block string) string {
	sum := sha256.Sum256([]byte(block))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
