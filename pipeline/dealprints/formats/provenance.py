"""Where dealt boards came from, as their files state it."""

from collections.abc import Sequence
from dataclasses import dataclass

from dealprints import __version__


@dataclass(frozen=True, slots=True)
class Provenance:
    """What it takes to deal the same boards again."""

    seed: int | str
    filter: str
    presets: Sequence[str] = ()
    system: str | None = None
    dealer: str | None = None
    vulnerable: str | None = None
    options: Sequence[tuple[str, str]] = ()  # further labels and values

    def facts(self) -> dict[str, str]:
        """Labels and values for people, without the options that were not given."""
        facts = {
            "Seed": str(self.seed),
            "Release": f"dealprints {__version__}",
            "Filter": self.filter.strip() or "(none)",
            "Presets": " ".join(self.presets),
            "System": self.system,
            "Dealer": self.dealer,
            "Vulnerable": self.vulnerable,
            **dict(self.options),
        }
        return {label: value for label, value in facts.items() if value}
