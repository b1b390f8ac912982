// The body of a CustomJS callback for "tap" and "pan".
const { x, y } = cb_obj
const isDrag = cb_obj.event_name === "pan"
if (isDrag && (figure.tags.includes("lasso") || figure.tags.includes("pan"))) return
if (!Number.isFinite(x + y)) return
const args = reportsDrag ? [x, y, isDrag] : [x, y]
window.dispatchEvent(new CustomEvent(eventName, { detail: { handlerIndex, args, isDrag } }))
