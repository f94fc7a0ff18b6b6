name: movielens
kind: recommendation
description:
  en: How would a MovieLens user rate a film, and which films should they see next?
  pt-BR: Que nota um usuário do MovieLens daria a um filme, e que filmes ele deveria ver em seguida?

source:
  url: https://files.grouplens.org/datasets/movielens/ml-latest-small.zip
  member: "*ratings.csv"
  mirror: movielens/ratings.csv
  citation:
    en: >-
      F. M. Harper and J. A. Konstan (2015), The MovieLens Datasets: History and Context, doi:10.1145/2827872
      (GroupLens, ml-latest-small)
    pt-BR: >-
      F. M. Harper e J. A. Konstan (2015), The MovieLens Datasets: History and Context, doi:10.1145/2827872
      (GroupLens, ml-latest-small)
  licence:
    en: Research use; no commercial use without GroupLens' permission; redistribution under the same terms
    pt-BR: Uso em pesquisa; uso comercial só com permissão do GroupLens; redistribuição nos mesmos termos

user: userId
item: movieId
rating: rating
items:
  source:
    url: https://files.grouplens.org/datasets/movielens/ml-latest-small.zip
    member: "*movies.csv"
    mirror: movielens/movies.csv
  title: title
  features: [genres]

split: {method: random, test: 0.2, seed: 42}
liked: 4  # stars that make a listed film a hit
models: [als, content]

labels:
  userId: {en: User, pt-BR: Usuário}
  movieId: {en: Film, pt-BR: Filme}
  rating: {en: Rating (stars), pt-BR: Nota (estrelas)}
