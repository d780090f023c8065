# The study of Valentim (2019). Keys: config/README.md. Definitions: config/builtin.yaml.
study: thesis
title: "Assessing the fairness of intelligent systems: the thesis study"
seeds: 30
folds: 5
intervals: {budget: 24}

grid:
  datasets: [adult, german, compas]
  encodings: [integer, one-hot]
  samplers: [without-resampling, undersampling-label, oversampling-label, undersampling-protected,
             oversampling-protected, undersampling-multivariate, oversampling-multivariate]
  learners: [DT, RF]
  sensitive_attribute: [kept, removed]

# Spark MLlib orders categories by their count of class 1, not by their rate. It also merges
# sibling leaves that predict alike, which changes a forest's votes but no single tree's decisions.
learners:
  DT: {parameters: {category_order: count}}
  RF: {parameters: {category_order: count, merge_leaves: true}}

replication:
  published: config/thesis/published.csv
  findings: config/thesis/findings.yaml
  splits: 30
  seeds: 3
  # What the thesis ran. Add to the grid above, not to this one.
  grid:
    datasets: [adult, german, compas]
    encodings: [integer, one-hot]
    samplers: [without-resampling, undersampling-label, oversampling-label, undersampling-protected,
               oversampling-protected, undersampling-multivariate, oversampling-multivariate]
    learners: [DT, RF]
    sensitive_attribute: [kept, removed]
