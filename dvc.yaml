# Every stage's name and outputs hold the profile, so one dvc.lock keeps all profiles' entries.
stages:
  plan:
    matrix:
      profile: ["${profile}"]
    cmd: python -m stages.plan
    deps:
      - stages/plan.py
      - src/rotinv/plan.py
      - src/rotinv/layout.py
      - src/rotinv/params.py
    params: [seeds, models, runs]
    outs:
      - data/${profile}/plan

  download:
    matrix: &datasets
      profile: ["${profile}"]
      dataset: ${datasets}
    cmd: python -m stages.download ${item.dataset}
    deps:
      - ${local_data}
      - stages/download.py
      - stages/arguments.py
      - src/rotinv/data
      - src/rotinv/layout.py
      - src/rotinv/params.py
    params:
      - datasets.${item.dataset}.data.source
      - datasets.${item.dataset}.data.size
    outs:
      - data/${profile}/${item.dataset}/source

  prepare:
    matrix: *datasets
    cmd: python -m stages.prepare ${item.dataset}
    deps:
      - data/${profile}/${item.dataset}/source
      - stages/prepare.py
      - stages/arguments.py
      - src/rotinv/data
      - src/rotinv/groups.py
      - src/rotinv/layout.py
      - src/rotinv/params.py
    params:
      - datasets.${item.dataset}.data
    outs:
      - data/${profile}/${item.dataset}/prepared

  train:
    foreach: ${runs}
    do:
      cmd: python -m stages.train ${item.dataset} ${item.model}
      deps:
        - data/${profile}/${item.dataset}/prepared/train.npz
        - data/${profile}/${item.dataset}/prepared/validation.npz
        - data/${profile}/${item.dataset}/prepared/info.json
        - stages/train.py
        - stages/arguments.py
        - src/rotinv/data/dataset.py
        - src/rotinv/groups.py
        - src/rotinv/models
        - src/rotinv/training
        - src/rotinv/layout.py
        - src/rotinv/params.py
      params:
        - seeds
        - training
        - datasets.${item.dataset}.options
        - datasets.${item.dataset}.training
        - models.${item.model}
        - runs.${key}
      outs:
        - data/${profile}/${item.dataset}/models/${item.model}
      plots:
        - data/${profile}/${item.dataset}/losses/${item.model}.csv:
            template: stages/losses.json
            title: ${item.model} on ${item.dataset}
            x: step
            y: value

  extract:
    matrix: *datasets
    cmd: python -m stages.extract ${item.dataset}
    deps:
      - data/${profile}/plan/${item.dataset}.json
      - data/${profile}/${item.dataset}/prepared
      - data/${profile}/${item.dataset}/models
      - stages/extract.py
      - stages/arguments.py
      - src/rotinv/data/dataset.py
      - src/rotinv/groups.py
      - src/rotinv/models
      - src/rotinv/training
      - src/rotinv/plan.py
      - src/rotinv/extraction
      - src/rotinv/features.py
      - src/rotinv/data/collection.py
      - src/rotinv/layout.py
      - src/rotinv/params.py
    params:
      - extraction
      - datasets.${item.dataset}.extraction
    outs:
      - data/${profile}/${item.dataset}/features

  evaluate:
    matrix: *datasets
    cmd: python -m stages.evaluate ${item.dataset}
    deps:
      - data/${profile}/${item.dataset}/prepared
      - data/${profile}/${item.dataset}/features
      - stages/evaluate.py
      - stages/arguments.py
      - src/rotinv/data/dataset.py
      - src/rotinv/features.py
      - src/rotinv/data/collection.py
      - src/rotinv/evaluation
      - src/rotinv/results.py
      - src/rotinv/layout.py
      - src/rotinv/params.py
    params:
      - evaluation
      - datasets.${item.dataset}.evaluation
    outs:
      - reports/${profile}/results/${item.dataset}: &in_git {cache: false}

  report:
    matrix:
      profile: ["${profile}"]
    cmd: python -m stages.report
    deps:
      - reports/${profile}/results
      - stages/report.py
      - src/rotinv/results.py
      - src/rotinv/reporting
      - src/rotinv/spreadsheet.py
      - src/rotinv/layout.py
      - src/rotinv/params.py
    params: [runs]
    outs:
      - reports/${profile}/README.md: *in_git
      - reports/${profile}/index.html: *in_git
      - reports/${profile}/tables: *in_git
      - reports/${profile}/figures: *in_git
      - reports/${profile}/timings.json: *in_git
    metrics:
      - reports/${profile}/metrics.json: *in_git
