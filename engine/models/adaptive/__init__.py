"""Adaptive sequential refinement (Schöberl, doctoral thesis, 2020, chapter 4)."""
