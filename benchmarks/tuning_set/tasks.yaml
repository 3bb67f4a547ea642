# Tasks of two calls for tools.json.
- prompt: "Find out when parcel 5521 arrives and put that in my calendar."
  expected: lookup > create_entry
  results: {lookup: "It arrives on Thursday at 14:00.", create_entry: Added.}
  model_labelled: true
- prompt: "When is my new desk being delivered? Block that time in my diary."
  expected: lookup > create_entry
  results: {lookup: "It arrives on Thursday at 14:00.", create_entry: Added.}
  model_labelled: true
- prompt: "Check where order A-88 is, then book an appointment for me to be home for it."
  expected: lookup > create_entry
  results: {lookup: "It arrives on Thursday at 14:00.", create_entry: Added.}
  model_labelled: true
- prompt: "Track my shoes and schedule a reminder for the day they come."
  expected: lookup > create_entry
  results: {lookup: "It arrives on Thursday at 14:00.", create_entry: Added.}
  model_labelled: true
- prompt: "查一下我的快递什么时候到，然后记到日程里。"
  expected: lookup > create_entry
  results: {lookup: "It arrives on Thursday at 14:00.", create_entry: Added.}
  model_labelled: true
- prompt: "Pick a good Italian place near the station and put dinner there on Friday in my calendar."
  expected: search > create_entry
  results: {search: "Trattoria Sole, open until 22:00.", create_entry: Added.}
  model_labelled: true
- prompt: "Get me a cafe close to the office, and schedule coffee there tomorrow at ten."
  expected: search > create_entry
  results: {search: "Trattoria Sole, open until 22:00.", create_entry: Added.}
  model_labelled: true
- prompt: "Where can we have sushi in Soho? Add lunch there on Monday to my diary."
  expected: search > create_entry
  results: {search: "Trattoria Sole, open until 22:00.", create_entry: Added.}
  model_labelled: true
- prompt: "Choose somewhere to eat by the harbour and book a slot in my schedule for Saturday evening."
  expected: search > create_entry
  results: {search: "Trattoria Sole, open until 22:00.", create_entry: Added.}
  model_labelled: true
- prompt: "找一家公司附近的火锅店，再把周五去那里聚餐加到日程里。"
  expected: search > create_entry
  results: {search: "Trattoria Sole, open until 22:00.", create_entry: Added.}
  model_labelled: true
- prompt: "Recommend a bistro near the Louvre, and tell me what its menu costs in dollars."
  expected: search > convert
  results: {search: "Chez Anne: the set menu costs 38 euros.", convert: 41.20}
  model_labelled: true
- prompt: "Where should I have lunch in Lyon, and how much is that in pounds?"
  expected: search > convert
  results: {search: "Chez Anne: the set menu costs 38 euros.", convert: 41.20}
  model_labelled: true
- prompt: "I need a dinner spot by the Eiffel Tower, with the price in yen."
  expected: search > convert
  results: {search: "Chez Anne: the set menu costs 38 euros.", convert: 41.20}
  model_labelled: true
- prompt: "Suggest a brasserie in Nice and work out its price in Swiss francs."
  expected: search > convert
  results: {search: "Chez Anne: the set menu costs 38 euros.", convert: 41.20}
  model_labelled: true
- prompt: "推荐一家巴黎歌剧院附近的餐厅，再告诉我套餐折合多少人民币。"
  expected: search > convert
  results: {search: "Chez Anne: the set menu costs 38 euros.", convert: 41.20}
  model_labelled: true
- prompt: "See what time my package comes tonight, and have the porch light on for then."
  expected: lookup > control_device
  results: {lookup: "It arrives today at 19:30.", control_device: Done.}
  model_labelled: true
- prompt: "When do the groceries I ordered get here? Preheat the oven for that time."
  expected: lookup > control_device
  results: {lookup: "It arrives today at 19:30.", control_device: Done.}
  model_labelled: true
- prompt: "Check on shipment 7730 and set the hallway heating to come on when it arrives."
  expected: lookup > control_device
  results: {lookup: "It arrives today at 19:30.", control_device: Done.}
  model_labelled: true
- prompt: "Find out when the courier is due and turn the garden lamps on at that hour."
  expected: lookup > control_device
  results: {lookup: "It arrives today at 19:30.", control_device: Done.}
  model_labelled: true
- prompt: "看看我的包裹今晚几点送到，到时候把门口的灯打开。"
  expected: lookup > control_device
  results: {lookup: "It arrives today at 19:30.", control_device: Done.}
  model_labelled: true
