- name: rejects each kind of personal data
  input:
    claims:
      - {id: c1, kind: observed, statement: "Write to <ada@example.org>.", supports: []}
      - {id: c2, kind: observed, statement: "Her card is 4111 1111 1111 1111.", supports: []}
      - {id: c3, kind: observed, statement: "Ring +44 20 7946 0958 at night.", supports: []}
  output:
    verdicts:
      - {claim: c1, ruling: reject, code: personal_data, message: it holds an e-mail address}
      - {claim: c2, ruling: reject, code: personal_data, message: it holds a card number}
      - {claim: c3, ruling: reject, code: personal_data, message: it holds a telephone number}
  max_fuel: 500000

- name: looks at quotes too
  input:
    claims:
      - id: c1
        kind: derived
        statement: The manager has a telephone.
        supports: [{ref: e1, span: [0, 18], quote: "Ring 020 7946 0958"}]
  contains: a telephone number

- name: passes dates, prices and order numbers
  input:
    claims:
      - {id: c1, kind: observed, statement: "Order 4111 1111 1111 1112 of 2030-01-31 was 12@3.50.", supports: []}
  output:
    verdicts: [{claim: c1, ruling: pass}]
