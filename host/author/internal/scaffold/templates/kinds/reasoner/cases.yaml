- name: quotes the best sentence
  input:
    question: How long are invoices kept?
    evidence: &evidence
      - {id: e1, text: "Leave is booked a month ahead."}
      - {id: e2, text: "Payroll is kept for six years. Invoices are kept for 7.5 years. Paper is shredded."}
  contains: '"quote":"Invoices are kept for 7.5 years."'
  max_fuel: 1e6

- name: abstains when no sentence fits
  input:
    question: Where are volcanoes kept?
    evidence: *evidence
  output: {}
