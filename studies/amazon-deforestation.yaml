name: amazon-deforestation
kind: regression
description: The area of forest, in km², that each municipality of the Legal Amazon will clear next year.

source:
  # The table is an export of this portal's PRODES dashboard, and has no known address of its own.
  # Save the export by municipality under the path below, and name the folder that holds it with --mirror.
  url: https://terrabrasilis.dpi.inpe.br/
  mirror: prodes/by-municipality/*.csv
  citation: INPE (Instituto Nacional de Pesquisas Espaciais), PRODES, through TerraBrasilis
  licence: Not stated for this export; check with INPE before redistributing.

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
