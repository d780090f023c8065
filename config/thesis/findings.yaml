# The findings of Valentim (2019), in our words. Each part names a check in
# fairstudy.thesis.claims. `about` lists the datasets it was claimed for, if not all.
- topic: RQ1
  statement: Encoding matters less than sampler or learner, and neither encoding wins everywhere
  parts:
    - {check: encoding_matters_least}
    - {check: neither_encoding_wins}
- topic: RQ2
  statement: Sampling on the label makes predictions less fair than no sampling
  parts:
    - {check: label_sampling_is_less_fair}
- topic: RQ2
  statement: The fairest sampler is one on the protected attribute, or undersampling on both
  parts:
    - {check: protected_sampling_is_fairest}
- topic: RQ3
  statement: Removing the sensitive attribute costs little BCR, and helps on Adult and German
  parts:
    - {check: removal_costs_little}
    - {check: removal_helps, about: [adult, german]}
- topic: RQ3
  statement: "Removal can backfire: for COMPAS trees, and after multivariate undersampling"
  parts:
    - {check: removal_backfires_for_trees, about: [compas]}
    - {check: removal_backfires_after_multivariate}
- topic: RQ4
  statement: Models trained after multivariate sampling, on data with zero SPD, are still unfair
  parts:
    - {check: balanced_data_gives_unfair_models}
- topic: RQ4
  statement: On COMPAS, under the other five samplers, every configuration has an SPD ratio above 1
  parts:
    - {check: models_widen_the_gap, about: [compas]}
- topic: Learner
  statement: Forests have better BCR and are less fair than trees, except under GE
  parts:
    - {check: forests_perform_better}
    - {check: forests_are_less_fair}
    - {check: forests_are_fairer_under_ge}
- topic: Metrics
  statement: GE tracks performance across configurations; SPD and DI can rank the same change in opposite ways
  parts:
    - {check: ge_tracks_performance}
    - {check: spd_and_di_disagree}
- topic: 80% rule
  statement: No Adult configuration passes the 80% rule on mean DI; most German ones do
  parts:
    - {check: none_pass_four_fifths, about: [adult]}
    - {check: most_pass_four_fifths, about: [german]}
