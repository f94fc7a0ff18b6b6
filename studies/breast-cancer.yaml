name: breast-cancer
kind: classification
description: >-
  Is a breast mass malignant, judging by the shape of its cell nuclei? Real measurements of 569 biopsies.
  A teaching example, not a diagnostic tool.

source:
  dataset: breast_cancer   # comes with scikit-learn
  citation: >-
    Wolberg, Street and Mangasarian, Breast Cancer Wisconsin (Diagnostic), 1995 (UCI Machine Learning Repository), as
    shipped with scikit-learn
  licence: CC BY 4.0

target: target
positive: malignant
# With no `features` every column is used, and with no `models` a small portfolio is tried and blended.
