"""The functions that `engine` exports for creating, opening and comparing runs."""
