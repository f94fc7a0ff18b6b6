name: book-clusters
kind: clustering
description:
  en: Does k-means find four groups of simulated points without being told how many there are?
  pt-BR: O k-means encontra quatro grupos de pontos simulados sem saber de antemão quantos são?

source:
  generate:
    seed: 42
    blocks:
      - {rows: 50, by: row, columns: {x: {normal: [2, 1]}, y: {normal: [2, 1]}}}
      - {rows: 50, by: row, columns: {x: {normal: [8, 1]}, y: {normal: [3, 1]}}}
      - {rows: 50, by: row, columns: {x: {normal: [4, 1]}, y: {normal: [7, 1]}}}
      - {rows: 50, by: row, columns: {x: {normal: [8, 1]}, y: {normal: [8, 1]}}}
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

treatment: none   # x and y share a unit, so they are left unscaled
k: auto

labels:
  x: {en: Coordinate x, pt-BR: Coordenada x}
  y: {en: Coordinate y, pt-BR: Coordenada y}
