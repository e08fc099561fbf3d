
// The address holds the view, so that it can be shared, and so that Back and reload keep the place.

function writeAddress(method) {
  try {
    history[method]({ scroll: scrollY }, "", "#" + new URLSearchParams(Object.entries(view).filter(([, value]) => value)));
  } catch {
    // CI servers that show artifacts in a sandbox forbid this.
  }
}

let lastControl;

// show changes the view. A run of changes from one control, such as typing, is one step back.
function show(changes, control) {
  writeAddress("replaceState");
  Object.assign(view, changes);
  draw();
  writeAddress(control && control === lastControl ? "replaceState" : "pushState");
  lastControl = control;
}

function readAddress() {
  const chosen = new URLSearchParams(location.hash.slice(1));
  for (const name of Object.keys(view)) view[name] = chosen.get(name) ?? "";
  lastControl = undefined;
  draw();
  if (history.state) scrollTo(0, history.state.scroll);
}

// jumpTo notes the new place at once, since a reload may come before the scroll's event.
function jumpTo(element) {
  element.scrollIntoView();
  writeAddress("replaceState");
}

// followLink keeps the rest of the view, which a plain link would replace.
function followLink(event) {
  const fragment = event.target.closest("a[href^='#']")?.hash.slice(1);
  if (!fragment || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const changes = byId(fragment) ? {} : Object.fromEntries(new URLSearchParams(fragment));
  const target = byId(fragment) ?? byId(changes.of ? "findings" : "placement");
  show(target.hidden ? { without: "", rule: "", of: "", words: "" } : changes);
  target.closest("details")?.setAttribute("open", "");
  jumpTo(target);
  target.focus({ preventScroll: true });
}

function startAddress() {
  // The browser would restore the scroll before a large page is drawn.
  history.scrollRestoration = "manual";
  readAddress();
  addEventListener("popstate", readAddress);
  addEventListener("click", followLink);
  addEventListener("scrollend", () => writeAddress("replaceState"));
}
