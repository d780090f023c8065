# Snakemake looks for this beside the Snakefile.
rerun-incomplete: true # an interrupted run carries on
scheduler: greedy # the default solves an integer program after every job
nolock: true # the study takes a lock of its own, which a hard kill does not leave behind
rerun-triggers: [mtime] # the plan decides what is current, from content
