name: grid-load
kind: regression
description:
  en: Tomorrow's mean electricity load, in MW, in each of the four subsystems of Brazil's grid.
  pt-BR: A carga média de energia de amanhã, em MW, em cada um dos quatro subsistemas da rede elétrica do Brasil.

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
  - {unique: [din_instante, id_subsistema]}

time: date
group: subsystem
target: load_tomorrow

prepare:
  - rename: {din_instante: date, id_subsistema: subsystem, val_cargaenergiamwmed: load}
  - select: [date, subsystem, load]
  # Six days before today is a week before tomorrow.
  - lag: {columns: load, back: [1 day, 6 days, 7 days, 13 days]}
  - rolling: {columns: load, over: 7 days}
  - future: {column: load, ahead: 1 day}
  - derive:
      weekday: dayname(forecast_for)
      # The subsystems differ sixfold in size, so a weekend's effect is a share of the load, not a number of MW.
      load_before_saturday: load * (weekday = 'Saturday')::int
      load_before_sunday: load * (weekday = 'Sunday')::int
      load_before_monday: load * (weekday = 'Monday')::int

exclude: [weekday]
baselines:
  same weekday last week: load_6_days_ago
models: [linear]

labels:
  load_tomorrow: {en: Tomorrow's load (MW), pt-BR: Carga de amanhã (MW)}
  load: {en: Load (MW), pt-BR: Carga (MW)}
  load_before_saturday: {en: Load on the eve of a Saturday (MW), pt-BR: Carga na véspera de sábado (MW)}
  load_before_sunday: {en: Load on the eve of a Sunday (MW), pt-BR: Carga na véspera de domingo (MW)}
  load_before_monday: {en: Load on the eve of a Monday (MW), pt-BR: Carga na véspera de segunda (MW)}
  date: {en: Date, pt-BR: Data}
  subsystem:
    name: {en: Subsystem, pt-BR: Subsistema}
    values:
      N: {en: North, pt-BR: Norte}
      NE: {en: Northeast, pt-BR: Nordeste}
      S: {en: South, pt-BR: Sul}
      SE: {en: Southeast and Centre-West, pt-BR: Sudeste e Centro-Oeste}
  same weekday last week: {en: same weekday last week, pt-BR: o mesmo dia da semana passada}
