# The workspace's Prefect deployments, one for each study. `igarape up` adds new studies, follows their `schedule`
# and registers them all. Your own edits and comments are kept.
#
# Without `igarape up`, from this folder:
#   prefect work-pool create igarape --type process
#   prefect deploy --all
#   prefect worker start --pool igarape
name: "igarape"
pull: []

definitions:
  # Paths start from the worker's folder, so that the workspace can be moved.
  work_pool: &work_pool
    name: "igarape"
    job_variables:
      working_dir: .
  concurrency_limit: &concurrency_limit
    limit: 1
    collision_strategy: CANCEL_NEW

deployments:
  - name: "book-acai"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/book-acai.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "book-als"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/book-als.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "book-clusters"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/book-clusters.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "book-deforestation-l2"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/book-deforestation-l2.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "book-deforestation"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/book-deforestation.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "book-energy"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/book-energy.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "book-music"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/book-music.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "breast-cancer"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/breast-cancer.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "mall-customers"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/mall-customers.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "maze"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/maze.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "prisoners-dilemma"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/prisoners-dilemma.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "rent"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/rent.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "wine-pca"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/wine-pca.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "amazon-deforestation"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/amazon-deforestation.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "el-nino"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/el-nino.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "grid-load"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/grid-load.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "mammography"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/mammography.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "manaus-rain"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/manaus-rain.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "movielens"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/movielens.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "sms-spam"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/sms-spam.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "amazon-fires"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/amazon-fires.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "dengue"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/dengue.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "el-nino-forecast"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/el-nino-forecast.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "grid-load-forecast"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/grid-load-forecast.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
  - name: "rio-negro"
    entrypoint: igarape.flows.study:run_study
    schedules: []
    parameters:
      study: "studies/rio-negro.yaml"
      workspace: .
    concurrency_limit: *concurrency_limit
    work_pool: *work_pool
