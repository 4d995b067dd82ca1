"""A client of searchd's REST API, for NumPy, pandas and Arrow."""

from searchd._client import Client, Collection
from searchd._transport import Error
from searchd._types import Filter, Hit, Id, SearchOptions, SearchResult, Stats, Written

__all__ = [
    "Client",
    "Collection",
    "Error",
    "Filter",
    "Hit",
    "Id",
    "SearchOptions",
    "SearchResult",
    "Stats",
    "Written",
]
