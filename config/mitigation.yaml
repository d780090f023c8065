# Every mitigation on the three datasets. Keys: config/README.md. Methods: docs/mitigation.md.
study: mitigation
title: Correcting the bias, and checking that the correction worked
seeds: 1
folds: 8  # with one seed, five would leave the intervals too few degrees of freedom

grid:
  datasets: [adult, german, compas]
  encodings: [numeric]
  samplers: [without-resampling]
  learners: [LR, GB, NB, SVM, MLP]
  sensitive_attribute: [removed]

# Boosting under the cheap methods, and logistic regression under the costly or linear ones.
pipelines:
  - learners: [GB]
    mitigations: [reweighing, massaging, preferential-sampling, suppression, thresholds-parity,
                  thresholds-opportunity, thresholds-odds, reject-option]
  - learners: [LR]
    mitigations: [smote-multivariate, adasyn-multivariate, smote-tomek-multivariate,
                  smote-enn-multivariate, impact-remover, correlation-remover, gradient-parity,
                  gradient-opportunity, gradient-odds, prejudice-remover]
  - {learners: [RF], mitigations: [fair-splits]}
  - {learners: [LR], sensitive_attribute: [kept]}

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
