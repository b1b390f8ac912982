// The browser's window: its URL, the access token, the arrow keys and the color theme.

applyBokehPatches()

const ARROW_DIRECTIONS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: 1 },
  ArrowDown: { x: 0, y: -1 },
}
const SHIFT_STEP_COUNT = 5
// A held key repeats faster than a protein is decoded.
const MIN_KEY_REPEAT_INTERVAL_MS = 80
const URL_UPDATE_DELAY_MS = 300
// The values of the CSS variables --grainscope-NAME.
const DARK_THEME = {
  "text": "#e6e9ee",
  "muted-text": "#a3adba",
  "border": "#3a3d42",
  "surface": "#1f1f1f",
  "page-background": "#131416",
  "highlight": "#1c3a4f",
  "link": "#56b4e9",
  // Plots are painted on white. This inverts their lightness but not their hue, and maps white to `surface`.
  "plot-filter": "invert(0.88) hue-rotate(180deg)",
}

function applyTheme(isDark) {
  const { style } = document.documentElement
  for (const [name, value] of Object.entries(DARK_THEME)) style.setProperty(`--grainscope-${name}`, isDark ? value : "")
  style.colorScheme = isDark ? "dark" : "light"
  document.body.style.background = isDark ? DARK_THEME["page-background"] : ""
  window.dispatchEvent(new Event("grainscope-theme"))
}

function createThemeToggle() {
  const storedTheme = localStorage.grainscopeTheme
  let isDark = storedTheme ? storedTheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches
  applyTheme(isDark)

  function toggleTheme() {
    isDark = !isDark
    localStorage.grainscopeTheme = isDark ? "dark" : "light"
    applyTheme(isDark)
  }

  return createElement("button", { className: "theme-toggle", title: "Light or dark", onclick: toggleTheme }, "◐")
}

// Unlike a cookie, local storage is not shared with other ports of this host.
function synchronizeToken(model) {
  function storeToken() {
    if (model.token) localStorage.grainscopeToken = model.token
  }

  const url = new URL(location.href)
  const candidate = url.searchParams.get("token") ?? localStorage.grainscopeToken
  model.on("token", storeToken)
  storeToken()
  if (!model.token && candidate) model.send_msg({ token: candidate })
  url.searchParams.delete("token")
  history.replaceState(null, "", url)
}

function synchronizeQuery(model) {
  let timer = null

  function updateUrl() {
    history.replaceState(null, "", model.query ? `${location.pathname}?${model.query}` : location.pathname)
  }

  model.on("query", () => {
    clearTimeout(timer)
    timer = setTimeout(updateUrl, URL_UPDATE_DELAY_MS)
  })
}

function forwardArrowKeys(model) {
  let lastTimestamp = 0
  window.addEventListener("keydown", (event) => {
    const direction = ARROW_DIRECTIONS[event.key]
    const [target] = event.composedPath()
    const isForWidget = target.matches?.("input, select, textarea, [role=slider]")
    if (!direction || isForWidget || event.altKey || event.metaKey || !model.accepts_arrow_keys) return
    event.preventDefault()
    if (event.repeat && event.timeStamp < lastTimestamp + MIN_KEY_REPEAT_INTERVAL_MS) return
    lastTimestamp = event.timeStamp
    const stepCount = event.shiftKey ? SHIFT_STEP_COUNT : 1
    model.send_msg({ stepX: direction.x * stepCount, stepY: direction.y * stepCount })
  })
}

export function render({ model }) {
  const themeToggle = createThemeToggle()
  synchronizeToken(model)
  synchronizeQuery(model)
  forwardArrowKeys(model)
  return themeToggle
}
