name: book-als
kind: recommendation
description:
  en: >-
    Two latent factors reproduce the seven known ratings of four users for three items, and fill in the other five.
    Seven ratings are too few to settle those five: they change with the seed, so they need not match the book's. The
    data is simulated.
  pt-BR: >-
    Dois fatores latentes reproduzem as sete notas conhecidas de quatro usuários para três itens e preenchem as outras
    cinco. Sete notas são poucas para determinar essas cinco: elas mudam com a semente, e por isso podem não coincidir
    com as do livro. Os dados são simulados.

source:
  rows:
    - [user, item, rating]
    - [1, A, 5]
    - [1, B, 3]
    - [2, A, 4]
    - [3, A, 1]
    - [3, B, 1]
    - [4, B, 2]
    - [4, C, 5]
  citation:
    en: >-
      Simulated data from Palhares Jr. et al., Inteligência Artificial: Aprendizagem de Máquina (IFAM, 2025),
      doi:10.5281/zenodo.15333838
    pt-BR: >-
      Dados simulados de Palhares Jr. et al., Inteligência Artificial: Aprendizagem de Máquina (IFAM, 2025),
      doi:10.5281/zenodo.15333838
  licence:
    en: Made-up teaching values, after the credited book
    pt-BR: Valores didáticos inventados, segundo o livro citado

user: user
item: item
rating: rating
split: {method: none}
models:
  - als: {factors: 2, biases: false, penalty: 0.0001, sweeps: 50}

labels:
  user: {en: User, pt-BR: Usuário}
  item: {en: Item, pt-BR: Item}
  rating: {en: Rating, pt-BR: Nota}
