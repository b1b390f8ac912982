"""The default conditions for peptides. Settings modules import these, so this module imports nothing."""

DEFAULT_TEMPERATURE_K = 330.0
DEFAULT_FORCE_FIELD: tuple[str, ...] = ("amber96.xml", "amber96_obc.xml")
"""AMBER ff96 with OBC implicit solvent."""
