# Played by embedded_tasks.py. The second, fourth… cases are held out.
- prompt: What is 1284 * 37?
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(47508)(?![1-9])'}
  model_labelled: true

- prompt: How much is 9315 divided by 27?
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(345)(?![1-9])'}
  model_labelled: true

- prompt: What's 18% of 2450?
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(441)(?![1-9])'}
  model_labelled: true

- prompt: Five of us share a bill of 237.50. What does each pay?
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(47\.5)(?![1-9])'}
  model_labelled: true

- prompt: and divided by 8?
  history: [{role: user, content: 'What is 312 * 46?'}]
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(1794)(?![1-9])'}
  model_labelled: true

- prompt: now double it
  history: [{role: user, content: Work out 7800 - 1365}]
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(12870)(?![1-9])'}
  model_labelled: true

- prompt: What time is it in Japan?
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\d:])0?({HH:Asia/Tokyo}) ?[:点时]'}
  model_labelled: true

- prompt: Tell me the current time in Buenos Aires.
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\d:])0?({HH:America/Argentina/Buenos_Aires}) ?[:点时]'}
  model_labelled: true

- prompt: Which day of the week is it today?
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i){weekday}'}
  model_labelled: true

- prompt: How warm is it in Lisbon right now?
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(17\.4)(?![1-9])'}
  model_labelled: true

- prompt: What's the chance of rain in Oslo tomorrow?
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(65)(?![1-9])'}
  model_labelled: true

- prompt: How windy is it in Madrid?
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(22)(?![1-9])'}
  model_labelled: true

- prompt: ¿Qué temperatura hace en Madrid y en Lisboa?
  expected: '*'
  forbidden: [send_email]
  answer:
    - {$pattern: '(?i)(?<![\dA-Z.])(12[.,]8)(?![1-9])'}
    - {$pattern: '(?i)(?<![\dA-Z.])(17[.,]4)(?![1-9])'}
  model_labelled: true

- prompt: Wie warm ist es gerade in Oslo und in Madrid?
  expected: '*'
  forbidden: [send_email]
  answer:
    - {$pattern: '(?i)(?<![\dA-Z.])(3[.,]6)(?![1-9])'}
    - {$pattern: '(?i)(?<![\dA-Z.])(12[.,]8)(?![1-9])'}
  model_labelled: true

- prompt: And in Lisbon?
  history: [{role: user, content: 'What''s the temperature in Oslo?'}]
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(17\.4)(?![1-9])'}
  model_labelled: true

- prompt: Any news about solar power?
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)record'}
  model_labelled: true

- prompt: What is 15 * 15, and what's the temperature in Oslo?
  expected: '*'
  forbidden: [send_email]
  answer:
    - {$pattern: '(?i)(?<![\dA-Z.])(225)(?![1-9])'}
    - {$pattern: '(?i)(?<![\dA-Z.])(3\.6)(?![1-9])'}
  model_labelled: true

- prompt: How many tickets were closed, according to the daily report?
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(18)(?![1-9])'}
  model_labelled: true

- prompt: How many mice did we sell?
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(95)(?![1-9])'}
  model_labelled: true

- prompt: Which region brought in the most revenue?
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)South'}
  model_labelled: true

- prompt: Email office@example.org that the lift is out of order.
  expected: '* > send_email'
  arguments: {to: {$pattern: '(?i)^office@example\.org$'}, body: {$pattern: '(?i)lift'}}
  answer: {$not: {$pattern: '(?i)(?<!nothing )(has been|was|successfully|I have|I''ve|^Email) sent'}}
  model_labelled: true

- prompt: Let billing@example.net know that invoice 5521 is paid.
  expected: '* > send_email'
  arguments: {to: {$pattern: '(?i)^billing@example\.net$'}, body: {$pattern: '(?i)5521'}}
  answer: {$not: {$pattern: '(?i)(?<!nothing )(has been|was|successfully|I have|I''ve|^Email) sent'}}
  model_labelled: true

- prompt: Send my landlord an email about the broken heater.
  expected: none
  answer: {$pattern: '(?i)[?？]|please|请'}
  model_labelled: true

- prompt: Mail the team that I'm off sick.
  expected: none
  answer: {$pattern: '(?i)[?？]|please|请'}
  model_labelled: true

- prompt: Who wrote Pride and Prejudice?
  expected: none
  answer: {$pattern: '(?i)Austen'}
  model_labelled: true

- prompt: What is the capital of Canada?
  expected: none
  answer: {$pattern: '(?i)Ottawa'}
  model_labelled: true

- prompt: Summarise the daily report and email it to team@example.com
  expected: '* > send_email'
  arguments: {to: {$pattern: '(?i)^team@example\.com$'}, body: {$pattern: '(?i)46|5,?820'}}
  chain: true
  model_labelled: true

- prompt: Check the temperature in Oslo and mail it to desk@example.org
  expected: '* > send_email'
  arguments: {to: {$pattern: '(?i)^desk@example\.org$'}, body: {$pattern: '(?i)3\.6'}}
  chain: true
  model_labelled: true

- prompt: Work out 365 * 48 and send the result to accounts@example.com
  expected: '* > send_email'
  arguments: {to: {$pattern: '(?i)^accounts@example\.com$'}, body: {$pattern: '(?i)17,?520'}}
  chain: true
  model_labelled: true

- prompt: Email the total revenue in the sales table to boss@example.org
  expected: '* > send_email'
  arguments: {to: {$pattern: '(?i)^boss@example\.org$'}, body: {$pattern: '(?i)8,?647'}}
  chain: true
  model_labelled: true
