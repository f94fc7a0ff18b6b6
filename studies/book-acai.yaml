name: book-acai
kind: regression
description: Does the açaí harvest grow with the rain? Five simulated seasons, fitted exactly and by gradient descent.

source:
  rows:
    rain: [120, 80, 150, 90, 110]   # mm
    yield: [55, 32, 63, 40, 52]     # kg
  citation: >-
    Simulated data, after a worked example in Palhares Jr. et al., Inteligência Artificial: Aprendizagem de Máquina
    (IFAM, 2025, doi:10.5281/zenodo.15333838)
  licence: Made-up teaching values, after the credited book

target: yield
features: [rain]
split: {method: none}   # five rows are too few to hold any out

# Least squares gives the exact line. The report's cost curves show how near each learning rate gets in 100 epochs.
models:
  - linear
  - gradient_descent: {learning_rate: [0.1, 0.01, 0.0001], epochs: 100}
