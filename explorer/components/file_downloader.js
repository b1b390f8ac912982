// Assembles a file from its chunks, and makes the browser save it.

const OBJECT_URL_LIFETIME_MS = 60_000
// A notebook may display one session several times, so the state of each download is global.
const downloadsById = (globalThis.grainscopeDownloads ??= {})

function saveFile(fileName, blobs) {
  const href = URL.createObjectURL(new Blob(blobs))
  createElement("a", { href, download: fileName }).click()
  setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_LIFETIME_MS)
}

export function render({ model }) {
  let download = null

  function receiveChunk({ isFirstRender }) {
    const { fileId, fileName, fileSize, offset, content } = model.chunk
    if (download && download.fileId !== fileId) download.blobs = []
    if (!fileId) return
    downloadsById[fileId] ??= { fileId, blobs: [], receivedSize: 0, lastOffset: null }
    download = downloadsById[fileId]
    if (download.lastOffset === offset && !isFirstRender) return
    download.lastOffset = offset
    if (offset === download.receivedSize) {
      // The browser keeps a Blob outside the JavaScript heap.
      download.blobs.push(new Blob([content]))
      download.receivedSize += content.byteLength
      if (download.receivedSize === fileSize) saveFile(fileName, download.blobs.splice(0))
    }
    model.send_msg({ fileId, receivedSize: download.receivedSize })
  }

  model.on("chunk", () => receiveChunk({ isFirstRender: false }))
  // The output that was receiving a file may have been cleared before it acknowledged a chunk.
  model.on("after_render", () => receiveChunk({ isFirstRender: true }))
  return createElement("span")
}
