"""General-purpose samplers and estimators. No module here depends on molecular data."""
