"""A catalogue's resolving set, in words."""

from collections.abc import Iterator

from firstrate.content.hypercube.resolving import resolving_set
from firstrate.errors import InputError
from firstrate.serving.matching import ID_PREFIX
from firstrate.serving.served_catalogue import ServedCatalogue
from firstrate.serving.text import listed


def describe_resolving_set(
    catalogue: ServedCatalogue, among: int | None, seed: int
) -> Iterator[str]:
    known = catalogue.most_rated
    rows = known[catalogue.attributes[known].any(axis=1)][:among]
    if not len(rows):
        raise InputError("No item has an attribute, so there is no hypercube to resolve.")
    items, verdict, inseparable = resolving_set(catalogue.attributes[rows], seed)
    names = catalogue.attribute_names
    if verdict == "yes":
        yield f"These {len(items)} items resolve all {len(names)} attributes:"
    else:
        if verdict == "no":
            yield f"These items cannot resolve all {len(names)} attributes. They do not separate:"
            yield from (f"  {listed([names[j] for j in group])}" for group in inseparable)
        else:
            yield f"Whether these items resolve all {len(names)} attributes is unknown."
            yield "The solver reached its limit."
        yield f"These {len(items)} tell apart all tastes that the {len(rows):,} together do:"
    for row in rows[sorted(items)]:
        yield f"  {catalogue.titles[row]}   {ID_PREFIX}{catalogue.items[row]}"
