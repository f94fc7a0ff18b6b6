name: grid-load
kind: regression
description: Tomorrow's mean electricity load, in MW, in each of the four subsystems of Brazil's grid.

source:
  url: https://ons-aws-prod-opendata.s3.amazonaws.com/dataset/carga_energia_di/CARGA_ENERGIA_{year}.csv
  years: 2018-now
  mirror: ons-load/CARGA_ENERGIA_{year}.csv
  citation: ONS (Operador Nacional do Sistema Elétrico), daily load by subsystem, https://dados.ons.org.br/dataset/carga-energia
  licence: CC BY, as reported by those who reuse it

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
