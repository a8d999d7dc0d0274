- name: counts words
  input: {text: "Invoices are kept  for seven years."}
  output: {words: 6, seconds: 2}
  max_fuel: 1e6

- name: takes the pace from config
  config: {words_per_minute: 30}
  input: {text: "one two three"}
  output: {words: 3, seconds: 6}

- name: refuses an empty text
  input: {text: " "}
  fault: plugin_error
  contains: no words

- name: the schema stops a number
  input: {text: 7}
  fault: invalid_input
