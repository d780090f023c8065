# Every mitigation on the three datasets. Keys: config/README.md. Methods: docs/mitigation.md.
study: mitigation
title: Correcting the bias, and checking that the correction worked
seeds: 1
folds: 10

grid:
  datasets: [adult, german, compas]
  encodings: [numeric]
  samplers: [without-resampling]
  learners: [LR, GB, NB, SVM, MLP]
  sensitive_attribute: [kept, removed]

# Boosting under the cheap methods, and logistic regression under the costly ones.
pipelines:
  - learners: [GB]
    sensitive_attribute: [removed]
    mitigations: [reweighing, massaging, preferential-sampling, suppression, thresholds-parity,
                  thresholds-opportunity, thresholds-odds, reject-option]
  - learners: [LR]
    sensitive_attribute: [removed]
    mitigations: [smote-multivariate, adasyn-multivariate, smote-tomek-multivariate,
                  smote-enn-multivariate, impact-remover, correlation-remover, gradient-parity,
                  gradient-opportunity, gradient-odds, prejudice-remover]
  - learners: [RF]
    sensitive_attribute: [removed]
    mitigations: [fair-splits]

choose: {bounds: [di>=0.8], maximise: accuracy, attribute_at_decision: false}

learners:
  RF: {parameters: {max_depth: 14}}

mitigations:
  adasyn-multivariate: &full {strengths: [1]}
  smote-tomek-multivariate: *full
  smote-enn-multivariate: *full
  gradient-opportunity: *full
  gradient-odds: *full

datasets:
  adult:
    preparation: &in-fold {fit: per-fold, missing: category}
  german:
    preparation: *in-fold
  compas:
    preparation: *in-fold
    baseline: {score: decile_score, higher_is: unfavourable}
