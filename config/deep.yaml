# The neural methods beside two that need no extra. First run `pip install ".[deep]"` in a clone.
# Keys: config/README.md. Methods: docs/mitigation.md.
study: deep
title: Adversarial debiasing and FairGAN
seeds: 1
intervals: {budget: 9}

grid:
  datasets: [adult, german, compas]
  encodings: [numeric]
  samplers: [without-resampling]
  learners: [LR]
  sensitive_attribute: [removed]

# One learner for all, so that the methods are compared on equal terms.
pipelines:
  - mitigations: [adversarial-parity, adversarial-opportunity, adversarial-odds, fairgan,
                  costs-parity, prejudice-remover]

choose: {bounds: [di>=0.8], maximise: accuracy, attribute_at_decision: false}

datasets:
  adult:
    preparation: &in-fold {fit: per-fold, missing: category}
  german:
    preparation: *in-fold
  compas:
    preparation: *in-fold
