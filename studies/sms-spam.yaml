name: sms-spam
kind: classification
description:
  en: Can the words of a text message tell spam from the rest?
  pt-BR: As palavras de uma mensagem de texto bastam para separar o spam do resto?

source:
  url: https://archive.ics.uci.edu/ml/machine-learning-databases/00228/smsspamcollection.zip
  member: SMSSpamCollection
  mirror: sms-spam/SMSSpamCollection
  separator: tab
  quote: none   # quotation marks are part of the messages
  trim: false   # and so are spaces at their ends
  header: none
  names: [label, message]
  citation:
    en: Tiago A. Almeida and José María Gómez Hidalgo, SMS Spam Collection v.1 (UCI Machine Learning Repository)
    pt-BR: Tiago A. Almeida e José María Gómez Hidalgo, SMS Spam Collection v.1 (UCI Machine Learning Repository)
  licence:
    en: Free to use, on the terms in the collection's readme
    pt-BR: Uso livre, nos termos do leia-me da coleção

prepare:
  - drop_duplicates:
    why: A message that stood in both training and test would flatter the score.

target: label
positive: spam
features: {message: counts}
split: {method: random, test: 0.2, seed: 42, stratify: true}
metric: f1
models:
  - multinomial_nb: {alpha: 1}   # Laplace smoothing

labels:
  label:
    name: {en: Type of message, pt-BR: Tipo de mensagem}
    values:
      spam: {en: spam, pt-BR: spam}
      ham: {en: not spam, pt-BR: não spam}
  message: {en: Message, pt-BR: Mensagem}
