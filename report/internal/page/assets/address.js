
// The address holds the view, so that it can be shared, and so that Back and reload keep the place.

// writeAddress takes the name of a method of history.
function writeAddress(method) {
  const chosen = Object.entries(view).filter(([, value]) => value);
  try {
    history[method]({ scroll: scrollY }, "", "#" + new URLSearchParams(chosen));
  } catch {
    // CI servers that show artifacts in a sandbox forbid this.
  }
}

let lastControl;

// show changes the view. A run of changes from one control, such as typing, is one step back.
function show(changes, control) {
  // This keeps the scroll position with the view that is left.
  writeAddress("replaceState");
  Object.assign(view, changes);
  draw();
  const continuesRun = control && control === lastControl;
  writeAddress(continuesRun ? "replaceState" : "pushState");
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

// destinationOf reads a link's fragment, which is the ID of an element or a part of the view.
function destinationOf(fragment) {
  if (byId(fragment)) return { target: byId(fragment), changes: {} };
  const changes = Object.fromEntries(new URLSearchParams(fragment));
  return { target: byId(changes.of ? "findings" : "placement"), changes };
}

// followLink keeps the rest of the view, which a plain link would replace.
function followLink(event) {
  const fragment = event.target.closest("a[href^='#']")?.hash.slice(1);
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!fragment || opensElsewhere) return;
  event.preventDefault();
  const { target, changes } = destinationOf(fragment);
  // A finding is hidden only by the filters.
  show(target.hidden ? noFilters : changes);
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
