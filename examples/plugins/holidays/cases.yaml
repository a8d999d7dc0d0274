- name: names a holiday
  input: {country: DE, date: 2030-10-03}
  effects: &year
    - request: {url: "https://holidays.example.com/DE/2030"}
      reply: {body: '[{"date": "2030-01-01", "name": "New Year"}, {"date": "2030-10-03", "name": "Unity Day"}]'}
  output: {holiday: Unity Day}

- name: knows a working day
  input: {country: DE, date: 2030-10-04}
  effects: *year
  output: {holiday: null}

- name: takes the service from config, and reports its refusal
  config: {url: "https://holidays.example.com/v2"}
  input: {country: XX, date: 2030-10-03}
  effects:
    - request: {url: "https://holidays.example.com/v2/XX/2030"}
      reply: {status: 404}
  fault: plugin_error
  contains: status 404
