"""The data dictionary of the manual. Run as a program, this prints it."""

from dealprints.reports.markdown import as_markdown
from dealprints.reports.reference_sections import data_dictionary
from dealprints.tables.registry import FULL_DECK, TABLES

COMMAND = "python -m dealprints.reports.dictionary > docs/data-dictionary.md"


def dictionary_page() -> str:
    notice = f"<!-- Made from the declarations in pipeline/dealprints/tables by: {COMMAND} -->\n\n"
    return notice + as_markdown(data_dictionary(TABLES.values(), FULL_DECK))


if __name__ == "__main__":
    print(dictionary_page(), end="")
