"""The page, the notebook display, the server, the file dialog and the static export."""
