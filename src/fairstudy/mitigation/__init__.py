"""Bias mitigation as scikit-learn classifiers that wrap another. See docs/mitigation.md."""

from fairstudy.mitigation.adversarial import AdversarialDebiasing
from fairstudy.mitigation.base import Mitigation
from fairstudy.mitigation.bayes import LatentBayes, ModifiedBayes, TwoBayes
from fairstudy.mitigation.costs import FairCosts
from fairstudy.mitigation.covariance import CovarianceConstraint
from fairstudy.mitigation.fairgan import FairGAN
from fairstudy.mitigation.features import CorrelationRemover, DisparateImpactRemover, Suppression
from fairstudy.mitigation.labels import Massaging, PreferentialSampling, Reweighing
from fairstudy.mitigation.post import PostProcessing
from fairstudy.mitigation.prejudice import PrejudiceRemover
from fairstudy.mitigation.reduction import ExponentiatedGradient
from fairstudy.mitigation.reject import RejectOption
from fairstudy.mitigation.relabelling import LeafRelabelling
from fairstudy.mitigation.representations import FairRepresentations
from fairstudy.mitigation.shifted import ShiftedBoundary
from fairstudy.mitigation.splits import FairSplits
from fairstudy.mitigation.synthesis import Synthesis
from fairstudy.mitigation.thresholds import GroupThresholds
from fairstudy.mitigation.uniform import UniformSampling

__all__ = [
    "AdversarialDebiasing",
    "CorrelationRemover",
    "CovarianceConstraint",
    "DisparateImpactRemover",
    "ExponentiatedGradient",
    "FairCosts",
    "FairGAN",
    "FairRepresentations",
    "FairSplits",
    "GroupThresholds",
    "LatentBayes",
    "LeafRelabelling",
    "Massaging",
    "Mitigation",
    "ModifiedBayes",
    "PostProcessing",
    "PreferentialSampling",
    "PrejudiceRemover",
    "RejectOption",
    "Reweighing",
    "ShiftedBoundary",
    "Suppression",
    "Synthesis",
    "TwoBayes",
    "UniformSampling",
]
