"""A table that is made in parts: which of them are staged already, and which are yet to make.

A part is staged under the range of its numbers. A table that can grow also has its published rows staged as
one more part, so that no row is made twice, whether the table is to be larger or smaller.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from dealprints.dataset.builder.plan import Step, fingerprint
from dealprints.dataset.commit import stage_once, staging_folder
from dealprints.dataset.encoders.encoded import Encoded
from dealprints.dataset.store import Store
from dealprints.tables.declaration import Parts
from dealprints.tables.registry import TABLES

_RECEIPT = re.compile(r"(made|published)-(\d+)-(\d+)\.receipt")


@dataclass(frozen=True)
class Span:
    """The numbers of one part."""

    numbers: range
    published: bool = False

    @property
    def name(self) -> str:
        return f"{'published' if self.published else 'made'}-{self.numbers.start}-{self.numbers.stop}"


@dataclass(frozen=True)
class PartPlan:
    step: Step
    parts: Parts

    @classmethod
    def of(cls, step: Step) -> "PartPlan | None":
        parts = TABLES[step.name].parts if step.name in TABLES else None
        return cls(step, parts) if parts else None

    @property
    def grows(self) -> bool:
        return isinstance(self.parts.count, str)

    @property
    def count(self) -> int:
        count = self.parts.count
        return int(self.step.made_from["config"][count]) if isinstance(count, str) else count

    @property
    def folder(self) -> str:
        return self._folder_for(self.step.made_from)

    def _folder_for(self, made_from: Mapping[str, Any]) -> str:
        """The rows of a table that grows depend on its version, and not on its size, code or files."""
        if not self.grows:
            return self.step.folder
        config = {key: value for key, value in made_from.get("config", {}).items() if key != self.parts.count}
        lasting = {**made_from, "config": config, "code": {}, "files": {}}
        return staging_folder(self.step.name, fingerprint(self.step.name, lasting))

    def keep_published(self, store: Store) -> None:
        """Stage the rows that the dataset holds, if they are whole and of the same making."""
        entry = self.step.entry
        if self.grows and entry and self._folder_for(entry.made_from) == self.folder:
            file = entry.files[0]
            if not store.fault(file) and (data := store.location.read_bytes(file.path)):
                name = Span(range(file.rows), published=True).name
                stage_once(store, self.folder, name, lambda: Encoded(data, file.rows))

    def staged(self, store: Store) -> Iterator[Span]:
        for path in store.files_under(self.folder):
            if found := _RECEIPT.fullmatch(path.rpartition("/")[2]):
                yield Span(range(int(found[2]), int(found[3])), found[1] == "published")

    def has_spare_rows(self, store: Store) -> bool:
        return any(part.numbers.stop > self.count for part in self.staged(store))

    def cover(self, store: Store, force: bool) -> list[Span]:
        """Parts that hold every number, in order. Staged ones may overlap, and may go past the count."""
        waiting = [part for part in self.staged(store) if not (force and part.published)]
        waiting.sort(key=lambda part: part.numbers.start, reverse=True)
        chosen, done, size = [], 0, self.parts.size
        known = self.parts.known()
        while done < self.count:
            reached = []
            while waiting and waiting[-1].numbers.start <= done:
                reached.append(waiting.pop())
            part = max(reached, key=lambda part: part.numbers.stop, default=None)
            if part is None or part.numbers.stop <= done:
                part = Span(
                    range(done, min(known if done < known else done - done % size + size, self.count))
                )
            chosen.append(part)
            done = part.numbers.stop
        return chosen
