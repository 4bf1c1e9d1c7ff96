from hypothesis import strategies as st

from dealprints.cards.deals import deal_of
from dealprints.cards.notation import Dealprint
from dealprints.cards.shapes import all_shapes


@st.composite
def dealprints(draw):
    """Any dealprint, drawn by its shapes, so that wild ones come up as often as flat ones."""
    undealt, shapes = [13] * 4, []
    for _ in range(4):
        fitting = [shape for shape in all_shapes() if all(map(int.__le__, shape, undealt))]
        shapes.append(draw(st.sampled_from(fitting)))
        undealt = [cards - taken for cards, taken in zip(undealt, shapes[-1], strict=True)]
    return Dealprint(*shapes)


@st.composite
def deals(draw):
    holdings = [[0] * 4 for _ in range(4)]
    for place, card in enumerate(draw(st.permutations(range(52)))):
        holdings[place // 13][card // 13] |= 1 << card % 13
    return deal_of(holdings)
