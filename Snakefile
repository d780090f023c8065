from snakemake.utils import min_version

from fairstudy.core.resources import ROOT
from fairstudy.workflow import console, housekeeping, processes
from fairstudy.workflow.load import open_plan

min_version("9.27")

# A config that names its study stands alone. Any other amends the thesis.
if "study" not in config:

    configfile: ROOT / "config/config.yaml"


is_job, is_dry = not workflow.is_main_process, workflow.output_settings.dryrun
plan = open_plan(config, workflow.configfiles, is_job, is_dry)
console.attach(workflow, plan.out)
processes.shield_interpreter()
ENV = ROOT / "envs/jobs.yaml"


wildcard_constraints:
    job=r"[\w+-]+",


rule all:
    input:
        plan.targets(),


onstart:
    processes.stop_on_signals()
    housekeeping.prepare(plan)


onsuccess:
    processes.drop_timers()


include: "workflow/rules/setup.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/metrics.smk"
include: "workflow/rules/report.smk"
