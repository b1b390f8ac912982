export function render({ model }) {
  const label = document.createElement("div")
  label.className = "label-text"
  if (model.is_dismissible) {
    label.role = "alert"
    label.onclick = () => {
      model.text = ""
    }
  }

  function updateText() {
    Object.assign(label, { textContent: model.text, title: model.text, hidden: !model.text })
  }

  model.on("text", updateText)
  updateText()
  return label
}
