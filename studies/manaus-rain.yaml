name: manaus-rain
kind: classification
description:
  en: >-
    Will at least 1 mm of rain fall in Manaus tomorrow? A forecast from the hourly readings of one weather station.
  pt-BR: >-
    Vai chover pelo menos 1 mm em Manaus amanhã? Uma previsão feita com as leituras horárias de uma estação
    meteorológica.

source:
  url: https://portal.inmet.gov.br/uploads/dadoshistoricos/{year}.zip
  years: 2013-now
  member: "*_A101_*.CSV"  # each zip holds every station; A101 is Manaus
  mirror: inmet/*_A101_*_01-01-{year}_*.CSV
  missing: [-9999]
  aliases:  # headers that changed over the years
    date: [DATA (YYYY-MM-DD), Data]
    hour: [HORA (UTC), Hora UTC]
    radiation: [RADIACAO GLOBAL (W/m²), RADIACAO GLOBAL (Kj/m²)]  # unused, as its unit is in doubt
  citation:
    en: INMET (Instituto Nacional de Meteorologia), automatic station A101, Manaus
    pt-BR: INMET (Instituto Nacional de Meteorologia), estação automática A101, Manaus
  licence:
    en: Not stated; check with INMET before redistributing.
    pt-BR: Não informada; consulte o INMET antes de redistribuir.

checks:
  - {column: "PRECIPITAÇÃO TOTAL, HORÁRIO (mm)", min: 0, max: 200}
  - {column: "UMIDADE RELATIVA DO AR, HORARIA (%)", min: 0, max: 100}

time: date
target: tomorrow
positive: wet

prepare:
  - rename:
      PRECIPITAÇÃO TOTAL, HORÁRIO (mm): rain
      TEMPERATURA DO AR - BULBO SECO, HORARIA (°C): temperature
      TEMPERATURA DO PONTO DE ORVALHO (°C): dew_point
      UMIDADE RELATIVA DO AR, HORARIA (%): humidity
      PRESSAO ATMOSFERICA AO NIVEL DA ESTACAO, HORARIA (mB): pressure
  - timestamp: {date: date, hour: hour, from_zone: UTC, to_zone: America/Manaus}
  - resample:
      every: day
      min_coverage: 22  # hours; a day with fewer is unknown, never dry
      columns:
        rain: sum
        temperature: mean
        hottest: max(temperature)
        dew_point: mean
        humidity: mean
        pressure: mean
  - derive:
      today: CASE WHEN rain >= 1 THEN 'wet' ELSE 'dry' END
  - rolling: {columns: rain, over: [7 days, 30 days], statistic: mean}
  - calendar: season
  - future: {column: today, ahead: 1 day}

models: [logistic]

labels:
  tomorrow:
    name: {en: Tomorrow's weather, pt-BR: Tempo de amanhã}
    values:
      wet: {en: wet, pt-BR: chuvoso}
      dry: {en: dry, pt-BR: seco}
  today:
    name: {en: Today's weather, pt-BR: Tempo de hoje}
    values:
      wet: {en: wet, pt-BR: chuvoso}
      dry: {en: dry, pt-BR: seco}
  date: {en: Date, pt-BR: Data}
  rain: {en: Rain (mm), pt-BR: Chuva (mm)}
  temperature: {en: Mean temperature (°C), pt-BR: Temperatura média (°C)}
  hottest: {en: Highest temperature (°C), pt-BR: Temperatura máxima (°C)}
  dew_point: {en: Dew point (°C), pt-BR: Ponto de orvalho (°C)}
  humidity: {en: Relative humidity (%), pt-BR: Umidade relativa (%)}
  pressure: {en: Air pressure (mbar), pt-BR: Pressão atmosférica (mbar)}
