# Every mitigation that needs no extra, on the three datasets. Keys: config/README.md.
# Methods: docs/mitigation.md. config/deep.yaml has the neural ones.
study: mitigation
title: Correcting the bias, and checking that the correction worked
seeds: 1
intervals: {budget: 9}

grid:
  datasets: [adult, german, compas]
  encodings: [numeric]
  samplers: [without-resampling]
  learners: [LR, GB, NB, SVM, MLP]
  sensitive_attribute: [removed]

# Logistic regression under every method that allows it, so that they meet on equal terms. Boosting
# under the cheap ones, and their own learners under the rest.
pipelines:
  - learners: [LR, GB]
    mitigations: [reweighing, massaging, preferential-sampling, uniform-sampling, suppression,
                  costs-parity, costs-opportunity, thresholds-parity, thresholds-opportunity,
                  thresholds-odds, reject-option, shifted-boundary]
  - learners: [LR]
    mitigations: [smote-multivariate, adasyn-multivariate, smote-tomek-multivariate,
                  smote-enn-multivariate, impact-remover, correlation-remover, fair-representations,
                  gradient-parity, gradient-opportunity, gradient-odds, costs-odds,
                  covariance-parity, covariance-odds, prejudice-remover]
  - {learners: [NB], mitigations: [modified-bayes, two-bayes, latent-bayes]}
  - {learners: [RF], mitigations: [fair-splits]}
  - {learners: [DT], mitigations: [leaf-relabelling]}
  - {learners: [LR], sensitive_attribute: [kept]}

choose: {bounds: [di>=0.8], maximise: accuracy, attribute_at_decision: false}

learners:
  DT: {parameters: {max_depth: 10}}
  RF: {parameters: {max_depth: 14}}

mitigations:
  adasyn-multivariate: &full {strengths: [1]}
  smote-tomek-multivariate: *full
  smote-enn-multivariate: *full
  gradient-opportunity: *full
  gradient-odds: *full
  costs-opportunity: &two {strengths: [0.6, 1]}
  costs-odds: *two

datasets:
  adult:
    preparation: &in-fold {fit: per-fold, missing: category}
  german:
    preparation: *in-fold
  compas:
    preparation: *in-fold
    # ProPublica counted deciles from 5 up as high risk.
    baseline: {score: decile_score, higher_is: unfavourable, threshold: 5}
    decision: {threshold: 0.5}
