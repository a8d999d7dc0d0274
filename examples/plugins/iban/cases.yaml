- name: accepts a right number
  input: {iban: GB82 WEST 1234 5698 7654 32}
  output: {valid: true}
  max_fuel: 20000

- name: finds two digits swapped
  input: {iban: GB82 WEST 1234 5698 7654 23}
  output: {valid: false}

- name: the schema stops what is no IBAN
  input: {iban: GB}
  fault: invalid_input
