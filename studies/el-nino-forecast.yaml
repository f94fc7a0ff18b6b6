name: el-nino-forecast
kind: forecast
description:
  en: The sea's temperature off Peru and Ecuador, in °C, where El Niño shows, for each of the next six months.
  pt-BR: >-
    A temperatura do mar na costa do Peru e do Equador, em °C, onde o El Niño aparece, em cada um dos próximos seis
    meses.

source:
  dataset: elnino  # comes with statsmodels: a row for each year from 1950 to 2010, and a column for each month
  citation:
    en: NOAA National Weather Service, ERSST.v3b, region Niño 1+2
    pt-BR: NOAA National Weather Service, ERSST.v3b, região Niño 1+2
  licence:
    en: Public domain
    pt-BR: Domínio público

checks:
  - {column: temperature, min: 15, max: 35}

prepare:
  - melt: {keep: YEAR, names: month, values: temperature}
  - timestamp: {year: YEAR, month: month}

time: date
target: temperature
horizon: 6 months

# Back to 1993, so that the great El Niño of 1997-98 is tested. The years after it stay so close to the usual season
# that the month's mean does as well there.
backtest: {windows: 20, step: 11}

labels:
  date: {en: Month, pt-BR: Mês}
  temperature: {en: Sea temperature (°C), pt-BR: Temperatura do mar (°C)}
