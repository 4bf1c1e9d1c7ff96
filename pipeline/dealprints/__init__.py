"""The mathematics of contract bridge deals. The names in `__all__` are the whole public interface."""

import importlib as _importlib
import typing as _typing

__version__ = "2.0.0"

# Each module loads on the first use of one of its names, so that `import dealprints` stays instant.
# `__init__.pyi` lists the same names for type checkers and editors.
_NAMES = {
    "archives.duplicates": ["duplicates"],
    "archives.fairness.audit": ["audit"],
    "archives.fairness.verdict": ["Audit"],
    "archives.importer": ["Imported", "import_deals"],
    "archives.search": ["find", "similar"],
    "cards.deals": ["Deal", "Hand"],
    "cards.lookup": ["Lookup", "show"],
    "cards.notation": ["Dealprint"],
    "cards.seats": ["Seat", "Vulnerability"],
    "cards.shapes": ["Shape"],
    "combinations.lines": ["Combination", "Line", "suit"],
    "dataset.builder.run": ["build"],
    "dataset.fetch": ["fetch"],
    "dataset.sql": ["sql"],
    "dealing.boards": ["Board", "Deals", "deal"],
    "judging.agree": ["system_agree"],
    "judging.bid": ["system_bid"],
    "judging.match": ["system_match"],
    "plumbing.errors": ["DealprintsError", "DealprintsWarning", "InputError"],
    "queries.explain": ["Explanation", "explain"],
    "queries.odds": ["odds"],
    "queries.result": ["Odds"],
    "relays.api": ["RelayPlan", "relay_capacity", "relay_plan", "relay_score", "relay_bid"],
    "relays.score": ["RelayScore"],
    "script_actions.run": ["run"],
    "sequences.check": ["system_check"],
    "sequences.tree": ["system_tree"],
    "splits.layouts": ["Layout", "Split", "split"],
    "tricks.comparison": ["Comparison"],
    "tricks.contracts": ["compare"],
    "tricks.leads": ["lead"],
    "tricks.solutions": ["solve"],
    "verification.run": ["verify"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> _typing.Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'dealprints' has no attribute {name!r}")
    public = getattr(_importlib.import_module(f"dealprints.{_HOMES[name]}"), name)
    if not isinstance(public, type):
        public = _importlib.import_module("dealprints.plumbing.boundary").guarded(public)
        public.__module__ = __name__  # where pickle will find this very object
    return globals().setdefault(name, public)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
