
// The theme follows the system, until the reader chooses one.

const themeKey = "schedlint-theme";

// withStorage gives nothing in a sandbox, which has no storage. The address then has to keep the choice.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

function chosenTheme() {
  const chosen = withStorage((storage) => storage.getItem(themeKey)) ?? view.theme;
  return ["dark", "light"].includes(chosen) ? chosen : "";
}

const isDark = () => (chosenTheme() ? chosenTheme() === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);

function drawTheme() {
  document.documentElement.dataset.theme = chosenTheme();
  fill(byId("theme"), isDark() ? "Light theme" : "Dark theme");
}

function startTheme() {
  const toggle = byId("theme");
  toggle.onclick = () => {
    const theme = isDark() ? "light" : "dark";
    withStorage((storage) => storage.setItem(themeKey, theme));
    show({ theme }, toggle);
  };
  toggle.hidden = false;
}
