# Seven ratings are too few to settle the other five: they change with `seed`, while the known ones always come back.
name: book-als
kind: recommendation
description: Two latent factors reproduce the seven known ratings of four users for three items. The data is simulated.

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
  citation: >-
    Simulated data from Palhares Jr. et al., Inteligência Artificial: Aprendizagem de Máquina (IFAM, 2025),
    doi:10.5281/zenodo.15333838
  licence: Made-up teaching values, after the credited book

user: user
item: item
rating: rating
split: {method: none}
models:
  - als: {factors: 2, biases: false, penalty: 0.0001, sweeps: 50}
