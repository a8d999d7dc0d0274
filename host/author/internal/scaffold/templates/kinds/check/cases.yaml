- name: rejects a forbidden phrase in any case
  input:
    claims: &claims
      - {id: c1, kind: observed, statement: "Salaries are CONFIDENTIAL.", supports: []}
      - {id: c2, kind: observed, statement: "Returns are guaranteed.", supports: []}
  output:
    verdicts:
      - {claim: c1, ruling: reject, code: forbidden_phrase, message: "it says: confidential"}
      - {claim: c2, ruling: pass}
  max_fuel: 1e6

- name: takes the phrases from config
  config: {phrases: "risk free, Guaranteed,"}
  input: {claims: *claims}
  output:
    verdicts:
      - {claim: c1, ruling: pass}
      - {claim: c2, ruling: reject, code: forbidden_phrase, message: "it says: guaranteed"}
