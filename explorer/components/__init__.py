"""Panel components that run in the browser. They take plain values and callbacks, and know no session."""
