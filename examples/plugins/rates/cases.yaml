- name: keeps the digits of the rate
  input: {from: EUR, to: USD}
  effects:
    - request:
        url: https://rates.example.com/latest?from=EUR&to=USD
        headers: {Authorization: "Bearer {{secret:rates_key}}"}
      reply: {body: '{"rate": 1.0850, "date": "2030-01-31", "provider": "example"}'}
  contains: '{"rate":1.0850,"date":"2030-01-31"}'
  max_fuel: 200000

- name: reports a refusal
  input: {from: EUR, to: XXX}
  effects:
    - request: {url: "https://rates.example.com/latest?from=EUR&to=XXX"}
      reply: {status: 404}
  fault: plugin_error
  contains: status 404

- name: the schema keeps a query out of the currency
  input: {from: "EUR&x=1", to: USD}
  fault: invalid_input
