// The start page. A click sends the entry's kind and name.

export function render({ model }) {
  function createExampleCard({ name, title, description, image_url: imageUrl }) {
    const image = imageUrl
      ? createElement("img", { src: imageUrl, alt: "" })
      : createElement("div", { className: "image-placeholder" }, "+")
    const onclick = () => model.send_msg({ kind: "example", name })
    const text = [createElement("b", {}, title), createElement("span", {}, description)]
    return createElement("button", { className: "example", onclick }, image, ...text)
  }

  function createLessonButton([name, title], index) {
    const onclick = () => model.send_msg({ kind: "lesson", name })
    return createElement("button", { className: "lesson-button", onclick }, createElement("i", {}, index + 1), title)
  }

  return createElement(
    "div",
    { className: "gallery" },
    createElement("h2", {}, "Learn a coarse-grained model of a molecule, with its uncertainty"),
    createElement("div", { className: "example-grid" }, ...model.examples.map(createExampleCard)),
    createElement("h2", {}, "Lessons"),
    createElement("div", { className: "lesson-grid" }, ...Object.entries(model.lesson_titles).map(createLessonButton)),
  )
}
