// The models of the first document on the page.
function listBokehModels() {
  const [bokehDocument] = requireMembers(Bokeh, "Bokeh", "documents").documents
  return [...requireMembers(bokehDocument, "Document", "all_models").all_models]
}
