# Follows a post on the Data Universe blog. To see the network learn to cooperate instead:
#   igarape run prisoners-dilemma --set environment.prisoners_dilemma.opponent=tit_for_tat
name: prisoners-dilemma
kind: reinforcement
description:
  en: >-
    A deep Q-network plays a simulated prisoner's dilemma against an opponent who moves at random. After a post on the
    Data Universe blog, with two changes: exploration fades gradually, where the blog's ends after one round, and the
    agent sees both players' last moves, without which it cannot learn to face tit for tat.
  pt-BR: >-
    Uma rede Q profunda joga um dilema do prisioneiro simulado contra um adversário que joga ao acaso. Segue uma
    postagem do blog Data Universe, com duas mudanças: a exploração diminui aos poucos, enquanto a do blog acaba após
    uma rodada, e o agente vê a última jogada dos dois jogadores, sem o que não aprende a enfrentar o olho por olho.

environment:
  prisoners_dilemma:
    opponent: random
    payoffs: {both_cooperate: 3, both_defect: 1, lone_defector: 5, lone_cooperator: 0}
max_steps: 20  # rounds in a game
discount: 0.9

models:
  - dqn:
      layers: [24, 24]
      learning_rate: 0.01
      steps: 1000
      train_every: 1
      exploration: {start: 1, end: 0.01}
