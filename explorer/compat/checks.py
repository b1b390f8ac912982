"""Checks that a library still has the private attributes that this package uses."""

from importlib.metadata import version


class CompatibilityError(RuntimeError):
    """The installed version of a library lacks a private attribute. `library` is the name of its distribution."""

    def __init__(self, library: str, attribute_path: str) -> None:
        super().__init__(library, attribute_path)
        self.library = library
        self.attribute_path = attribute_path

    def __str__(self) -> str:
        return (
            f"{self.library} {version(self.library)} has no {self.attribute_path}, which explorer.compat requires. "
            f"Install a version of {self.library} that Grainscope's requirements allow."
        )


def require_attributes(library: str, owner: object, *names: str) -> None:
    """`owner` is a module, a class or an instance."""
    for name in names:
        if not hasattr(owner, name):
            owner_name = getattr(owner, "__name__", type(owner).__name__)
            raise CompatibilityError(library, f"{owner_name}.{name}")
