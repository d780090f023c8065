"""All of an audit's findings, in the order in which a reader needs them."""

from collections.abc import Iterator, Mapping

import pandas as pd

from fairstudy.auditing.layout import is_pooled
from fairstudy.auditing.options import Options
from fairstudy.auditing.sentences import controls, gaps, hiring, models, outcomes, periods


def findings(tables: Mapping[str, pd.DataFrame], options: Options) -> Iterator[str]:
    """The answers to what was specially asked come first."""
    judged, groups = tables["gaps"], tables["groups"]
    if options.control:
        yield from controls.findings(tables["controls"], judged, options)
    if options.over:
        yield from periods.findings(tables["trend"], judged, options)
    if options.models:
        yield from models.findings(tables["comparison"])
    if options.stages:
        yield from outcomes.on_stages(judged)
    if options.has_classes:
        yield from outcomes.on_classes(judged, groups, options)
    if options.amount:
        yield from outcomes.on_amounts(judged, options)
    else:
        yield from gaps.findings(judged[is_pooled(judged, ["period"])], options.bounds())
    if options.control:
        yield controls.CAUTION
    if options.standard:
        yield from hiring.findings(groups, judged, options)
