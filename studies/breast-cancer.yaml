name: breast-cancer
kind: classification
description:
  en: >-
    Is a breast mass malignant, judging by the shape of its cell nuclei? Real measurements of 569 biopsies. A
    teaching example, not a diagnostic tool.
  pt-BR: >-
    Um nódulo de mama é maligno, a julgar pela forma dos núcleos das suas células? Medidas reais de 569 biópsias. Um
    exemplo didático, não uma ferramenta de diagnóstico.

source:
  dataset: breast_cancer   # comes with scikit-learn
  citation:
    en: >-
      Wolberg, Street and Mangasarian, Breast Cancer Wisconsin (Diagnostic), 1995 (UCI Machine Learning Repository),
      as shipped with scikit-learn
    pt-BR: >-
      Wolberg, Street e Mangasarian, Breast Cancer Wisconsin (Diagnostic), 1995 (UCI Machine Learning Repository),
      como distribuído com o scikit-learn
  licence: CC BY 4.0

target: target
positive: malignant
# With no `features` every column is used, and with no `models` a small portfolio is tried and blended.

labels:
  target:
    name: {en: Diagnosis, pt-BR: Diagnóstico}
    values:
      malignant: {en: malignant, pt-BR: maligno}
      benign: {en: benign, pt-BR: benigno}
  mean radius: {en: Mean radius, pt-BR: Média de raio}
  radius error: {en: Standard error of radius, pt-BR: Erro padrão de raio}
  worst radius: {en: Worst radius, pt-BR: Pior valor de raio}
  mean texture: {en: Mean texture, pt-BR: Média de textura}
  texture error: {en: Standard error of texture, pt-BR: Erro padrão de textura}
  worst texture: {en: Worst texture, pt-BR: Pior valor de textura}
  mean perimeter: {en: Mean perimeter, pt-BR: Média de perímetro}
  perimeter error: {en: Standard error of perimeter, pt-BR: Erro padrão de perímetro}
  worst perimeter: {en: Worst perimeter, pt-BR: Pior valor de perímetro}
  mean area: {en: Mean area, pt-BR: Média de área}
  area error: {en: Standard error of area, pt-BR: Erro padrão de área}
  worst area: {en: Worst area, pt-BR: Pior valor de área}
  mean smoothness: {en: Mean smoothness, pt-BR: Média de suavidade}
  smoothness error: {en: Standard error of smoothness, pt-BR: Erro padrão de suavidade}
  worst smoothness: {en: Worst smoothness, pt-BR: Pior valor de suavidade}
  mean compactness: {en: Mean compactness, pt-BR: Média de compacidade}
  compactness error: {en: Standard error of compactness, pt-BR: Erro padrão de compacidade}
  worst compactness: {en: Worst compactness, pt-BR: Pior valor de compacidade}
  mean concavity: {en: Mean concavity, pt-BR: Média de concavidade}
  concavity error: {en: Standard error of concavity, pt-BR: Erro padrão de concavidade}
  worst concavity: {en: Worst concavity, pt-BR: Pior valor de concavidade}
  mean concave points: {en: Mean concave points, pt-BR: Média de pontos côncavos}
  concave points error: {en: Standard error of concave points, pt-BR: Erro padrão de pontos côncavos}
  worst concave points: {en: Worst concave points, pt-BR: Pior valor de pontos côncavos}
  mean symmetry: {en: Mean symmetry, pt-BR: Média de simetria}
  symmetry error: {en: Standard error of symmetry, pt-BR: Erro padrão de simetria}
  worst symmetry: {en: Worst symmetry, pt-BR: Pior valor de simetria}
  mean fractal dimension: {en: Mean fractal dimension, pt-BR: Média de dimensão fractal}
  fractal dimension error: {en: Standard error of fractal dimension, pt-BR: Erro padrão de dimensão fractal}
  worst fractal dimension: {en: Worst fractal dimension, pt-BR: Pior valor de dimensão fractal}
