name: mall-customers
kind: clustering
description:
  en: >-
    Which groups do a shopping centre's customers form, by income and spending? A teaching set, which may not be
    observed data. The elbow curve differs from the one on the Data Universe blog, where the cluster label leaked into
    the features.
  pt-BR: >-
    Que grupos os clientes de um shopping formam, por renda e gastos? É um conjunto didático, que pode não ser de
    dados observados. A curva do cotovelo difere da do blog Data Universe, em que o rótulo do grupo vazou para as
    variáveis.

source:
  url: https://raw.githubusercontent.com/tirthajyoti/Machine-Learning-with-Python/master/Datasets/Mall_Customers.csv
  mirror: mall-customers/Mall_Customers.csv
  citation:
    en: Mall Customers, a teaching set of unknown authorship; copy kept by Tirthajyoti Sarkar
    pt-BR: Mall Customers, conjunto didático de autoria desconhecida; cópia mantida por Tirthajyoti Sarkar
  licence:
    en: unknown
    pt-BR: desconhecida

key: CustomerID
features: ["Annual Income (k$)", "Spending Score (1-100)"]   # z-scored, so that both count alike
k: auto   # the criteria vote; try --set k=silhouette or --set k=3

labels:
  Annual Income (k$): {en: Annual income (thousand dollars), pt-BR: Renda anual (mil dólares)}
  Spending Score (1-100): {en: Spending score, pt-BR: Pontuação de gastos}
