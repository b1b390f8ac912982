// Creating and reusing NGL stages, and loading a layer into one.

const SECONDARY_STRUCTURE_COLORS = [["#D55E00", "helix"], ["#0072B2", "sheet"], ["#9aa4b2", "*"]]
// By the values of `LayerStyle`. Apart from `type` and `selectionColors`, the keys are NGL's parameters.
const REPRESENTATIONS = {
  cartoon: [
    { type: "cartoon", selectionColors: SECONDARY_STRUCTURE_COLORS, quality: "medium" },
    { type: "line", sele: "not hydrogen", linewidth: 1.5 },
  ],
  ball_and_stick: [{ type: "ball+stick", aspectRatio: 1.9, radiusScale: 1.0 }],
  bead_chain: [{ type: "ball+stick", color: "#0072B2", radiusType: "size", radiusSize: 0.45, aspectRatio: 2 }],
  samples: [{ type: "licorice", color: "#56B4E9", radiusSize: 0.04 }],
  reference: [{ type: "licorice", color: "#E69F00", radiusSize: 0.07 }],
  noise: [{ type: "spacefill", color: "#009E73", radiusType: "data", opacity: 0.3, depthWrite: false }],
  beads: [{ type: "spacefill", color: "#56B4E9", radiusType: "size" }],
  selected_beads: [{ type: "spacefill", color: "#E69F00", radiusType: "size" }],
  center_bead: [{ type: "spacefill", color: "#D55E00", radiusType: "size" }],
  shell: [{ type: "spacefill", color: "#E69F00", radiusType: "size", opacity: 0.15, depthWrite: false }],
  box: [{ type: "spacefill", color: "#9aa4b2", radiusType: "size", radiusSize: 0.06 }],
}
const NGL_INPUT_EVENTS = ["mousemove", "mousedown", "mouseup", "wheel", "contextmenu", "touchstart", "touchmove", "touchend"]

// A stage outlives its viewer, since a new stage has to compile its shaders again.
const stagePool = (globalThis.grainscopeStagePool ??= [])

function isSoftwareRendered(stage) {
  const gl = stage.viewer.renderer.getContext()
  const rendererName = gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER)
  return /swiftshader|llvmpipe|software|basic render/i.test(rendererName)
}

// Returns null if WebGL is unavailable.
function createStage(nglSource) {
  // Shadowing these two names makes the bundle define the global `NGL`, even where Jupyter has a module loader.
  if (!globalThis.NGL) new Function("exports", "define", nglSource)()
  const container = createElement("div", { className: "stage" })
  const stage = new NGL.Stage(container, { tooltip: false, cameraType: "orthographic", fogNear: 100, clipDist: 0 })
  if (!stage.viewer.renderer) return null
  // Without a GPU, supersampling a still image would block the page.
  if (isSoftwareRendered(stage)) stage.setParameters({ sampleLevel: -1 })
  // NGL listens on the document, where the target of an event from a shadow root is no longer its canvas.
  const canvas = stage.viewer.renderer.domElement
  for (const type of NGL_INPUT_EVENTS) {
    canvas.addEventListener(type, (event) => Object.defineProperty(event, "target", { value: canvas }), { passive: true })
  }
  return { container, stage }
}

async function loadComponent(stage, name, layer) {
  const component = await stage.loadFile(new Blob([layer.pdb]), { ext: "pdb", name })
  // NGL has inferred bonds from distances. The topology's replace them.
  const { structure } = component
  const firstAtom = structure.getAtomProxy()
  const secondAtom = structure.getAtomProxy()
  structure.bondStore.clear()
  for (const [firstIndex, secondIndex] of layer.bonds) {
    firstAtom.index = firstIndex
    secondAtom.index = secondIndex
    structure.bondStore.addBond(firstAtom, secondAtom, 1)
  }
  structure.finalizeBonds()
  // Otherwise the representations' buffers are sized for the inferred bonds.
  component.structureView.refresh()
  for (const { type, selectionColors, ...parameters } of REPRESENTATIONS[layer.style]) {
    if (selectionColors) parameters.color = NGL.ColormakerRegistry.addSelectionScheme(selectionColors)
    component.addRepresentation(type, parameters)
  }
  return component
}

// Updates the first representation. `secondaryStructure` has one letter for each residue.
function updateRepresentation(component, { secondaryStructure, sele, ...parameters }) {
  const [representation] = component.reprList
  if (secondaryStructure && secondaryStructure !== component.secondaryStructure) {
    component.secondaryStructure = secondaryStructure
    component.structure.eachResidue((residue) => (residue.sstruc = secondaryStructure[residue.index]))
    representation.build()
  }
  const { repr } = representation
  repr.setParameters(parameters)
  if (sele && repr.selection.string !== sele) repr.setSelection(sele)
}

// Returns the components.
function hideComponents(stage) {
  return stage.compList.map((component) => component.setVisibility(false))
}
