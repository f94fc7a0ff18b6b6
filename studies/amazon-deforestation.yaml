name: amazon-deforestation
kind: regression
description:
  en: The area of forest, in km², that each municipality of the Legal Amazon will clear next year.
  pt-BR: A área de floresta, em km², que cada município da Amazônia Legal vai desmatar no ano que vem.

source:
  # The table is an export of this portal's PRODES dashboard, and has no known address of its own.
  # Save the export by municipality under the path below, and name the folder that holds it with --mirror.
  url: https://terrabrasilis.dpi.inpe.br/
  mirror: prodes/by-municipality/*.csv
  citation:
    en: INPE (Instituto Nacional de Pesquisas Espaciais), PRODES, through TerraBrasilis
    pt-BR: INPE (Instituto Nacional de Pesquisas Espaciais), PRODES, pelo TerraBrasilis
  licence:
    en: Not stated for this export; check with INPE before redistributing.
    pt-BR: Não informada nesta exportação; consulte o INPE antes de redistribuir.

checks:
  - {column: areakm, min: 0}
  - {unique: [year, geocode_ibge]}

time: year
group: geocode_ibge  # municipalities in different states share names
target: cleared_next_year

prepare:
  - rename: {areakm: cleared}
  - filter: year > 2007
    why: The rows of 2007 hold all the clearing up to that year, not one year's.
  - rolling: {columns: cleared, over: 3 years, min_coverage: 1}
  - future: {column: cleared, ahead: 1 year}

features: [cleared, cleared_mean_3_years, state]
models: [linear]

map: geocode_ibge

labels:
  cleared_next_year: {en: Area cleared next year (km²), pt-BR: Área desmatada no ano seguinte (km²)}
  cleared: {en: Area cleared this year (km²), pt-BR: Área desmatada no ano (km²)}
  cleared_mean_3_years: {en: Mean area cleared over 3 years (km²), pt-BR: Média desmatada em 3 anos (km²)}
  state: {en: State, pt-BR: Estado}
  year: {en: Year, pt-BR: Ano}
  geocode_ibge: {en: Municipality, pt-BR: Município}
