// Patches to BokehJS. Most apply only to plots with the CSS class "live-plot", and so leave a notebook's others as they are.

// Further calls change nothing.
function applyBokehPatches() {
  if (Bokeh.hasGrainscopePatches) return
  Bokeh.hasGrainscopePatches = true
  skipUnchangedStylesheets()
  skipComputedStyleQueries()
  hideEmptyElements()
  paintPlotsIncrementally()
  restrictFocusRingToKeyboard()
  yieldBeforeBuildingChildren()
  excludeReceivedModelsFromPatches()
}

function requirePrototype(modulePath, className, ...memberNames) {
  requireMembers(Bokeh, "Bokeh", "require")
  let moduleExports = null
  try {
    moduleExports = Bokeh.require(modulePath)
  } catch {
    // `requireMembers` reports it, with the version.
  }
  const { prototype } = requireMembers(moduleExports, modulePath, className)[className]
  return requireMembers(prototype, className, ...memberNames)
}

function isInLivePlot(view) {
  if (!view) return false
  view.isInLivePlot ??= view.model.css_classes?.includes("live-plot") || isInLivePlot(view.parent)
  return view.isInLivePlot
}

// Bokeh rewrites identical stylesheets at every paint, and the browser then recalculates all styles.
function skipUnchangedStylesheets() {
  const prototype = requirePrototype("core/dom", "InlineStyleSheet", "_update", "css")
  const update = prototype._update
  prototype._update = function (css) {
    if (css !== this.css) update.call(this, css)
  }
}

// Bokeh queries the computed style for each color and font that it paints. Live plots set these explicitly.
function skipComputedStyleQueries() {
  const visualPrototype = requirePrototype("core/visuals/visual", "VisualProperties", "_get_css_value")
  const getCssValue = visualPrototype._get_css_value
  visualPrototype._get_css_value = function (name) {
    requireMembers(this, "VisualProperties", "obj")
    return isInLivePlot(this.obj) ? "" : getCssValue.call(this, name)
  }

  const plotPrototype = requirePrototype("models/plots/plot", "PlotView", "base_font_size")
  const descriptor = Object.getOwnPropertyDescriptor(plotPrototype, "base_font_size")
  const getFontSize = requireMembers(descriptor, "PlotView.base_font_size", "get").get
  Object.defineProperty(plotPrototype, "base_font_size", {
    get() {
      return isInLivePlot(this) ? null : getFontSize.call(this)
    },
  })
}

// Each axis, renderer and margin of a plot is also an empty element with six stylesheets, which the browser lays out.
function hideEmptyElements() {
  const targets = [
    { modulePath: "models/renderers/renderer", className: "RendererView", methodNames: ["render", "reposition", "update_position"] },
    { modulePath: "models/canvas/canvas_panel", className: "CanvasPanelView", methodNames: ["render", "reposition"] },
    { modulePath: "models/ui/panel", className: "PanelView", methodNames: ["render", "reposition"] },
  ]
  for (const { modulePath, className, methodNames } of targets) {
    const prototype = requirePrototype(modulePath, className, ...methodNames)
    for (const name of methodNames) {
      const method = prototype[name]
      prototype[name] = function (...args) {
        if (isInLivePlot(this)) this.el.hidden ||= true
        else method.apply(this, args)
      }
    }
  }
}

// Bokeh paints all changed plots in one task, and a new plot several times. A queue lets input be handled in between.
function paintPlotsIncrementally() {
  const FRAME_BUDGET_MS = 10
  const prototype = requirePrototype("models/plots/plot", "PlotView", "paint", "repaint", "schedule_paint", "is_paused", "is_destroyed")
  const { paint, schedule_paint: schedulePaint } = prototype
  const pendingViews = new Set()
  const paintedViews = new WeakSet()
  let frameRequest = null

  function paintPendingViews() {
    const deadline = performance.now() + FRAME_BUDGET_MS
    try {
      for (const view of pendingViews) {
        pendingViews.delete(view)
        paintedViews.add(view)
        if (!view.is_destroyed) view.repaint()
        if (performance.now() > deadline) break
      }
    } finally {
      frameRequest = pendingViews.size ? requestAnimationFrame(paintPendingViews) : null
    }
  }

  prototype.schedule_paint = function () {
    if (!isInLivePlot(this) || this.is_paused) return schedulePaint.call(this)
    pendingViews.add(this)
    frameRequest ??= requestAnimationFrame(paintPendingViews)
  }
  prototype.paint = function () {
    if (isInLivePlot(this) && !paintedViews.has(this)) this.schedule_paint()
    else paint.call(this)
  }
}

// Bokeh also draws the focus ring of a plot after a click.
function restrictFocusRingToKeyboard() {
  const prototype = requirePrototype("models/plots/plot", "PlotView", "connect_signals")
  const connectSignals = prototype.connect_signals
  prototype.connect_signals = function () {
    connectSignals.call(this)
    if (!isInLivePlot(this)) return
    const element = requireMembers(this.canvas_view, "PlotView.canvas_view", "events_el").events_el
    element.onfocus = () => {
      element.style.outline = element.matches(":focus-visible") ? "" : "none"
    }
  }
}

// Deserializing a new panel and building its views in one task would block the page for too long.
function yieldBeforeBuildingChildren() {
  const prototype = requirePrototype("models/layouts/layout_dom", "LayoutDOMView", "build_child_views", "is_destroyed")
  const buildChildViews = prototype.build_child_views
  prototype.build_child_views = async function () {
    requireMembers(this, "LayoutDOMView", "_was_built")
    if (this._was_built) await new Promise((resolve) => setTimeout(resolve))
    return this.is_destroyed ? [] : buildChildViews.call(this)
  }
}

// Bokeh marks models that it receives from Python as new. It then fails to serialize a component with its first message.
function excludeReceivedModelsFromPatches() {
  const prototype = requirePrototype("document/document", "Document", "apply_json_patch")
  const applyPatch = prototype.apply_json_patch
  prototype.apply_json_patch = function (...args) {
    requireMembers(this, "Document", "_new_models")
    const localModels = new Set(this._new_models)
    try {
      applyPatch.apply(this, args)
    } finally {
      this._new_models = localModels
    }
  }
}
