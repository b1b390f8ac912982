// Forwards gestures from Bokeh plots to Python, one at a time. While one awaits its acknowledgement,
// a drag's newer position replaces its older one in the queue, so a fast drag builds no backlog.

applyBokehPatches()

const ACKNOWLEDGEMENT_TIMEOUT_MS = 1000

export function render({ model }) {
  const pendingGestures = []
  let timer = null

  function sendNextGesture() {
    clearTimeout(timer)
    timer = null
    if (!pendingGestures.length) return
    timer = setTimeout(sendNextGesture, ACKNOWLEDGEMENT_TIMEOUT_MS)
    model.send_msg(pendingGestures.shift())
  }

  function enqueueGesture({ detail }) {
    // A session's panels may be displayed several times, each with a listener. Only the first forwards a gesture.
    if (detail.isHandled) return
    if (detail.isDrag && pendingGestures.at(-1)?.isDrag) pendingGestures.pop()
    pendingGestures.push({ ...detail })
    detail.isHandled = true
    if (timer === null) sendNextGesture()
  }

  window.addEventListener(model.event_name, enqueueGesture)
  model.on("acknowledged_count", sendNextGesture)
  model.on("remove", () => window.removeEventListener(model.event_name, enqueueGesture))
  return document.createElement("span")
}
