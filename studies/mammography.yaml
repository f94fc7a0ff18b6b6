name: mammography
kind: anomaly
description: Can calcifications in mammograms be found by learning only what normal tissue looks like?

source:
  url: https://raw.githubusercontent.com/jbrownlee/Datasets/master/mammography.csv
  mirror: anomalies/mammography.csv
  header: false
  citation: Woods, Doss, Bowyer, Solka, Priebe and Kegelmeyer (1993); copy kept by Jason Brownlee
  licence: unknown

target: column 7
positive: 1
split: {method: random, test: 0.2, seed: 42, stratify: true}

# Folds of the training rows choose between the two, and tune the threshold for F1.
models: [multivariate_gaussian, isolation_forest]
seed: 0   # of the folds and the forest
