// The body of a CustomJS callback for drags in the modes "pan" and "lasso", since Bokeh's own tools cannot be swapped
// on a rendered plot. It is not a module, which Bokeh would import again for each event until the first import ends.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg"
// Keyed by figure.
const panAnchors = (globalThis.grainscopePanAnchors ??= new WeakMap())
const lassoVertices = (globalThis.grainscopeLassoVertices ??= new WeakMap())

function shiftRange(range, requestedShift) {
  const [lowerBound, upperBound] = range.bounds ?? [-Infinity, Infinity]
  const shift = Math.min(Math.max(requestedShift, lowerBound - range.min), upperBound - range.max)
  markRangeAsUserSet(range)
  if (Number.isFinite(shift)) range.setv({ start: range.start + shift, end: range.end + shift })
}

function handlePan({ x, y, event_name: phase }) {
  if (phase === "panstart") panAnchors.set(figure, { x, y })
  const anchor = panAnchors.get(figure)
  if (phase !== "pan" || !anchor) return
  shiftRange(figure.x_range, anchor.x - x)
  shiftRange(figure.y_range, anchor.y - y)
}

// The outline is an overlay on the page, since adding anything to a Bokeh plot makes it compute its layout again.
function drawLassoUntilRelease() {
  const overlay = document.createElementNS(SVG_NAMESPACE, "svg")
  overlay.style = "position: fixed; inset: 0; width: 100%; height: 100%; z-index: 999; pointer-events: none"
  const polygon = document.createElementNS(SVG_NAMESPACE, "polygon")
  polygon.style = "fill: #E69F0033; stroke: #E69F00"
  overlay.append(polygon)
  document.body.append(overlay)

  const coordinates = []
  const controller = new AbortController()

  function addVertex({ clientX, clientY }) {
    coordinates.push(clientX, clientY)
    polygon.setAttribute("points", coordinates.join())
  }

  function removeOverlay() {
    controller.abort()
    overlay.remove()
  }

  addEventListener("pointermove", addVertex, { signal: controller.signal, capture: true })
  addEventListener("pointerup", removeOverlay, { signal: controller.signal, capture: true })
}

function handleLasso({ x, y, event_name: phase }) {
  if (phase === "panstart") {
    lassoVertices.set(figure, { xs: [], ys: [] })
    drawLassoUntilRelease()
  }
  const vertices = lassoVertices.get(figure)
  // The mode may have changed during a drag.
  if (!vertices) return
  vertices.xs.push(x)
  vertices.ys.push(y)
  if (phase !== "panend") return
  const detail = { handlerIndex: lassoHandlerIndex, args: [vertices.xs, vertices.ys], isDrag: false }
  window.dispatchEvent(new CustomEvent(eventName, { detail }))
  lassoVertices.delete(figure)
}

if (figure.tags.includes("pan")) handlePan(cb_obj)
if (figure.tags.includes("lasso") && lassoHandlerIndex !== null) handleLasso(cb_obj)
