"""Systems to count: a small one whose faults are known, and random ones."""

from pathlib import Path

from dealprints.cards.calls import BIDS

NOTRUMP = Path(__file__).with_name("notrump.toml")

_TESTS = (
    lambda rng: f"hcp {rng.choice(['>=', '<='])} {rng.randint(7, 14)}",
    lambda rng: f"points = {rng.randint(5, 10)}:{rng.randint(12, 18)}",
    lambda rng: f"{rng.choice('shdc')}.length >= {rng.randint(3, 5)}",
    lambda rng: f"{rng.choice('shdc')}.stoppers = {rng.randint(0, 1)}",
    lambda rng: f"{rng.choice('sh')}.keycards = {rng.choice(['0,3', '1,4', '2'])}",
    lambda rng: f"losers <= {rng.randint(6, 8)}",
    lambda rng: rng.choice(["balanced", "not balanced", "hs.length >= 4", "s.length > h.length"]),
    lambda rng: rng.choice(["position = 1", "vul = us", "h.cards = Q", "c.top5 >= 2"]),
)


def random_system(rng, folder):
    """Three rounds of three rules each, of which some are for Pass and some share a call."""

    def rules(last):
        bids = BIDS[BIDS.index(last) + 1 if last else 0 :][:4]
        calls = [rng.choice([*bids, "Pass"]) for _ in range(3)]
        whens = [
            rng.choice([" and ", " or "]).join(each(rng) for each in rng.sample(_TESTS, 2)) for _ in calls
        ]
        written = (f'{{ call = "{call}", when = "{when}" }}' for call, when in zip(calls, whens, strict=True))
        return [call for call in dict.fromkeys(calls) if call != "Pass"], f"[{', '.join(written)}]"

    openings, text = rules(None)
    lines, waiting = [f"opening = {text}", "[after]"], [[call] for call in openings]
    for auction in waiting:
        calls, text = rules(auction[-1])
        lines.append(f'"{"-".join(auction)}" = {text}')
        waiting += [[*auction, call] for call in calls if len(auction) < 2]
    return written(folder, "\n".join(lines))


def written(folder, text):
    (path := folder / "mine.toml").write_text(text, encoding="utf-8")
    return path
