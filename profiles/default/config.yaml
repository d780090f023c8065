# Snakemake looks for this beside the Snakefile.
rerun-incomplete: true # an interrupted run carries on
scheduler: greedy # the default solves an integer program after every job
