name: amazon-fires
kind: forecast
description:
  en: The fires that satellites will see in the Amazon biome, in each of the next six months.
  pt-BR: Os focos de fogo que os satélites vão detectar no bioma Amazônia em cada um dos próximos seis meses.

source:
  # The table is an export of this page, and has no known address of its own.
  # Save the biome's monthly table under the path below, and name the folder that holds it with --mirror.
  url: http://queimadas.dgi.inpe.br/queimadas/portal-static/estatisticas_estados/
  mirror: inpe-fires/amazonia.csv
  missing: "-"  # the months before the first count, and those to come
  citation:
    en: >-
      INPE (Instituto Nacional de Pesquisas Espaciais), Programa Queimadas, fire foci of the reference satellite
    pt-BR: >-
      INPE (Instituto Nacional de Pesquisas Espaciais), Programa Queimadas, focos de queimada do satélite de
      referência
  licence:
    en: Not stated for this export; check with INPE before redistributing.
    pt-BR: Não informada nesta exportação; consulte o INPE antes de redistribuir.

prepare:
  - rename: {column 1: year}
  - drop_columns: Total
  - melt: {keep: year, names: month, values: fires}
  - timestamp: {year: year, month: month}

time: date
target: fires
horizon: 6 months
incomplete: 1  # The table is saved during its last month.

labels:
  date: {en: Month, pt-BR: Mês}
  fires: {en: Fires detected (foci), pt-BR: Queimadas detectadas (focos)}
