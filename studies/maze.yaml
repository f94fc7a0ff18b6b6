# The maze follows a worked example in Palhares Jr. et al., Inteligência Artificial: Aprendizagem de Máquina
# (IFAM, 2025, doi:10.5281/zenodo.15333838).
name: maze
kind: reinforcement
description:
  en: >-
    An agent learns the way out of a simulated maze by trial and error. After a worked example in Palhares Jr. et al.,
    Inteligência Artificial: Aprendizagem de Máquina (IFAM, 2025).
  pt-BR: >-
    Um agente aprende a sair de um labirinto simulado por tentativa e erro. Segue um exemplo de Palhares Jr. et al.,
    Inteligência Artificial: Aprendizagem de Máquina (IFAM, 2025).

environment:
  maze:
    # S is the start, G the goal and # a wall.
    grid: |
      S..#.
      .#...
      .#G#.
      .....
      #.#..
    step_reward: -1
    goal_reward: 10
max_steps: 30
discount: 0.9

# Value iteration knows the rules, so it shows what is best. Q-learning, listed first, wins if it does as well.
models:
  - q_learning: {episodes: 5000}
  - value_iteration
