name: wine-pca
kind: pca
description:
  en: How few components summarise 13 chemical measurements of 178 Italian wines?
  pt-BR: Quantos componentes bastam para resumir 13 medidas químicas de 178 vinhos italianos?

source:
  dataset: wine
  citation:
    en: >-
      M. Forina et al., PARVUS; Wine recognition data, UCI Machine Learning Repository, as shipped with scikit-learn
    pt-BR: >-
      M. Forina et al., PARVUS; Wine recognition data, UCI Machine Learning Repository, como distribuído com o
      scikit-learn
  licence:
    en: as distributed with scikit-learn; see the UCI repository for its terms
    pt-BR: como distribuído com o scikit-learn; veja os termos no repositório da UCI

exclude: [target]   # the cultivar is not a measurement
components: 0.95    # as many as reach 95% of the variance; or a count, such as 2

labels:
  alcohol: {en: Alcohol, pt-BR: Álcool}
  malic_acid: {en: Malic acid, pt-BR: Ácido málico}
  ash: {en: Ash, pt-BR: Cinzas}
  alcalinity_of_ash: {en: Alkalinity of ash, pt-BR: Alcalinidade das cinzas}
  magnesium: {en: Magnesium, pt-BR: Magnésio}
  total_phenols: {en: Total phenols, pt-BR: Fenóis totais}
  flavanoids: {en: Flavonoids, pt-BR: Flavonoides}
  nonflavanoid_phenols: {en: Non-flavonoid phenols, pt-BR: Fenóis não flavonoides}
  proanthocyanins: {en: Proanthocyanins, pt-BR: Proantocianidinas}
  color_intensity: {en: Colour intensity, pt-BR: Intensidade da cor}
  hue: {en: Hue, pt-BR: Matiz}
  od280/od315_of_diluted_wines: {en: OD280/OD315 ratio, pt-BR: Razão OD280/OD315}
  proline: {en: Proline, pt-BR: Prolina}
