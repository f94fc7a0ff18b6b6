# After a post on the Data Universe blog. Take out `features` and `models` to see what the other columns add.
name: rent
kind: regression
description:
  en: How much of a flat's rent does its floor area explain?
  pt-BR: Quanto do aluguel de um apartamento se explica pela sua área?

source:
  url: https://raw.githubusercontent.com/cerqueiralex/machine-learning-previsao-aluguel/HEAD/dataset.csv
  mirror: rent/dataset.csv
  citation:
    en: >-
      The Data Universe blog's table of rents (cerqueiralex/machine-learning-previsao-aluguel). It resembles the
      Munich rent survey of 1999, but its origin is not confirmed
    pt-BR: >-
      Tabela de aluguéis do blog Data Universe (cerqueiralex/machine-learning-previsao-aluguel). Parece a pesquisa de
      aluguéis de Munique de 1999, mas a origem não foi confirmada
  licence:
    en: unknown
    pt-BR: desconhecida

target: valor_aluguel
features: [area_m2]
split: {method: random, test: 0.2, seed: 42}   # the rows of scikit-learn's train_test_split
models: [linear]

labels:   # the source names no currency
  valor_aluguel: {en: Rent, pt-BR: Aluguel}
  area_m2: {en: Floor area (m²), pt-BR: Área (m²)}
  ano_construcao: {en: Year of building, pt-BR: Ano de construção}
  codigo_localidade: {en: Location code, pt-BR: Código da localidade}
  numero_banheiros: {en: Bathrooms, pt-BR: Banheiros}
  numero_cozinhas: {en: Kitchens, pt-BR: Cozinhas}
  codigo_bairro: {en: District code, pt-BR: Código do bairro}
