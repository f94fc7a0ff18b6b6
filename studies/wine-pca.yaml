name: wine-pca
kind: pca
description: How few components summarise 13 chemical measurements of 178 Italian wines?

source:
  dataset: wine
  citation: M. Forina et al., PARVUS; Wine recognition data, UCI Machine Learning Repository, as shipped with scikit-learn
  licence: as distributed with scikit-learn; see the UCI repository for its terms

exclude: [target]   # the cultivar is not a measurement
components: 0.95    # as many as reach 95% of the variance; or a count, such as 2
