name: rio-negro
kind: forecast
description:
  en: >-
    The level of the Rio Negro at Manaus, in metres, for each of the next 30 days, and its chance of passing the 29 m
    flood mark.
  pt-BR: >-
    O nível do rio Negro em Manaus, em metros, em cada um dos próximos 30 dias, e a chance de ele passar da marca de
    cheia de 29 m.

source:
  url: https://raw.githubusercontent.com/davidscamurca/nivel-rio-negro/HEAD/data/rio-negro-data.json
  mirror: rivers/rio-negro-data.json
  citation:
    en: >-
      Porto de Manaus, daily level of the Rio Negro, as transcribed by davidscamurca,
      https://github.com/davidscamurca/nivel-rio-negro
    pt-BR: >-
      Porto de Manaus, nível diário do Rio Negro, transcrito por davidscamurca,
      https://github.com/davidscamurca/nivel-rio-negro
  licence:
    en: MIT for the transcription; the port states none.
    pt-BR: MIT para a transcrição; o porto não informa nenhuma.

prepare:
  - rename: {data: date, nivel_rio: level}

time: date
target: level
horizon: 30 days
thresholds: [29]

labels:
  date: {en: Date, pt-BR: Data}
  level: {en: River level (m), pt-BR: Nível do rio (m)}
