package report_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/schedlint/schedlint/internal/sim/outcome"
	"github.com/schedlint/schedlint/report"
)

func TestPageHoldsItsFindingsWithoutAScript(t *testing.T) {
	wantText(t, render(t, shopLint(), as(report.HTML)),
		"default-src &#39;none&#39;",
		"<h3>2 of 5 pods of Deployment shop/web will stay Pending</h3>",
		`<span class="inserted">&#43;  maxUnavailable: 1</span>`,
		"Set <code>maxUnavailable</code>.",
		"the chart is remote",
	)
}

func TestPageInChromium(t *testing.T) { testPage(t, &browser{startChromium(t)}) }

func TestPageInFirefox(t *testing.T) { testPage(t, &browser{startFirefox(t)}) }

func testPage(t *testing.T, b *browser) {
	for name, test := range map[string]func(*testing.T, *browser){
		"map":               testMap,
		"scenarios":         testScenarios,
		"units":             testUnits,
		"tiers":             testTiers,
		"filters":           testFilters,
		"links":             testLinks,
		"themes":            testThemes,
		"5000 nodes":        testLargestCluster,
		"no inventory":      testNoInventory,
		"simulation":        testSimulationPage,
		"hostile names":     testHostilePage,
		"search":            testSearch,
		"place":             testBackAndReload,
		"simulate as lint":  testSimulateDrawsAsLint,
		"harm":              testHarm,
		"many nodes":        testEveryFindingOpensItsScenario,
		"upgrade":           testUpgradeAndOperator,
		"change":            testChange,
		"change as text":    testChangeAsText,
		"changed pools":     testChangedPools,
		"after a change":    testScenariosAfterChange,
		"many changes":      testManyChanges,
		"dump as text":      testDumpAsText,
		"units on a dump":   testUnitsOnDump,
		"devices and gangs": testDevicesAndGangs,
		"contrast":          testContrast,
		"policies":          testPoliciesOfServers,
	} {
		t.Run(name, func(t *testing.T) {
			test(t, b)
			for _, complaint := range b.complaints(t) {
				t.Error(complaint)
			}
		})
	}
}

func (b *browser) openShop(t *testing.T) {
	b.open(t, render(t, shopLint(), as(report.HTML)), "#unit=deploy")
}

func testMap(t *testing.T, b *browser) {
	b.openShop(t)
	wantText(t, b.text(t, ".zone h3"), "Zone a | Zone b | Zone c")
	wantText(t, b.text(t, ".zone:first-child .chip"), "export ×2 | web | 2 from the inventory")
	wantText(t, b.text(t, "#waiting"), "web ×2")
	wantText(t, b.text(t, "#events"), tooFewNodes)
	b.want(t, all(".track i")+"[0].style.width", "98%")
	b.press(t, "/", "c", "a", "r", "t")
	b.want(t, all("#map .name")+".map(e => e.textContent)", "general-2,general-3")
	b.resize(t, 380, 700)
	b.want(t, "document.documentElement.scrollWidth <= innerWidth", "true")
}

func testScenarios(t *testing.T, b *browser) {
	b.openShop(t)
	b.want(t, all("#kinds label:has(.dot)")+".map(e => e.textContent)", "apply,hpa-max,drain,fail-zone")
	b.focus(t, "#kinds :checked")
	b.press(t, "ArrowRight", "ArrowRight")
	wantText(t, b.text(t, "#events"), "After hpa-max", "Preemptedexport 1 pod preempted by Deployment shop/web")
	b.press(t, "ArrowRight")
	wantText(t, b.text(t, "#events"), "After drain=general-2", "Undrained", "allows no eviction")
	b.press(t, "Tab", "ArrowUp")
	wantText(t, b.text(t, "#events"), "general-1 → general-2, general-3")
	wantText(t, b.text(t, ".cordoned .left"), "export−2")
	wantText(t, b.text(t, "#map .arrived"), "export+1 | export+1")
	wantText(t, b.text(t, "#totals"), "2 moved")
	wantText(t, b.eval(t, "location.hash"), "scenario=drain%3Dgeneral-1")
}

