"""Whatever a caller passes, the answer is a result or one of our exceptions."""

import inspect
import pickle

import pytest

import dealprints

pytestmark = pytest.mark.filterwarnings("ignore::dealprints.DealprintsWarning")

DEAL = "N:AKQJT98765432... .AKQJT98765432.. ..AKQJT98765432. ...AKQJT98765432"
WEST = "w=...AKQJT98765432"
# For each function, arguments with which it is quickly done.
CALLS = {
    "audit": {"sources": "one.pbn"},
    "build": {"tables": "shapes", "ranks": 2, "dry_run": True},
    "compare": {"filter": None, "contracts": ["7C W", "6C W"], "n": 2, "preset": WEST},
    "deal": {"n": 1},
    "duplicates": {"sources": "one.pbn"},
    "explain": {},
    "fetch": {"url": "nowhere", "tables": "shapes"},
    "find": {"filter": "s.balanced", "sources": "one.pbn"},
    "import_deals": {"sources": "one.pbn", "into": "archive"},
    "lead": {"filter": None, "contract": "7NT S", "n": 2, "preset": WEST},
    "odds": {},
    "relay_bid": {"scheme": "stayman-relay", "south": "4432"},
    "relay_capacity": {},
    "relay_plan": {"ask": "3C"},
    "relay_score": {"scheme": "nothing"},
    "run": {"script": "one.dlr"},
    "show": {"what": "4432"},
    "similar": {"what": DEAL, "sources": "one.pbn"},
    "solve": {"sources": DEAL},
    "split": {"missing": 4},
    "sql": {"query": "SELECT 1"},
    "suit": {"north": "AQ", "south": "xx"},
    "system_agree": {"system": "silent", "sources": "one.pbn"},
    "system_bid": {"system": "silent", "sources": "one.pbn"},
    "system_check": {"system": "silent"},
    "system_match": {"a": "silent", "b": "silent", "n": 16},
    "system_tree": {"system": "silent"},
    "verify": {},
}


def test_every_function_is_tried():
    assert sorted(CALLS) == [
        name for name in dealprints.__all__ if inspect.isfunction(getattr(dealprints, name))
    ]


@pytest.mark.parametrize("name", CALLS)
def test_an_argument_of_the_wrong_type(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "one.pbn").write_text(f'[Deal "{DEAL}"]\n')
    (tmp_path / "one.dlr").write_text("produce 1\n")
    function, refused, raw = getattr(dealprints, name), 0, []
    parameters = inspect.signature(function).parameters
    for spoiled in parameters:
        for value in (None, 1.5, object(), b"x", [None]):
            if (name, spoiled) == ("build", "dry_run") or value is parameters[spoiled].default:
                continue
            given = CALLS[name] | {spoiled: value}
            listed = [key for key, each in parameters.items() if each.kind is not each.KEYWORD_ONLY]
            try:
                function(
                    *(given.get(key, parameters[key].default) for key in listed),
                    **{key: each for key, each in given.items() if key not in listed},
                )
            except dealprints.DealprintsError:
                refused += 1
            except Exception as error:
                raw.append((spoiled, value, error))
    assert refused and not raw


def test_the_message_names_the_argument():
    with pytest.raises(dealprints.InputError, match=r"odds\(\) cannot take 1.5 as its 'system'"):
        dealprints.odds("s.opening = 1NT", system=1.5)


def test_a_public_function_can_go_to_another_process():
    assert pickle.loads(pickle.dumps(dealprints.odds)) is dealprints.odds


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["odds", "--given", "s.hcp > 14", "--given", "s.balanced"], "--given can be given only once: join"),
        (["deal", "--dealer", "n", "--dealer=s"], "--dealer can be given only once\n"),
        (["relay", "plan", "--ask", "2C", "--ask", "1C"], "--ask can be given only once\n"),
    ],
)
def test_a_repeated_option_is_not_dropped(cli, arguments, message):
    outcome = cli(*arguments)
    assert (outcome.status, outcome.out) == (2, "") and message in outcome.err
