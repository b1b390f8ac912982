// Sends selected or dropped files in chunks, each after the previous one has been acknowledged.

const CHUNK_SIZE = 4_000_000

function encodeBase64(blob) {
  const reader = new FileReader()
  reader.readAsDataURL(blob)
  return new Promise((resolve) => {
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "")
  })
}

export function render({ model }) {
  const input = createElement("input", { type: "file", multiple: true })
  const caption = createElement("span", { textContent: model.caption })
  const dropZone = createElement("label", { className: "drop-zone" }, input, caption)
  let resolveAcknowledgement = () => {}
  let queue = Promise.resolve()

  async function sendFiles(files) {
    for (const file of files) {
      // An empty file is one empty chunk.
      for (let offset = 0; offset === 0 || offset < file.size; offset += CHUNK_SIZE) {
        const content = await encodeBase64(file.slice(offset, offset + CHUNK_SIZE))
        const acknowledgement = new Promise((resolve) => (resolveAcknowledgement = resolve))
        model.send_msg({ fileName: file.name, fileSize: file.size, offset, content })
        await acknowledgement
        if (!model.acknowledgement.isAccepted) return
      }
    }
  }

  function enqueueFiles(fileList) {
    // A FileList is emptied when its input is reset.
    const files = [...fileList]
    queue = queue.then(() => sendFiles(files))
  }

  input.onchange = () => {
    enqueueFiles(input.files)
    input.value = ""
  }
  dropZone.ondragover = (event) => event.preventDefault()
  dropZone.ondrop = (event) => {
    event.preventDefault()
    enqueueFiles(event.dataTransfer.files)
  }
  model.on("acknowledgement", () => resolveAcknowledgement())
  model.on("caption", () => (caption.textContent = model.caption))
  return dropZone
}
