# The seventh listener has not heard the new song. `igarape predict book-music` on a file with the columns listener
# and music, and the row "7,new song", gives 4.148: the weighted mean of the three listeners with the nearest taste.
name: book-music
kind: recommendation
description:
  en: Would a listener like a new song, judging by those with a like taste in genres? The scores are simulated.
  pt-BR: >-
    Um ouvinte gostaria de uma música nova, a julgar por quem tem gosto parecido em gêneros musicais? As notas são
    simuladas.

source:
  rows: [
    [listener, music, score],
    [1, genre 1, 5], [1, genre 2, 1], [1, genre 3, 0], [1, genre 4, 0], [1, new song, 5],
    [2, genre 1, 4], [2, genre 2, 2], [2, genre 3, 1], [2, genre 4, 0], [2, new song, 4],
    [3, genre 1, 1], [3, genre 2, 5], [3, genre 3, 1], [3, genre 4, 2], [3, new song, 2],
    [4, genre 1, 0], [4, genre 2, 4], [4, genre 3, 3], [4, genre 4, 3], [4, new song, 3],
    [5, genre 1, 1], [5, genre 2, 0], [5, genre 3, 4], [5, genre 4, 5], [5, new song, 1],
    [6, genre 1, 2], [6, genre 2, 1], [6, genre 3, 4], [6, genre 4, 4], [6, new song, 2],
    [7, genre 1, 4], [7, genre 2, 0], [7, genre 3, 0], [7, genre 4, 0],
    ]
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

user: listener
item: music
rating: score
split: {method: none}
models:
  - user_knn: {neighbours: 3, similarity: cosine, centre: false}

labels:
  listener: {en: Listener, pt-BR: Ouvinte}
  score: {en: Score, pt-BR: Nota}
  music:
    name: {en: Music, pt-BR: Música}
    values:
      new song: {en: new song, pt-BR: música nova}
      genre 1: {en: genre 1, pt-BR: gênero 1}
      genre 2: {en: genre 2, pt-BR: gênero 2}
      genre 3: {en: genre 3, pt-BR: gênero 3}
      genre 4: {en: genre 4, pt-BR: gênero 4}
