name: grid-load-forecast
kind: forecast
description:
  en: The mean electricity load of each of the next 14 days, in MW, in the four subsystems of Brazil's grid.
  pt-BR: >-
    A carga média de energia em cada um dos próximos 14 dias, em MW, nos quatro subsistemas da rede elétrica
    brasileira.

source:
  url: https://ons-aws-prod-opendata.s3.amazonaws.com/dataset/carga_energia_di/CARGA_ENERGIA_{year}.csv
  years: 2018-now
  mirror: ons-load/CARGA_ENERGIA_{year}.csv
  citation:
    en: >-
      ONS (Operador Nacional do Sistema Elétrico), daily load by subsystem,
      https://dados.ons.org.br/dataset/carga-energia
    pt-BR: >-
      ONS (Operador Nacional do Sistema Elétrico), carga diária por subsistema,
      https://dados.ons.org.br/dataset/carga-energia
  licence:
    en: CC BY, as reported by those who reuse it
    pt-BR: CC BY, segundo quem os reutiliza

checks:
  - {column: val_cargaenergiamwmed, min: 0}

prepare:
  - rename: {din_instante: date, id_subsistema: subsystem, val_cargaenergiamwmed: load}

time: date
group: subsystem
target: load
horizon: 14 days
holidays: BR

labels:
  date: {en: Date, pt-BR: Data}
  load: {en: Mean load (MW), pt-BR: Carga média (MW)}
  subsystem:
    name: {en: Subsystem, pt-BR: Subsistema}
    values:
      "N": {en: North, pt-BR: Norte}
      NE: {en: Northeast, pt-BR: Nordeste}
      S: {en: South, pt-BR: Sul}
      SE: {en: Southeast and Centre-West, pt-BR: Sudeste e Centro-Oeste}