// visible lists which of some elements can be seen.
func visible(selector string) string {
	return all(selector) + ".filter(e => e.checkVisibility()).map(e => e.id)"
}

func (b *browser) openUnits(t *testing.T) {
	result := shopLint()
	calm := largeCluster(4)
	calm.Unit = "a-calm"
	result.Clusters = []outcome.Cluster{calm, {Unit: "only-config"}, shopCluster()}
	b.open(t, render(t, result, as(report.HTML)), "")
}

func testUnits(t *testing.T, b *browser) {
	b.openUnits(t)
	b.want(t, visible("#overview, #map, #not-checked"), "overview,not-checked")
	wantText(t, b.text(t, ".units h3"), "deploy | overlays/prod | chart | a-calm")
	rows := b.text(t, ".units li")
	wantText(t, rows, "1 error 1 warning", "harmed by apply", "not on the map", "120 of 120 pods running")
	wantText(t, b.text(t, "#not-checked"), "the chart is remote")
	b.resize(t, 390, 700)
	b.want(t, "document.documentElement.scrollWidth <= innerWidth", "true")
	b.click(t, ".units li:nth-child(3) a")
	wantText(t, b.text(t, "#shown"), "1 of 3 findings")
	b.click(t, ".units a")
	b.want(t, visible("#overview, #map"), "map")
	wantText(t, b.text(t, "#waiting"), "web ×2")
	b.focus(t, "#unit")
	b.press(t, "ArrowUp")
	wantText(t, b.text(t, "#totals"), "120 pods running")
	wantText(t, b.text(t, "#events"), "After apply", "Nothing is Pending")
	b.click(t, "#kinds [value=drain]")
	b.click(t, "nav a")
	b.want(t, visible("#overview, #map"), "overview")
	wantText(t, b.text(t, "#overview h2"), "4 units after apply")
	b.click(t, ".units li:last-child a")
	wantText(t, b.text(t, "#events h3"), "After apply")
}

func testSearch(t *testing.T, b *browser) {
	b.openUnits(t)
	b.press(t, "/", "c", "a", "r", "t")
	wantText(t, b.text(t, "#found"), "1 workload:", "cart in deploy")
	b.press(t, "Enter")
	wantText(t, b.text(t, "#selection h3"), "Deployment shop/cart")

	b.openShop(t)
	b.press(t, "/", "r", "t")
	wantText(t, b.text(t, "#found .chip"), "export", "cart")
	b.want(t, visible("#selection"), "")
	b.openShop(t)
	b.press(t, "/", "w", "e")
	wantText(t, b.text(t, "#selection h3"), "Deployment shop/web")
	wantText(t, b.text(t, "#map .chip.selected"), "web | web | web")
	b.want(t, "document.activeElement.id", "search")
	b.press(t, "Escape")
	b.want(t, visible("#selection, #map.focused"), "")
}

func testBackAndReload(t *testing.T, b *browser) {
	const place = `[Math.round(scrollY), ...['#events h3', '#selection h3', '#shown']
		.map(selector => document.querySelector(selector))
		.map(element => element?.checkVisibility() ? element.textContent : '')]`
	controls := []string{
		".units a", "#kinds [value=drain]", "nav a[href='#findings']", "#severities input", "#finding-1 button",
	}
	b.openUnits(t)
	b.resize(t, 1280, 500)
	places := []string{b.eval(t, place)}
	for _, control := range controls {
		b.click(t, control)
		places = append(places, b.eval(t, place))
		b.reopen(t)
		b.want(t, place, places[len(places)-1])
	}
	if len(slices.Compact(slices.Clone(places))) != len(places) {
		t.Fatalf("a step led nowhere: %q", places)
	}
	for _, earlier := range slices.Backward(places[:len(places)-1]) {
		b.eval(t, "new Promise(done => { addEventListener('popstate', done, {once: true}); history.back() })")
		b.want(t, place, earlier)
	}
}

