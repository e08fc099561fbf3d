package report_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"testing"

	"github.com/schedlint/schedlint/report"
)

const (
	background = "getComputedStyle(document.body).backgroundColor"
	light      = "rgb(244, 246, 249)"
	dark       = "rgb(15, 19, 26)"
)

func testThemes(t *testing.T, b *browser) {
	for scheme, colors := range map[string][2]string{"light": {light, dark}, "dark": {dark, light}} {
		b.prefer(t, scheme)
		b.openShop(t)
		b.want(t, background, colors[0])
		b.focus(t, "#theme")
		b.press(t, "Enter")
		b.want(t, background, colors[1])
		b.eval(t, "history.replaceState(null, '', '#')")
		b.reopen(t)
		b.want(t, background, colors[1])
		b.eval(t, "localStorage.clear()")
	}
}

// leastContrast is the lowest ratio, as WCAG defines it, between a property's colour on some elements and their card.
func leastContrast(selector, property string) string {
	const script = `(() => {
		const canvas = document.createElement('canvas').getContext('2d', {willReadFrequently: true});
		const luminance = (...layers) => {
			for (const [color, opacity] of layers) {
				Object.assign(canvas, {fillStyle: color, globalAlpha: Number(opacity)}).fillRect(0, 0, 1, 1);
			}
			const linear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
			const [r, g, b] = [0, 1, 2].map((i) => linear(canvas.getImageData(0, 0, 1, 1).data[i] / 255));
			return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
		};
		const ratios = %s.map((element) => {
			const style = getComputedStyle(element);
			const behind = [[getComputedStyle(element.closest('.card')).backgroundColor, 1]];
			if (%[2]q === 'color') behind.push([style.backgroundColor, style.opacity]);
			const ratio = luminance(...behind, [style[%[2]q], style.opacity]) / luminance(...behind);
			return Math.max(ratio, 1 / ratio);
		});
		return ratios.length > 0 ? Math.min(...ratios) : 0;
	})()`
	return fmt.Sprintf(script, all(selector), property)
}

func testContrast(t *testing.T, b *browser) {
	wantAtLeast := func(least float64, selector, property string) {
		if got := must(strconv.ParseFloat(b.eval(t, leastContrast(selector, property)), 64)); got < least {
			t.Errorf("%s has a contrast of %.1f, want %.1f", selector, got, least)
		}
	}
	for _, scheme := range []string{"dark", "light"} {
		b.prefer(t, scheme)
		b.openShop(t)
		b.click(t, "#map .chip")
		wantAtLeast(4.5, "#map .chip", "color")

		b.openLint(t, inputOf(t, 90, deploymentOf("web", "10m", 3)), "#workload=apps/Deployment/default/web")
		wantAtLeast(3, "#map .cell.hosts", "backgroundColor")
	}
}

// testPoliciesOfServers serves the page as CI servers do their artifacts.
func testPoliciesOfServers(t *testing.T, b *browser) {
	html := render(t, troubledSimulation(), as(report.HTML))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/report.html" && r.URL.Path != "/favicon.ico" {
			t.Errorf("the page asks for %s", r.URL)
		}
		w.Header().Set("Content-Security-Policy", r.URL.Query().Get("policy"))
		fmt.Fprint(w, html)
	}))
	defer server.Close()
	visit := func(policy string) { b.navigate(t, server.URL+"/report.html?policy="+url.QueryEscape(policy)) }

	b.prefer(t, "light")
	visit("sandbox allow-scripts")
	b.awaitScript(t)
	b.want(t, visible("#without-script, #controls, #map"), "controls,map")
	b.click(t, "#theme")
	b.want(t, background, dark)
	if complaints := b.complaints(t); len(complaints) > 0 {
		t.Error(complaints)
	}

	// Like Jenkins by default, this allows neither scripts nor styles.
	visit("default-src 'none'; img-src 'self'; style-src 'self'")
	b.want(t, visible("#without-script, #controls, #map, #findings"), "without-script,findings")
	wantText(t, b.text(t, "#without-script"), "after drain=general-2", tooFewNodes)
	if len(b.complaints(t)) == 0 {
		t.Error("the browser's complaints are not noticed")
	}
}
