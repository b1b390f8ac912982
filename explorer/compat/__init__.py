"""Every use of a private or undocumented part of Bokeh, Panel, HoloViews or nglview.

Importing a module of this package patches nothing. Each function checks that its target exists, and raises
`CompatibilityError` otherwise.
"""
