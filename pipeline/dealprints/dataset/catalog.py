"""The files that describe a dataset to other programs, each made from its manifest."""

import hashlib
import json
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from dealprints.dataset.format_1 import ADDED_SINCE, RENAMED
from dealprints.dataset.manifest import FileEntry, Manifest
from dealprints.tables.columns import REFERENCES
from dealprints.tables.declaration import Column, Table, decimal_digits
from dealprints.tables.registry import BUILT_IN, by_subject, is_shipped

CHECKSUMS = "SHA256SUMS"
CATALOG = "catalog.sql"
DATAPACKAGE = "datapackage.json"
CARD = "README.md"  # of a release

_TITLE = "Dealprints: exact counts of contract bridge deals"
_FIELD_TYPES = {"float64": "number", "text": "string", "bool": "boolean"}


def descriptions(manifest: Manifest) -> dict[str, str]:
    """The text of each describing file, by its name."""
    return {
        CATALOG: catalog_sql(manifest),
        DATAPACKAGE: datapackage_json(manifest),
        CHECKSUMS: sha256sums(manifest),
    }


def sha256sums(manifest: Manifest) -> str:
    """The tables' files, as `sha256sum --check` reads them."""
    return "".join(f"{file.sha256}  {file.path}\n" for file in manifest.files)


def catalog_sql(manifest: Manifest) -> str:
    """A DuckDB view of each table. Files are listed, since HTTP has no glob; a path never holds a quote."""
    statements = [f"-- The dealprints dataset, {manifest.ranks} ranks. Run this in the dataset's folder.\n"]
    for name, table in manifest.tables.items():
        paths = ",\n".join(f"    '{file.path}'" for file in table.files)
        statements.append(f'CREATE OR REPLACE VIEW "{name}" AS SELECT * FROM read_parquet([\n{paths}\n]);\n')
    return "\n".join(statements)


def datapackage_json(manifest: Manifest) -> str:
    """A Data Package, version 2."""
    package = {
        "$schema": "https://datapackage.org/profiles/2.0/datapackage.json",
        "name": "dealprints",
        "title": _TITLE,
        "description": f"Every way that the suits can lie in four hands of {manifest.ranks} cards, counted.",
        "version": f"{manifest.format_version}.0.0",
        "keywords": ["contract bridge", "combinatorics", "probability"],
        "sources": [{"title": "Richard Pavlicek, Dealprints and Matrices (2003): the definitions"}],
        "resources": [
            _resource(name, file, manifest) for name, table in manifest.tables.items() for file in table.files
        ],
    }
    return json.dumps(package, indent=1) + "\n"


def _resource(name: str, file: FileEntry, manifest: Manifest) -> dict[str, Any]:
    """One for each file: a resource of several paths means their bytes joined, which is not Parquet.

    It gives no `bytes`: frictionless never measures a Parquet file, and would call any size wrong.
    """
    entry = manifest.tables[name]
    resource: dict[str, Any] = {
        "name": name if len(entry.files) == 1 else f"{name}-{entry.files.index(file):03}",
        "title": name,
        "type": "table",
        "path": file.path,
        "format": "parquet",
        "mediatype": "application/vnd.apache.parquet",
        "hash": f"sha256:{file.sha256}",
    }
    if table := described(name, manifest):
        resource["description"] = table.meaning
        resource["schema"] = {"fields": [_field(column, manifest.ranks) for column in table.columns]}
        if table.key:
            resource["schema"]["primaryKey"] = list(table.key)
        if foreign_keys := _foreign_keys(table, manifest):
            resource["schema"]["foreignKeys"] = foreign_keys
    return resource


def described(name: str, manifest: Manifest) -> Table | None:
    """A table as it was built, whatever has become of its declaration's file."""
    if declared := manifest.tables[name].declaration:
        columns = tuple(Column(*column) for column in declared["columns"])
        return Table(name, declared["description"], columns, None, key=tuple(declared["by"]))
    table = BUILT_IN.get(name)
    if table is None or manifest.format_version > 1:
        return table
    then = {now: old for old, now in RENAMED.get(name, {}).items()}
    kept = (column for column in table.columns if column.name not in ADDED_SINCE.get(name, ()))
    columns = tuple(replace(column, name=then.get(column.name, column.name)) for column in kept)
    return replace(table, columns=columns, key=tuple(then.get(each, each) for each in table.key))


def _foreign_keys(table: Table, manifest: Manifest) -> list[dict[str, Any]]:
    """Only into tables that the dataset has. A user's own table may mean anything by a name."""
    if manifest.format_version == 1 or not is_shipped(table.name):
        return []
    names = {column.name for column in table.columns}
    return [
        {"fields": list(fields), "reference": {"resource": other, "fields": list(key)}}
        for fields, (other, key) in REFERENCES.items()
        if names.issuperset(fields) and other != table.name and other in manifest.tables
    ]


def dataset_card(manifest: Manifest) -> str:
    """A release's README, whose front matter gives Hugging Face's viewer each table as a config."""
    lines = [
        "---",
        f"pretty_name: {json.dumps(_TITLE)}",
        "tags: [contract-bridge, combinatorics, probability]",
        "configs:",
    ]
    for name, entry in manifest.tables.items():
        lines += [f'- config_name: "{name}"', *["  default: true"] * (name == "patterns")]
        paths = json.dumps([file.path for file in entry.files])
        lines += ["  data_files:", "  - split: train", f"    path: {paths}"]
    digest = hashlib.sha256(manifest.to_json().encode()).hexdigest()
    lines += [
        *("---", "", f"# {_TITLE}", ""),
        "Weight rows by `probability`. `deals` and `hands` are exact counts.",
        "A table with `samples` holds estimates, each with its 95% interval.",
        "`datapackage.json` gives each column's type and meaning, and each table's keys.",
        "",
        f"Cite as: dealprints, version {version('dealprints')}, manifest.json SHA-256 `{digest}`.",
    ]
    for subject, names in by_subject(manifest.tables).items():
        lines += ["", f"## {subject}", "", "| Table | Rows | Holds |", "|---|--:|---|"]
        for name in names:
            meaning = table.meaning.replace("|", "\\|") if (table := described(name, manifest)) else ""
            lines.append(f"| `{name}` | {manifest.tables[name].rows:,} | {meaning} |")
    return "\n".join(lines) + "\n"


def _field(column: Column, ranks: int) -> dict[str, Any]:
    stored = f" Stored as DECIMAL({decimal_digits(ranks)},0)." if column.type == "deals" else ""
    return {
        "name": column.name,
        "type": "number" if column.type == "deals" else _FIELD_TYPES.get(column.type, "integer"),
        "description": column.meaning + stored,
        "constraints": {"required": not column.nullable},
    }
