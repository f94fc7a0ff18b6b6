name: book-energy
kind: anomaly
description:
  en: In which hours does a simulated house use energy abnormally, judged by a Gaussian for each column?
  pt-BR: Em que horas uma casa simulada usa energia de modo anormal, segundo uma gaussiana para cada coluna?

source:
  generate:   # each row is one hour of the same house
    seed: 42
    blocks:
      - {rows: 1000, columns: {consumption: {normal: [2.5, 0.4]}, peak: {normal: [3, 0.5]}, status: normal}}
      - {rows: 15, columns: {consumption: {normal: [5.5, 0.3]}, peak: {normal: [6, 0.4]}, status: odd}}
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

target: status   # the Gaussians are fitted on the normal rows alone
positive: odd
split: {method: none}
models: [gaussian]
epsilon: 0.0001   # a density, in the data's units

labels:
  consumption: {en: Consumption, pt-BR: Consumo}
  peak: {en: Peak demand, pt-BR: Pico de demanda}
  status: {en: Status, pt-BR: Situação}
