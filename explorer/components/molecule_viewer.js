// Renders layers of atoms with NGL. `model.layers` has their topologies, and `model.frame` their float32 positions.

const ANGSTROM_PER_NM = 10
// A box is seen obliquely, so that all its edges are visible.
const BOX_ROTATION_QUATERNION = [0.13, 0.22, 0.03, 0.97]
const PORTRAIT_ZOOM_MARGIN = 1.1
const LANDSCAPE_ZOOM_MARGIN = 1.2

// Returns the bounding box that the camera has been fitted to.
function fitCamera(stage, structure, hasBox) {
  stage.handleResize()
  const rotation = hasBox
    ? new NGL.Quaternion(...BOX_ROTATION_QUATERNION).normalize()
    : structure.getPrincipalAxes().getRotationQuaternion()
  stage.viewerControls.rotate(rotation)
  stage.viewerControls.center(structure.center)
  const boundingBox = structure.boundingBox.clone()
  const margin = stage.viewer.width < stage.viewer.height ? PORTRAIT_ZOOM_MARGIN : LANDSCAPE_ZOOM_MARGIN
  stage.viewerControls.distance(stage.getZoomForBox(boundingBox) * margin)
  return boundingBox
}

// Scales the camera's distance, so that a box which fitted the old size fits the new one.
function resizeStage(stage, boundingBox) {
  if (!boundingBox) return stage.handleResize()
  const previousZoom = stage.getZoomForBox(boundingBox)
  stage.handleResize()
  const ratio = stage.getZoomForBox(boundingBox) / previousZoom
  if (ratio && Number.isFinite(ratio)) stage.viewerControls.distance(stage.viewerControls.getCameraDistance() * ratio)
}

function createReadoutCell([label, value]) {
  return createElement("div", {}, createElement("span", {}, label), createElement("b", {}, value))
}

export function render({ model }) {
  const pooledStage = stagePool.pop() ?? createStage(model.ngl_source)
  if (!pooledStage) return createElement("div", { className: "help" }, "The 3D view needs WebGL, which is disabled in this browser.")
  const { container, stage } = pooledStage
  const readout = createElement("div", { className: "readout" })
  const warning = createElement("div", { className: "warning" })
  const caption = createElement("div", { className: "caption", innerHTML: model.caption_html })
  // Tests and benchmarks read `stage` and `renderedFrameCount`, and listen for the event "rendered".
  const viewport = createElement("div", { className: "viewport", stage, renderedFrameCount: 0 }, container, readout, caption, warning)

  let componentsByLayer = {}
  let loadedLayersId = null
  let boundingBox = null
  let isReleased = false
  // Loading is asynchronous, so frames are queued.
  let queue = Promise.resolve()

  function updateBackground() {
    const themeColor = getComputedStyle(document.documentElement).getPropertyValue("--grainscope-surface")
    stage.setParameters({ backgroundColor: themeColor || model.background_color })
  }

  // Shows one component for each structure in the layer's positions, and hides any others.
  async function updateLayer(name, layer, frame) {
    const positions = new Float32Array(frame.positions[name] ?? 0).map((nanometers) => nanometers * ANGSTROM_PER_NM)
    const coordinateCount = 3 * layer.atomCount
    const components = (componentsByLayer[name] ??= [])
    while (components.length * coordinateCount < positions.length) components.push(await loadComponent(stage, name, layer))
    components.forEach((component, index) => {
      const offset = index * coordinateCount
      const isVisible = offset < positions.length
      if (isVisible) {
        component.structure.updatePosition(positions.subarray(offset, offset + coordinateCount))
        if (name in frame.options) updateRepresentation(component, frame.options[name])
        component.updateRepresentations({ position: true })
      }
      if (component.visible !== isVisible) component.setVisibility(isVisible)
    })
  }

  async function renderFrame() {
    const { layers, frame } = model
    if (isReleased || !frame.layersId || frame.layersId !== layers.id) return
    const hasNewLayers = loadedLayersId !== layers.id
    let staleComponents = []
    if (hasNewLayers) {
      // They are removed after the new components are rendered, which therefore reuse their shaders.
      staleComponents = hideComponents(stage)
      componentsByLayer = {}
    }
    for (const [name, layer] of Object.entries(layers.byName)) await updateLayer(name, layer, frame)
    if (hasNewLayers) {
      loadedLayersId = layers.id
      const [{ structure }] = componentsByLayer[layers.mainName]
      const hasBox = Object.values(layers.byName).some((layer) => layer.style === "box")
      boundingBox = fitCamera(stage, structure, hasBox)
    }
    warning.textContent = frame.warning
    readout.replaceChildren(...frame.readout.map(createReadoutCell))
    stage.viewer.signals.rendered.addOnce(() => {
      for (const component of staleComponents) stage.removeComponent(component)
      viewport.renderedFrameCount += 1
      viewport.dispatchEvent(new CustomEvent("rendered", { detail: viewport.renderedFrameCount }))
      if (model.is_preload) releaseStage()
    })
    stage.viewer.requestRender()
  }

  function enqueueFrame() {
    queue = queue.then(renderFrame).catch(console.error)
  }

  function releaseStage() {
    if (isReleased) return
    isReleased = true
    viewport.remove()
    resizeObserver.disconnect()
    window.removeEventListener("grainscope-theme", updateBackground)
    queue.then(() => {
      hideComponents(stage)
      stagePool.push(pooledStage)
    })
  }

  updateBackground()
  window.addEventListener("grainscope-theme", updateBackground)
  const resizeObserver = new ResizeObserver(() => resizeStage(stage, boundingBox))
  resizeObserver.observe(container)
  for (const eventName of ["layers", "frame", "after_render"]) model.on(eventName, enqueueFrame)
  model.on("caption_html", () => (caption.innerHTML = model.caption_html))
  model.on("remove", releaseStage)
  return viewport
}
