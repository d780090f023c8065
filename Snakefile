import sys

from snakemake.utils import min_version

from fairstudy.errors import FairstudyError
from fairstudy.resources import ROOT
from fairstudy.workflow.fingerprint import fingerprint
from fairstudy.workflow.load import load
from fairstudy.workflow.plan import Plan, numbers
from fairstudy.workflow.training import Training

min_version("9.27")

# A config that names its study stands alone. Any other amends the thesis.
if "study" not in config:

    configfile: ROOT / "config/config.yaml"


try:
    study = load(config)
except FairstudyError as error:
    print(error, file=sys.stderr)
    sys.exit(2)
plan = Plan(study)
training = Training(plan)
ENV = ROOT / "envs/environment.yaml"


wildcard_constraints:
    **dict.fromkeys(["dataset", "sampler", "learner", "mitigation", "splits", "seeds"], r"[\w-]+"),


rule all:
    input:
        f"{plan.out}/report.html",


onstart:
    plan.prepare_folder()


include: "workflow/rules/data.smk"
include: "workflow/rules/resample.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/mitigation.smk"
include: "workflow/rules/metrics.smk"
include: "workflow/rules/analysis.smk"
include: "workflow/rules/report.smk"
