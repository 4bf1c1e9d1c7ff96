from dataclasses import replace

from dealprints.sampling import sampler, search


def always_search(monkeypatch):
    """Draw through the count even where plain rejection would be quicker."""
    monkeypatch.setattr(sampler, "_SHUFFLING_STEPS", 10**9)


def narrow_the_search(monkeypatch, **limits):
    """Make countable filters too costly to deal directly, so that exact odds can judge the search."""
    for name in ("_QUICK", "_CAREFUL", "_DEEP", "_UTMOST"):
        effort = getattr(search, name)
        monkeypatch.setattr(search, name, replace(effort, limits=replace(search.FIRST_LOOK, **limits)))
