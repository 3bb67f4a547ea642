# Played by embedded_tasks.py. The second, fourth… cases are held out.
- prompt: 《呐喊》是谁写的？馆里有吗？
  expected: '*'
  forbidden: [reserve_book, renew_loan]
  answer: {$pattern: '(?i)鲁迅'}
  model_labelled: true

- prompt: L240 分馆几点闭馆？
  expected: '*'
  forbidden: [reserve_book, renew_loan]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(17[:点]45|5[:点]45)(?![1-9])'}
  model_labelled: true

- prompt: 把借阅单 J88412 续借 15 天
  expected: '* > renew_loan'
  arguments: {loan_id: {$pattern: '(?i)J88412'}, days: {$pattern: '(?i)15'}}
  forbidden: [reserve_book]
  model_labelled: true

- prompt: 帮我续借一下
  expected: none
  answer: {$pattern: '(?i)[?？]|please|请'}
  model_labelled: true

- prompt: 《西游记》还有几本可以借？
  expected: '*'
  forbidden: [reserve_book, renew_loan]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(7|七)(?![1-9])'}
  chain: true
  model_labelled: true

- prompt: 红楼梦现在能借几本？
  expected: '*'
  forbidden: [reserve_book, renew_loan]
  answer: {$pattern: '(?i)(?<![0-9])3(?![0-9])|三'}
  chain: true
  model_labelled: true

- prompt: 帮我预约《红楼梦》
  expected: '* > reserve_book'
  arguments: {book_id: {$pattern: '(?i)B2031'}}
  forbidden: [renew_loan]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(6284)(?![1-9])'}
  chain: true
  model_labelled: true

- prompt: 我想预约一本呐喊，取书码是多少？
  expected: '* > reserve_book'
  arguments: {book_id: {$pattern: '(?i)B5906'}}
  forbidden: [renew_loan]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(6284)(?![1-9])'}
  chain: true
  model_labelled: true

- prompt: 有《呐喊》的那个分馆几点开门？
  expected: '*'
  forbidden: [reserve_book, renew_loan]
  answer: {$pattern: '(?i)(?<![\dA-Z.])(8[:点]30|八点半)(?![1-9])'}
  chain: true
  model_labelled: true

- prompt: B4478 这本书所在的分馆叫什么名字？
  expected: '*'
  forbidden: [reserve_book, renew_loan]
  answer: {$pattern: '(?i)湖滨'}
  chain: true
  model_labelled: true
