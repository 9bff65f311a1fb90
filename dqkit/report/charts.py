"""The Altair charts of reports and widgets.

Each takes rows that are already aggregated, as `dqkit.report.drawing` prepares them. Importing
Altair takes longer than the rest of a report, so reports draw from the Vega-Lite specs in
`specs/`. After a change here, write those again with `python -m dqkit.report.charts`.
"""

import json
from collections.abc import Sequence
from typing import Any, TypeVar

import altair as alt

from dqkit.report.drawing import MEASURES, SPECS, Row

# The light values of the tokens in templates/tokens.css.
INK, MUTED, LINE, BEFORE, ACCENT = "#18202b", "#5b6573", "#e1e5eb", "#a9b3c1", "#2563b8"

_Chart = TypeVar("_Chart", bound=alt.TopLevelMixin)


def styled(chart: _Chart) -> _Chart:
    """Any chart in the house style, whose colours a report adapts to a dark theme."""
    labels: dict[str, Any] = {"labelColor": MUTED, "labelFontSize": 11, "titleColor": MUTED}
    configured: _Chart = chart.configure(
        font="Helvetica, Arial, sans-serif",
        background="transparent",
        padding=2,
        view={"stroke": None},
        axis={**labels, "gridColor": LINE, "domainColor": LINE, "tickColor": LINE},
        legend={**labels, "orient": "top"},
        header={"labelColor": INK, "labelFontSize": 13, "labelFontWeight": 600},
        mark={"color": ACCENT},
    )
    return configured


def quality(rows: Sequence[Row]) -> alt.FacetChart:
    """Completeness, validity and uniqueness of each column, before and after."""
    base = alt.Chart().encode(
        y=alt.Y("column:N", sort=None, title=None).axis(
            domain=False,
            ticks=False,
            labelColor=INK,
            labelFontSize=12,
            labelLimit=160,
            labelPadding=10,
        ),
        yOffset=alt.YOffset(
            "stage:N", scale=alt.Scale(domain=["Before", "After"], paddingInner=0.15)
        ),
        x=alt.X("share:Q", title=None)
        .scale(domain=[0, 1])
        .axis(format="%", values=[0, 0.5, 1], grid=False),
    )
    stage = alt.Scale(domain=["Before", "After"], range=[BEFORE, ACCENT])
    bars = base.mark_bar().encode(color=alt.Color("stage:N", scale=stage, title=None))
    labels = base.mark_text(align="left", dx=4, fontSize=10, color=MUTED, aria=False).encode(
        text="label:N"
    )
    panel = alt.layer(bars, labels, data=_data(rows)).properties(
        width=220, height={"step": 31, "for": "position"}
    )
    measure = alt.Column("measure:N", sort=list(MEASURES), title=None).header(labelAnchor="start")
    return styled(panel.facet(column=measure, spacing=22))


def histogram(rows: Sequence[Row]) -> alt.Chart:
    """How the numbers of a column are spread."""
    ticks = (
        "abs(datum.value) >= 1e4 ? replace(format(datum.value, '~s'), 'G', 'B')"
        " : format(datum.value, '~g')"
    )
    x = (
        alt.X("low:Q", title=None)
        .scale(zero=False, nice=False)
        .axis(tickCount=4, grid=False, labelExpr=ticks, labelFlush=True)
    )
    y = alt.Y("count:Q", title=None).axis(
        tickCount=2, labelExpr=ticks, tickMinStep=1, domain=False, ticks=False
    )
    bars: alt.Chart = alt.Chart(_data(rows), width=250, height=84).mark_rect(x2Offset=-1)
    return styled(bars.encode(x=x, x2="high:Q", y=y, y2=alt.datum(0)))


def frequencies(rows: Sequence[Row]) -> alt.Chart:
    """The most frequent values or patterns of a column."""
    # Bars are told apart by rank, since two long values can be cut to the same label.
    label = alt.Y("label:N", sort=None, title=None).axis(
        domain=False,
        ticks=False,
        labelLimit=200,
        labelExpr="slice(datum.value, indexof(datum.value, ' ') + 1)",
    )
    bars: alt.Chart = alt.Chart(_data(rows), width=220, height={"step": 18}).mark_bar()
    return styled(
        bars.encode(x=alt.X("count:Q", title=None).axis(tickCount=3, tickMinStep=1), y=label)
    )


def _data(rows: Sequence[Row]) -> dict[str, Any]:
    return {"values": list(rows)}


def specs() -> dict[str, dict[str, Any]]:
    """Each chart as Vega-Lite, without its data."""
    return {
        chart.__name__: {
            key: value
            for key, value in chart([]).to_dict().items()
            if key not in ("$schema", "data", "datasets")
        }
        for chart in (quality, histogram, frequencies)
    }


if __name__ == "__main__":
    for name, spec in specs().items():
        (SPECS / f"{name}.json").write_text(json.dumps(spec, indent=1) + "\n")
