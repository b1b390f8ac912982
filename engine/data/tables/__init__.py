"""The table reader, and the numbers in its cells."""
