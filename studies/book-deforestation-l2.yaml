name: book-deforestation-l2
kind: classification
description:
  en: Is a simulated region at risk of deforestation? Logistic regression with an L2 penalty, on fifty rows.
  pt-BR: >-
    Uma região simulada corre risco de desmatamento? Regressão logística com penalidade L2, em cinquenta linhas.

source:
  generate:
    seed: 42
    rows: 50
    columns:
      rain: {normal: [200, 60]}
      population_density: {normal: [80, 30]}
      trees: {normal: [1000, 200]}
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
      at_risk: CASE WHEN rain < 150 OR population_density > 110 OR trees < 800 THEN 1 ELSE 0 END

target: at_risk
positive: 1
features: [rain, population_density, trees]
treatment: none   # unscaled, as in the book
split: {method: random, test: 0.25, seed: 42}
models:
  - logistic: {penalty: l2, C: 1}   # a smaller C shrinks the weights more; a list of values is searched

labels:
  at_risk:
    name: {en: Deforestation risk, pt-BR: Risco de desmatamento}
    values:
      0: {en: not at risk, pt-BR: sem risco}
      1: {en: at risk, pt-BR: em risco}
  rain: {en: Rain, pt-BR: Chuva}
  population_density: {en: Population density, pt-BR: Densidade populacional}
  trees: {en: Number of trees, pt-BR: Número de árvores}
