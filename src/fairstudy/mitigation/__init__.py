"""Bias mitigation as scikit-learn classifiers that wrap another. See docs/mitigation.md."""

from fairstudy.mitigation.base import Mitigation
from fairstudy.mitigation.features import CorrelationRemover, DisparateImpactRemover, Suppression
from fairstudy.mitigation.labels import Massaging, PreferentialSampling, Reweighing
from fairstudy.mitigation.post import PostProcessing
from fairstudy.mitigation.prejudice import PrejudiceRemover
from fairstudy.mitigation.reduction import ExponentiatedGradient
from fairstudy.mitigation.reject import RejectOption
from fairstudy.mitigation.splits import FairSplits
from fairstudy.mitigation.synthesis import Synthesis
from fairstudy.mitigation.thresholds import GroupThresholds

__all__ = [
    "CorrelationRemover",
    "DisparateImpactRemover",
    "ExponentiatedGradient",
    "FairSplits",
    "GroupThresholds",
    "Massaging",
    "Mitigation",
    "PostProcessing",
    "PreferentialSampling",
    "PrejudiceRemover",
    "RejectOption",
    "Reweighing",
    "Suppression",
    "Synthesis",
]
