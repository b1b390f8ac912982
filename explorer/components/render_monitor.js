export function render({ model }) {
  // The timeout lets the siblings finish rendering first.
  model.on("after_render", () => setTimeout(() => (model.is_rendered = true)))
}
