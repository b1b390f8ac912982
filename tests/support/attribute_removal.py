"""Simulating a version of a library that lacks an attribute."""


def remove_attribute(monkeypatch, owner, name):
    """Remove `name` from `owner` and from every class that it inherits from, until the test ends."""
    owner_class = owner if isinstance(owner, type) else type(owner)
    assert hasattr(owner, name)
    for each in dict.fromkeys([owner, *owner_class.__mro__]):
        if name in getattr(each, "__dict__", ()):
            monkeypatch.delattr(each, name)
