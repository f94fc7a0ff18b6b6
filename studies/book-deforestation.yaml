name: book-deforestation
kind: classification
description:
  en: Is a simulated plot of forest at risk, given its area and its distance from a road?
  pt-BR: Um trecho simulado de floresta está em risco, dadas a sua área e a sua distância de uma estrada?

source:
  generate:
    seed: 42
    rows: 500
    columns:
      forest_area: {randint: [10, 100]}
      road_distance: {randint: [1, 20]}
  citation:
    en: >-
      Simulated data, after a worked example in Palhares Jr. et al., Inteligência Artificial: Aprendizagem de Máquina
      (IFAM, 2025, doi:10.5281/zenodo.15333838)
    pt-BR: >-
      Dados simulados, segundo um exemplo de Palhares Jr. et al., Inteligência Artificial: Aprendizagem de Máquina
      (IFAM, 2025, doi:10.5281/zenodo.15333838)
  licence:
    en: Simulated values, after the credited book
    pt-BR: Valores simulados, segundo o livro citado

prepare:
  - derive:
      at_risk: CASE WHEN forest_area < 60 AND road_distance < 10 THEN 1 ELSE 0 END

target: at_risk
positive: 1
features: [forest_area, road_distance]   # with two features, the report draws the decision boundary
treatment: none                          # unscaled, as in the book
split: {method: random, test: 0.3, seed: 42}
models:
  - logistic: {C: 1}
  # A weak rival, so that the report compares their ROC curves. Add knn or gaussian_nb to see the logistic model lose.
  - tree: {max_depth: 1}

labels:
  at_risk:
    name: {en: Deforestation risk, pt-BR: Risco de desmatamento}
    values:
      0: {en: not at risk, pt-BR: sem risco}
      1: {en: at risk, pt-BR: em risco}
  forest_area: {en: Forest area, pt-BR: Área de floresta}
  road_distance: {en: Distance from a road, pt-BR: Distância até a estrada}
