import re

import pytest

from dealprints.reports.charts import Series, bar_chart, column_chart


def sizes(chart):
    return [float(size) for size in re.findall(r'<i class="series\d" style="--size:([\d.]+)"', chart)]


def test_two_series_share_one_scale_and_get_a_legend():
    chart = bar_chart("Hands", ["a", "b"], Series("seen", [10, 40]), Series("expected", [20, 0]), number=str)
    assert sizes(chart) == [0.25, 0.5, 1, 0]
    assert "</i>seen</span>" in chart
    assert "</i>40</span>" in chart


def test_columns_are_drawn_against_round_ticks():
    chart = column_chart("Points", range(3), Series("", [0.02, 0.094, 0.05]))
    assert re.findall(r"<span>([\d.]+%)</span>", chart) == ["0%", "2%", "4%", "6%", "8%", "10%"]
    assert sizes(chart) == [0.2, 0.94, 0.5]


@pytest.mark.parametrize("chart", [bar_chart, column_chart])
def test_nothing_but_zeros_and_labels_that_look_like_tags(chart):
    html = chart("<b>", ["<b>"], Series("<b>", [0]), Series('"<b>', [0]))
    assert sizes(html) == [0, 0]
    assert "<b>" not in html
