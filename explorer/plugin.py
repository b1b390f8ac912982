"""What the explorer adds to the engine's runs. The engine imports it through the entry point `grainscope.plugins`."""

from engine.runs.exporter_registry import Exporter, register_exporter, register_structure_widget

register_exporter(Exporter("html", "explorer.app.static.page:export_html", protocol=None))
register_structure_widget("explorer.compat.nglview:create_nglview_widget")
