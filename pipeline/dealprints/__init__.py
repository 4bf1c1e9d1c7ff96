"""The mathematics of contract bridge deals. The names in `__all__` are the whole public interface."""

from importlib import import_module
from typing import Any

__version__ = "1.0.0"

# Each public name and its module, which loads on first use so that `import dealprints` stays instant.
_HOMES = {
    "Deal": "cards.deals",
    "DealprintsError": "errors",
    "DealprintsWarning": "errors",
    "InputError": "errors",
    "build": "dataset.building",
    "verify": "verification.running",
    "sql": "dataset.querying",
    "fetch": "dataset.fetching",
    "show": "cards.lookup",
    "odds": "counting.answers",
    "deal": "dealing.drawing",
    "explain": "counting.explaining",
    "import_deals": "archives.importing",
    "find": "archives.searching",
    "similar": "archives.searching",
    "duplicates": "archives.repeats",
    "audit": "archives.auditing",
    "split": "splits.layouts",
    "relay_capacity": "relays.api",
    "relay_plan": "relays.api",
    "relay_score": "relays.api",
    "relay_bid": "relays.api",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dealprints' has no attribute {name!r}")
    return getattr(import_module(f"dealprints.{_HOMES[name]}"), name)
