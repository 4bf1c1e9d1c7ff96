from dealprints.archives.duplicates import duplicates
from dealprints.archives.fairness.audit import audit
from dealprints.archives.fairness.verdict import Audit
from dealprints.archives.importer import Imported, import_deals
from dealprints.archives.search import find, similar
from dealprints.cards.deals import Deal, Hand
from dealprints.cards.lookup import Lookup, show
from dealprints.cards.notation import Dealprint
from dealprints.cards.seats import Seat, Vulnerability
from dealprints.cards.shapes import Shape
from dealprints.combinations.lines import Combination, Line, suit
from dealprints.dataset.builder.run import build
from dealprints.dataset.fetch import fetch
from dealprints.dataset.sql import sql
from dealprints.dealing.boards import Board, Deals, deal
from dealprints.judging.agree import system_agree
from dealprints.judging.bid import system_bid
from dealprints.judging.match import system_match
from dealprints.plumbing.errors import DealprintsError, DealprintsWarning, InputError
from dealprints.queries.explain import Explanation, explain
from dealprints.queries.odds import odds
from dealprints.queries.result import Odds
from dealprints.relays.api import RelayPlan, relay_bid, relay_capacity, relay_plan, relay_score
from dealprints.relays.score import RelayScore
from dealprints.script_actions.run import run
from dealprints.sequences.check import system_check
from dealprints.sequences.tree import system_tree
from dealprints.splits.layouts import Layout, Split, split
from dealprints.tricks.comparison import Comparison
from dealprints.tricks.contracts import compare
from dealprints.tricks.leads import lead
from dealprints.tricks.solutions import solve
from dealprints.verification.run import verify

__version__: str
__all__ = [
    "Audit",
    "Board",
    "Combination",
    "Comparison",
    "Deal",
    "Dealprint",
    "DealprintsError",
    "DealprintsWarning",
    "Deals",
    "Explanation",
    "Hand",
    "Imported",
    "InputError",
    "Layout",
    "Line",
    "Lookup",
    "Odds",
    "RelayPlan",
    "RelayScore",
    "Seat",
    "Shape",
    "Split",
    "Vulnerability",
    "audit",
    "build",
    "compare",
    "deal",
    "duplicates",
    "explain",
    "fetch",
    "find",
    "import_deals",
    "lead",
    "odds",
    "relay_bid",
    "relay_capacity",
    "relay_plan",
    "relay_score",
    "run",
    "show",
    "similar",
    "solve",
    "split",
    "sql",
    "suit",
    "system_agree",
    "system_bid",
    "system_check",
    "system_match",
    "system_tree",
    "verify",
]
