name: book-acai
kind: regression
description:
  en: >-
    Does the açaí harvest grow with the rain? Five simulated seasons, fitted exactly and by gradient descent. The
    book prints the line 2.76 + 0.43x, which only illustrates the idea and is not the least-squares fit of these
    five points. That is 0.367 + 0.437x, so 130 mm of rain gives 57.1 kg here and 58.7 kg by the book's line.
  pt-BR: >-
    A colheita de açaí cresce com a chuva? Cinco safras simuladas, ajustadas de forma exata e por gradiente
    descendente. O livro traz a reta 2,76 + 0,43x, que só ilustra a ideia e não é o ajuste de mínimos quadrados
    destes cinco pontos. Esse ajuste é 0,367 + 0,437x; por isso, 130 mm de chuva dão 57,1 kg aqui e 58,7 kg pela
    reta do livro.

source:
  rows:
    rain: [120, 80, 150, 90, 110]
    yield: [55, 32, 63, 40, 52]
  citation:
    en: >-
      Simulated data, after a worked example in Palhares Jr. et al., Inteligência Artificial: Aprendizagem de Máquina
      (IFAM, 2025, doi:10.5281/zenodo.15333838)
    pt-BR: >-
      Dados simulados, segundo um exemplo de Palhares Jr. et al., Inteligência Artificial: Aprendizagem de Máquina
      (IFAM, 2025, doi:10.5281/zenodo.15333838)
  licence:
    en: Made-up teaching values, after the credited book
    pt-BR: Valores didáticos inventados, segundo o livro citado

target: yield
features: [rain]
split: {method: none}   # five rows are too few to hold any out

# Least squares gives the exact line. The report's cost curves show how near each learning rate gets in 100 epochs.
# The rate 2.1 is too high on purpose: it diverges, and is left out of the choice with a warning.
# For a parabola, write `- linear: {degree: 2}`.
models:
  - linear
  - gradient_descent: {learning_rate: [0.1, 0.01, 0.0001, 2.1], epochs: 100}

labels:
  rain: {en: Rain (mm), pt-BR: Chuva (mm)}
  yield: {en: Açaí yield (kg), pt-BR: Produção de açaí (kg)}