func testTiers(t *testing.T, b *browser) {
	b.openShop(t)
	highest := b.text(t, ".tier:nth-child(1)")
	wantText(t, highest, "1,000,000", "can preempt patient, no PriorityClass", "can be preempted by none")
	wantText(t, b.text(t, ".tier:nth-child(2)"), "never preempts", "can preempt none", "can be preempted by critical")
	b.want(t, all(".tier:nth-child(3) p")+"[1].textContent", "↑ can be preempted by critical")
}

func testFilters(t *testing.T, b *browser) {
	b.openShop(t)
	shown := all(".finding:not([hidden])") + ".map(e => e.dataset.severity)"
	b.focus(t, "#severities input")
	b.press(t, " ")
	b.want(t, shown, "warning,note")
	b.focus(t, "#words")
	b.press(t, "C", "a", "r", "t")
	b.want(t, shown, "warning")
	b.focus(t, "#rule")
	b.press(t, "End")
	wantText(t, b.text(t, "#shown"), "0 of 3 findings")
}

func testLinks(t *testing.T, b *browser) {
	b.openShop(t)
	b.want(t, all(".finding button")+".length", "2")
	b.focus(t, "#finding-1 button")
	b.press(t, "Enter")
	wantText(t, b.text(t, "#events h3"), "After drain=general-2")
	wantText(t, b.text(t, "#map .chip.selected"), "cart | cart")
	b.want(t, "document.activeElement.id", "selection")
	b.focus(t, "#selection a")
	b.press(t, "Enter")
	b.want(t, "document.activeElement.id", "finding-1")
	b.press(t, "Escape")
	b.want(t, "document.getElementById('selection').hidden", "true")
}

func testLargestCluster(t *testing.T, b *browser) {
	b.open(t, render(t, simulationOf(largeCluster(5000)), as(report.HTML)), "#scenario=drain%3Dgeneral-0")
	b.want(t, all("#map .cell")+".length", "5000")
	b.want(t, all("#map .cell.cordoned")+".length", "1")
	b.want(t, all("#map .cell[tabindex='0']")+".length", "6")
	b.focus(t, "#map .cell")
	b.press(t, "ArrowRight", "Enter")
	wantText(t, b.text(t, "#selection"), "Node general-6", "app-6")
	wantText(t, b.eval(t, "document.activeElement.title"), "general-6:")
}

func testNoInventory(t *testing.T, b *browser) {
	result := shopLint()
	result.Clusters = nil
	b.open(t, render(t, result, as(report.HTML)), "")
	wantText(t, b.text(t, "#no-map"), "--nodes")
	wantText(t, b.text(t, "#shown"), "3 of 3 findings")
	b.want(t, all(".finding button")+".length", "0")
}

func testSimulationPage(t *testing.T, b *browser) {
	b.open(t, render(t, troubledSimulation(), as(report.HTML)), "")
	const headings = "Pending | Down | Refused by the API server | Preempted | Stalled | Undrained | Not simulated"
	wantText(t, b.text(t, "#events h4"), headings)
	wantText(t, b.text(t, "#map .badge"), "unreachable", "added", "cordoned")
	wantText(t, b.text(t, ".finding"), "the YAML does not parse")
}

func testHostilePage(t *testing.T, b *browser) {
	b.open(t, render(t, poisoned(shopLint()), as(report.HTML)), "")
	b.click(t, ".units a")
	b.focus(t, "#map .chip")
	b.press(t, "Enter")
	b.want(t, "document.activeElement.ariaPressed", "true")
	b.want(t, all("img, script")+".length", "2")
	got := b.text(t, "#placement")
	wantText(t, got, "</script><img src=x>", `\u202e`)
	if strings.Contains(got, "\u202e") {
		t.Error("a name reorders the text of the map")
	}
}
