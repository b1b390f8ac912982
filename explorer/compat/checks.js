// Throws unless `owner` has each of the members, and returns `owner`. No getter is invoked.
function requireMembers(owner, ownerName, ...names) {
  for (const name of names) {
    if (!(name in Object(owner))) {
      throw new Error(`BokehJS ${Bokeh.version} has no ${ownerName}.${name}, which explorer.compat requires.`)
    }
  }
  return owner
}
