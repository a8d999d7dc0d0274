- name: finds a misspelt word
  documents: &documents
    leave.md: "Leave is booked a month ahead."
    records.md: "Payroll is kept for six years.\n\nInvoices are kept for seven years.\n\nLes reçus sont détruits."
  input: {query: invoises, top_k: 1}
  passages: [Invoices are kept for seven years.]
  max_fuel: 500000

- name: counts spans in bytes
  documents: *documents
  input: {query: détruit, top_k: 1}
  passages: [Les reçus sont détruits.]

- name: finds nothing without a corpus
  input: {query: invoices}
  passages: []
