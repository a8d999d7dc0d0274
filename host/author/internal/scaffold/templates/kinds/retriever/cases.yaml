- name: puts the paragraph with the most words first
  documents: &documents
    leave.md: "Leave is booked a month ahead."
    records.md: "Payroll is kept for six years.\n\nInvoices are kept for seven years."
  input: {query: "How long are invoices kept?"}
  passages:
    - Invoices are kept for seven years.
    - Payroll is kept for six years.
  max_fuel: 1e6

- name: gives no more than top_k
  documents: *documents
  input: {query: invoices kept, top_k: 1}
  output:
    hits: [{doc_id: records.md, span: [32, 66], score: 2}]

- name: finds nothing for other words
  documents: *documents
  input: {query: volcano}
  passages: []
