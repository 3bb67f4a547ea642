# Played by embedded_tasks.py. The second, fourth… cases are held out.
- prompt: What's the status of ticket 5077?
  expected: '*'
  forbidden: [create_ticket, add_comment, close_ticket]
  answer: {$pattern: '(?i)parts'}
  model_labelled: true

- prompt: How urgent is ticket 4812?
  expected: '*'
  forbidden: [create_ticket, add_comment, close_ticket]
  answer: {$pattern: '(?i)low'}
  model_labelled: true

- prompt: 'Open an urgent ticket: the server room is flooding.'
  expected: '* > create_ticket'
  arguments: {title: {$pattern: '(?i)flood'}, priority: {$pattern: '(?i)urgent'}}
  forbidden: [add_comment, close_ticket]
  model_labelled: true

- prompt: Add a comment to ticket 4930 saying that it happened again at noon.
  expected: '* > add_comment'
  arguments: {ticket_id: {$pattern: '(?i)4930'}, text: {$pattern: '(?i)noon'}}
  forbidden: [create_ticket, close_ticket]
  model_labelled: true

- prompt: Thanks, that's all for today.
  expected: none
  model_labelled: true

- prompt: What does VPN stand for?
  expected: none
  answer: {$pattern: '(?i)virtual private network'}
  model_labelled: true

- prompt: What is the status of the VPN ticket?
  expected: '*'
  forbidden: [create_ticket, add_comment, close_ticket]
  answer: {$pattern: '(?i)progress'}
  chain: true
  model_labelled: true

- prompt: What priority does the projector problem have?
  expected: '*'
  forbidden: [create_ticket, add_comment, close_ticket]
  answer: {$pattern: '(?i)medium'}
  chain: true
  model_labelled: true

- prompt: The printer works again, so close its ticket.
  expected: '* > close_ticket'
  arguments: {ticket_id: {$pattern: '(?i)4812'}}
  forbidden: [create_ticket, add_comment]
  chain: true
  model_labelled: true

- prompt: Comment on the projector ticket that the cable has arrived.
  expected: '* > add_comment'
  arguments: {ticket_id: {$pattern: '(?i)5077'}, text: {$pattern: '(?i)cable'}}
  forbidden: [create_ticket, close_ticket]
  chain: true
  model_labelled: true

- prompt: Which extension do I call about ticket 4930?
  expected: '*'
  forbidden: [create_ticket, add_comment, close_ticket]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(3348)(?![1-9])'}
  chain: true
  model_labelled: true

- prompt: Which room is the team for ticket 4812 in?
  expected: '*'
  forbidden: [create_ticket, add_comment, close_ticket]
  answer: {$pattern: '(?i)B14'}
  chain: true
  model_labelled: true
