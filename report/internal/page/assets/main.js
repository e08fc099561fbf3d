
// Drawing the whole page, and starting it.

function draw() {
  const focused = document.activeElement;
  drawTheme();
  if (findings.length > 0) drawFindings();
  if (data.units.length === 0) return;
  updateScene();
  drawUnit();
  drawFound();
  if (scene) {
    drawScenarios();
    drawTotals();
    drawMap();
    drawSelection();
    drawEvents();
    drawTiers();
  }
  restoreFocus(focused);
}

// restoreFocus gives the focus to the control that has replaced one, or else to one nearby.
function restoreFocus(old) {
  if (old.isConnected && old.checkVisibility()) return;
  const controls = [...document.querySelectorAll("[data-focus]")];
  const replacement = controls.find((control) => control.dataset.focus === old.dataset.focus);
  const candidates = [replacement, byId("selection"), byId("kinds").querySelector(":checked"), byId("unit")];
  candidates.find((element) => element?.checkVisibility())?.focus({ preventScroll: true });
}

function onKey(event) {
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (hasModifier) return;
  const search = byId("search") ?? byId("words");
  if (event.key === "/" && search && !event.target.matches("input[type=search]")) {
    event.preventDefault();
    search.focus();
  }
  // A search selects too, by marking what it finds.
  if (event.key === "Escape" && (view.workload || view.node || view.search)) show({ ...noSelection, search: "" });
}

addEventListener("keydown", onKey);
if (findings.length > 0) startFindings();
if (data.units.length > 0) {
  startControls();
  startSearch();
}
startTheme();
startAddress();
