"""Errors, types, settings, executors and atomic writes. Every other package may import this one."""
