// Replaces the Python side: shows the saved structure, and answers clicks from the grid of decoded structures.
// The page declares `savedState`, the viewer's `render` and `listBokehModels` before this script.

const PICOMETERS_PER_NM = 1000
const { viewerModel, grid, gestureEventName, handlerNames } = savedState

function decodeBase64(text) {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0)).buffer
}

function wrapDegrees(angle) {
  return ((angle + 540) % 360) - 180
}

// By the name of the gesture's Python handler.
const CELL_DISTANCES = {
  pick_on_plane: ({ point: [cellX, cellY] }, x, y) => Math.hypot(cellX - x, cellY - y),
  pick_angles: ({ primaryDihedrals: [phi, psi] }, x, y) => Math.hypot(wrapDegrees(phi - x), wrapDegrees(psi - y)),
}

const listeners = {}
const model = { ...viewerModel, on: (eventName, listener) => (listeners[eventName] = listener) }
for (const [name, text] of Object.entries(model.frame.positions)) model.frame.positions[name] = decodeBase64(text)
document.getElementById("viewer").replaceWith(render({ model }))
listeners.frame?.()

const gridPositions = grid && new Int16Array(decodeBase64(grid.positions))

function showCell(index) {
  const { point, dihedrals, annotations } = grid.cells[index]
  const coordinateCount = gridPositions.length / grid.cells.length
  const picometers = gridPositions.subarray(index * coordinateCount, (index + 1) * coordinateCount)
  const positions = Float32Array.from(picometers, (value) => value / PICOMETERS_PER_NM).buffer
  model.frame = { ...model.frame, ...annotations, positions: { [grid.layerName]: positions } }
  listeners.frame?.()
  for (const source of listBokehModels().filter((each) => each.name?.endsWith(".marker"))) {
    const [x, y] = source.name.startsWith("ramachandran") ? dihedrals : point.map((value) => [value])
    source.data = { x, y }
  }
}

window.addEventListener(gestureEventName, ({ detail: { handlerIndex, args: [x, y] } }) => {
  const computeDistance = CELL_DISTANCES[handlerNames[handlerIndex]]
  if (!grid || !computeDistance) return
  const distances = grid.cells.map((cell) => computeDistance(cell, x, y))
  showCell(distances.indexOf(Math.min(...distances)))
})
