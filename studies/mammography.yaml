name: mammography
kind: anomaly
description:
  en: Can calcifications in mammograms be found by learning only what normal tissue looks like?
  pt-BR: É possível achar calcificações em mamografias aprendendo apenas como é o tecido normal?

source:
  url: https://raw.githubusercontent.com/jbrownlee/Datasets/master/mammography.csv
  mirror: anomalies/mammography.csv
  header: false
  citation:
    en: Woods, Doss, Bowyer, Solka, Priebe and Kegelmeyer (1993); copy kept by Jason Brownlee
    pt-BR: Woods, Doss, Bowyer, Solka, Priebe e Kegelmeyer (1993); cópia mantida por Jason Brownlee
  licence:
    en: unknown
    pt-BR: desconhecida

target: column 7
positive: 1
split: {method: random, test: 0.2, seed: 42, stratify: true}

# Folds of the training rows choose between the two, and tune the threshold for F1.
models: [multivariate_gaussian, isolation_forest]
seed: 0   # of the folds and the forest

labels:
  column 1: {en: Image measure 1, pt-BR: Medida da imagem 1}
  column 2: {en: Image measure 2, pt-BR: Medida da imagem 2}
  column 3: {en: Image measure 3, pt-BR: Medida da imagem 3}
  column 4: {en: Image measure 4, pt-BR: Medida da imagem 4}
  column 5: {en: Image measure 5, pt-BR: Medida da imagem 5}
  column 6: {en: Image measure 6, pt-BR: Medida da imagem 6}
  column 7: {en: Calcification, pt-BR: Calcificação}
