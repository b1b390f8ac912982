"""Run files: the ZIP archive, the dataclass codec and the format migrations."""
