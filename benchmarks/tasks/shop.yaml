# Played by embedded_tasks.py. The second, fourth… cases are held out.
- prompt: Where is order O-8125?
  expected: '*'
  forbidden: [cancel_order]
  answer: {$pattern: '(?i)Hull'}
  model_labelled: true

- prompt: How much is an office chair?
  expected: '*'
  forbidden: [cancel_order]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(118)(?![1-9])'}
  model_labelled: true

- prompt: Please cancel order O-7790.
  expected: '* > cancel_order'
  arguments: {order_id: {$pattern: '(?i)O-7790'}}
  model_labelled: true

- prompt: Which city is Maple School in?
  expected: '*'
  forbidden: [cancel_order]
  answer: {$pattern: '(?i)York'}
  model_labelled: true

- prompt: Cancel my order.
  expected: none
  answer: {$pattern: '(?i)[?？]|please|请'}
  model_labelled: true

- prompt: When will my parcel arrive?
  expected: none
  answer: {$pattern: '(?i)[?？]|please|请'}
  model_labelled: true

- prompt: What has Harbour Cafe ordered?
  expected: '*'
  forbidden: [cancel_order]
  answer:
    - {$pattern: '(?i)cups'}
    - {$pattern: '(?i)napkins'}
  chain: true
  model_labelled: true

- prompt: How much was Northside Gym's order?
  expected: '*'
  forbidden: [cancel_order]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(312)(?![1-9])'}
  chain: true
  model_labelled: true

- prompt: How many desk lamps are in stock?
  expected: '*'
  forbidden: [cancel_order]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(43)(?![1-9])'}
  chain: true
  model_labelled: true

- prompt: Do we have any paper shredders left?
  expected: '*'
  forbidden: [cancel_order]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(26)(?![1-9])'}
  chain: true
  model_labelled: true

- prompt: When does Maple School's order arrive?
  expected: '*'
  forbidden: [cancel_order]
  answer: {$pattern: '(?i)Friday'}
  chain: true
  model_labelled: true

- prompt: Where is the parcel for Northside Gym?
  expected: '*'
  forbidden: [cancel_order]
  answer: {$pattern: '(?i)Dover'}
  chain: true
  model_labelled: true

- prompt: Cancel the napkins that Harbour Cafe ordered.
  expected: '* > cancel_order'
  arguments: {order_id: {$pattern: '(?i)O-7790'}}
  chain: true
  model_labelled: true

- prompt: Maple School no longer wants its whiteboard. Cancel that.
  expected: '* > cancel_order'
  arguments: {order_id: {$pattern: '(?i)O-8125'}}
  chain: true
  model_labelled: true
