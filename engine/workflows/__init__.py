"""Procedures that consist of several runs."""
