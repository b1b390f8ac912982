"""The values of the `coordinates` setting. Settings modules import this one, so it imports nothing."""

COORDINATE_CHOICES = ("auto", "internal", "cartesian")
