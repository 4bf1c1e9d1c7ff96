from dealprints.cli.filter_options import FilterArgument, OpponentsOption, SolveCountOption, SystemOption
from dealprints.conditions.tree import DEALS_TO_SOLVE

EXAMPLE = 'dealprints explain "ns.hcp = 15:17; s.hs.length >= 5;"'


def command(
    filter: FilterArgument = None,
    system: SystemOption = "standard",
    opponents: OpponentsOption = None,
    n: SolveCountOption = DEALS_TO_SOLVE,
) -> None:
    """Read a filter back in plain words, and say whether it can be counted exactly."""
    from dealprints.queries.explain import explain

    print(explain(filter, system=system, opponents=opponents, n=n).text)
