// Stops a data range from following the data, as Bokeh's pan and zoom tools do.
function markRangeAsUserSet(range) {
  requireMembers(range, "Range", "have_updated_interactively").have_updated_interactively = true
}

function resetRanges(figure) {
  requireMembers(figure, "Plot", "reset").reset.emit()
}
