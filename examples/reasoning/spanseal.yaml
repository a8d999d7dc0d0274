# A model that may search the documents, fetch a page and calculate, and that
# then judges whether its claim follows. main.go puts the ports of its mocks in
# place of 8701 and 8702.
plugins:
  llm:
    config: {model: mock, url: "http://127.0.0.1:8701"}
    grants:
      http: [{host: 127.0.0.1, ports: [8701], methods: [POST]}]
      secrets: [{name: model_key, host: 127.0.0.1}]
      wait: true
  web:
    grants:
      http: [{host: 127.0.0.1, ports: [8702]}]

corpora:
  policies: {path: documents}

presets:
  research:
    reasoner: llm.reason
    tools: [web.fetch, calc.calculate]
    checks: [llm.entail]
    rounds: 4
