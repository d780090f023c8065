from snakemake.utils import min_version

from fairstudy.core.resources import ROOT
from fairstudy.workflow import console
from fairstudy.workflow import folder
from fairstudy.workflow import processes
from fairstudy.core.fingerprint import fingerprint
from fairstudy.workflow.load import open_plan
from fairstudy.workflow.resources import JobSizes
from fairstudy.workflow.plan import numbers
from fairstudy.workflow.training import Training

min_version("9.27")

# A config that names its study stands alone. Any other amends the thesis.
if "study" not in config:

    configfile: ROOT / "config/config.yaml"


is_job, is_dry = not workflow.is_main_process, workflow.output_settings.dryrun
plan = open_plan(config, workflow.configfiles, is_job, is_dry)
console.attach(workflow, plan.out)
processes.shield_interpreter()
study, training = plan.study, Training(plan)
needs = JobSizes(training)
ENV = ROOT / "envs/jobs.yaml"


wildcard_constraints:
    **dict.fromkeys("dataset splits seeds sampler learner mitigation".split(), r"[\w-]+"),


rule all:
    input:
        plan.results(),
        training.kept(),


onstart:
    processes.stop_on_signals()
    folder.prepare(training)


onsuccess:
    processes.drop_timers()


include: "workflow/rules/setup.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/resample.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/mitigation.smk"
include: "workflow/rules/metrics.smk"
include: "workflow/rules/analysis.smk"
include: "workflow/rules/report.smk"
