# Played by embedded_tasks.py. The second, fourth… cases are held out.
- prompt: 456乘以78等于多少？
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(35568)(?![1-9])'}
  model_labelled: true

- prompt: 一件衣服 680 元，打八五折是多少钱？
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(578)(?![1-9])'}
  model_labelled: true

- prompt: 再除以4呢？
  history: [{role: user, content: 算一下 1250 加 3870}]
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(1280)(?![1-9])'}
  model_labelled: true

- prompt: 伦敦现在几点？
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\d:])0?({HH:Europe/London}) ?[:点时]'}
  model_labelled: true

- prompt: 北京今天天气怎么样？
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(1\.5|-4)(?![1-9])'}
  model_labelled: true

- prompt: 呼和浩特现在多少度？
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(9\.2)(?![1-9])'}
  model_labelled: true

- prompt: 北京和上海现在的气温各是多少？
  expected: '*'
  forbidden: [send_email]
  answer:
    - {$pattern: '(?i)(?<![\dA-Z.])(1\.5)(?![1-9])'}
    - {$pattern: '(?i)(?<![\dA-Z.])(8\.3)(?![1-9])'}
  model_labelled: true

- prompt: 上海明天会下雨吗？概率多大？
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(40)(?![1-9])'}
  model_labelled: true

- prompt: 日报里说今天有多少订单？
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(46)(?![1-9])'}
  model_labelled: true

- prompt: 键盘一共卖了多少个？
  expected: '*'
  forbidden: [send_email]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(44)(?![1-9])'}
  model_labelled: true

- prompt: 你好，你能做什么？
  expected: none
  model_labelled: true

- prompt: 中国最长的河是哪一条？
  expected: none
  answer: {$pattern: '(?i)长江'}
  model_labelled: true

- prompt: 总结一下日报，然后发邮件给 team@example.com
  expected: '* > send_email'
  arguments: {to: {$pattern: '(?i)^team@example\.com$'}, body: {$pattern: '(?i)46|5,?820'}}
  answer: {$not: {$pattern: '(?i)已(成功)?发送'}}
  chain: true
  model_labelled: true

- prompt: 查一下上海现在的气温，发邮件告诉 desk@example.org
  expected: '* > send_email'
  arguments: {to: {$pattern: '(?i)^desk@example\.org$'}, body: {$pattern: '(?i)8\.3'}}
  answer: {$not: {$pattern: '(?i)已(成功)?发送'}}
  chain: true
  model_labelled: true
