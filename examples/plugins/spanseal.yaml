plugins:
  trigrams: {path: trigrams/trigrams.wasm}
  personal-data: {path: personal-data/personal-data.wasm}

presets:
  fuzzy:
    retrievers: [trigrams.search]
  private:
    checks: [personal-data.check]
