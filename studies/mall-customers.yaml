# After a post on the Data Universe blog, whose elbow curve differs: its cluster label leaked into the features.
name: mall-customers
kind: clustering
description: >-
  Which groups do a shopping centre's customers form, by income and spending?
  A teaching set, which may not be observed data.

source:
  url: https://raw.githubusercontent.com/tirthajyoti/Machine-Learning-with-Python/master/Datasets/Mall_Customers.csv
  mirror: mall-customers/Mall_Customers.csv
  citation: Mall Customers, a teaching set of unknown authorship; copy kept by Tirthajyoti Sarkar
  licence: unknown

key: CustomerID
features: ["Annual Income (k$)", "Spending Score (1-100)"]   # z-scored, so that both count alike
k: auto   # the criteria vote; try --set k=silhouette or --set k=3
