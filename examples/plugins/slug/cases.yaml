- name: joins the words
  input: "Leave & Travel: Café Rules, 2030"
  output: leave-travel-café-rules-2030
  max_fuel: 500000

- name: takes the separator from config
  config: {separator: _}
  input: Annual leave
  output: annual_leave
