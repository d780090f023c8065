# Every stage on a small grid, to check a set-up.
study: quick
title: A quick study of German Credit
seeds: 2
grid:
  datasets: [german]
  samplers: [without-resampling, undersampling-multivariate]
