"""How a fitted object names what a model file must keep of it."""

from typing import Any, ClassVar, Self

from firstrate.core.catalogue import Catalogue


class Storable:
    """A model file holds such an object as its `KIND` and its `state`, and nothing else of it.

    Those names are a format that later releases must open. Classes and attributes may be renamed
    freely. A value of the state is plain data, an array, a sparse matrix or another `Storable`.
    """

    KIND: ClassVar[str]
    STATE: ClassVar[dict[str, str]] = {}
    """For each name in the file, the attribute that holds its value."""

    def state(self) -> dict[str, Any]:
        """What the object needs in order to serve, other than the catalogue."""
        present = {name: held_in for name, held_in in self.STATE.items() if hasattr(self, held_in)}
        return {name: getattr(self, held_in) for name, held_in in present.items()}

    @classmethod
    def from_state(cls, state: dict[str, Any], catalogue: Catalogue) -> Self:
        restored = cls.__new__(cls)
        for name in cls.STATE.keys() & state.keys():
            setattr(restored, cls.STATE[name], state[name])
        restored._restore(state, catalogue)
        return restored

    def _restore(self, state: dict[str, Any], catalogue: Catalogue) -> None:
        """Set the attributes that `STATE` does not name."""
