"""For `panel serve apps/grainscope_app.py --address 127.0.0.1`."""

from explorer.tab import page

page().servable(title="Grainscope")
