"""The state that panels read and write: the fit, its replay, the selection and links. Panels know only this."""
