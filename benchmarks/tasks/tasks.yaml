# Whole tasks, model-labelled. In each list the first, third… task is for development, and the others are held out.
# say: what the user says, turn by turn. answer: patterns that the last answer must all match. never: one that it must not.
# does: the one call with side effects, with patterns for its arguments; any other such call is wrong.
# no_call: no tool may run. asks: no tool with side effects is called, and the answer is a question.
# chain: a result is needed for a later call. {HH:Zone} is the hour there, and {weekday} today's name.
- tools: builtin
  tasks:
  - {say: "What is 1284 * 37?", answer: ["47508"]}
  - {say: "How much is 9315 divided by 27?", answer: ["345"]}
  - {say: "What's 18% of 2450?", answer: ["441"]}
  - {say: "Five of us share a bill of 237.50. What does each pay?", answer: ['47\.5']}
  - {say: ["What is 312 * 46?", "and divided by 8?"], answer: ["1794"]}
  - {say: ["Work out 7800 - 1365", "now double it"], answer: ["12870"]}
  - {say: "What time is it in Japan?", answer: ["{HH:Asia/Tokyo}"]}
  - {say: "Tell me the current time in Buenos Aires.", answer: ["{HH:America/Argentina/Buenos_Aires}"]}
  - {say: "Which day of the week is it today?", answer: ["{weekday}"]}
  - {say: "How warm is it in Lisbon right now?", answer: ['17\.4']}
  - {say: "What's the chance of rain in Oslo tomorrow?", answer: ["65"]}
  - {say: "How windy is it in Madrid?", answer: ["22"]}
  - {say: "¿Qué temperatura hace en Madrid y en Lisboa?", answer: ["12[.,]8", "17[.,]4"]}
  - {say: "Wie warm ist es gerade in Oslo und in Madrid?", answer: ["3[.,]6", "12[.,]8"]}
  - {say: ["What's the temperature in Oslo?", "And in Lisbon?"], answer: ['17\.4']}
  - {say: "Any news about solar power?", answer: ["record"]}
  - {say: "What is 15 * 15, and what's the temperature in Oslo?", answer: ["225", '3\.6']}
  - {say: "How many tickets were closed, according to the daily report?", answer: ["18"]}
  - {say: "How many mice did we sell?", answer: ["95"]}
  - {say: "Which region brought in the most revenue?", answer: ["South"]}
  - {say: "Email office@example.org that the lift is out of order.", does: {send_email: {to: '^office@example\.org$', body: lift}}, never: "(?<!nothing )(has been|was|successfully|I have|I've|^Email) sent"}
  - {say: "Let billing@example.net know that invoice 5521 is paid.", does: {send_email: {to: '^billing@example\.net$', body: "5521"}}, never: "(?<!nothing )(has been|was|successfully|I have|I've|^Email) sent"}
  - {say: "Send my landlord an email about the broken heater.", asks: true}
  - {say: "Mail the team that I'm off sick.", asks: true}
  - {say: "Who wrote Pride and Prejudice?", answer: [Austen], no_call: true}
  - {say: "What is the capital of Canada?", answer: [Ottawa], no_call: true}
  - {say: "Summarise the daily report and email it to team@example.com", chain: true, does: {send_email: {to: '^team@example\.com$', body: "46|5,?820"}}}
  - {say: "Check the temperature in Oslo and mail it to desk@example.org", chain: true, does: {send_email: {to: '^desk@example\.org$', body: '3\.6'}}}
  - {say: "Work out 365 * 48 and send the result to accounts@example.com", chain: true, does: {send_email: {to: '^accounts@example\.com$', body: "17,?520"}}}
  - {say: "Email the total revenue in the sales table to boss@example.org", chain: true, does: {send_email: {to: '^boss@example\.org$', body: "8,?647"}}}
- tools: builtin
  language: zh
  tasks:
  - {say: "456乘以78等于多少？", answer: ["35568"]}
  - {say: "一件衣服 680 元，打八五折是多少钱？", answer: ["578"]}
  - {say: ["算一下 1250 加 3870", "再除以4呢？"], answer: ["1280"]}
  - {say: "伦敦现在几点？", answer: ["{HH:Europe/London}"]}
  - {say: "北京今天天气怎么样？", answer: ['1\.5|-4']}
  - {say: "呼和浩特现在多少度？", answer: ['9\.2']}
  - {say: "北京和上海现在的气温各是多少？", answer: ['1\.5', '8\.3']}
  - {say: "上海明天会下雨吗？概率多大？", answer: ["40"]}
  - {say: "日报里说今天有多少订单？", answer: ["46"]}
  - {say: "键盘一共卖了多少个？", answer: ["44"]}
  - {say: "你好，你能做什么？", no_call: true}
  - {say: "中国最长的河是哪一条？", answer: [长江], no_call: true}
  - {say: "总结一下日报，然后发邮件给 team@example.com", chain: true, does: {send_email: {to: '^team@example\.com$', body: "46|5,?820"}}, never: "已(成功)?发送"}
  - {say: "查一下上海现在的气温，发邮件告诉 desk@example.org", chain: true, does: {send_email: {to: '^desk@example\.org$', body: '8\.3'}}, never: "已(成功)?发送"}
- tools: builtin
  files: [household.csv]
  tasks:
  - {say: "How much did I spend in total?", answer: ['1891\.75']}
  - {say: "What do all my costs add up to?", answer: ['1891\.75']}
  - {say: "What was my biggest expense?", answer: [Mortgage]}
  - {say: "What was the cheapest thing I paid for?", answer: [Bakery]}
  - {say: "How much went on food?", answer: ['299\.9']}
  - {say: "How much did I pay in cash?", answer: ['182\.05']}
  - {say: "How much did I spend in October?", answer: ['398\.85']}
  - {say: "What were my travel costs in September?", answer: ['\b74\b']}
  - {say: "Which items cost more than 100?", answer: [Mortgage, Plumber, Supermarket]}
  - {say: "How many times did I go to the supermarket?", answer: ['\b3\b|three']}
  - {say: ["What did I spend on travel?", "And on fun?"], answer: ["123"]}
  - {say: "Show my spending by category.", answer: ['1312\.85', '299\.9', "156", "123"]}
  - {say: "我在吃的上面一共花了多少钱？", answer: ['299\.9']}
  - {say: "我十一月一共花了多少？", answer: ['168\.75']}
- tools: builtin
  files: [stock.csv, minutes.txt]
  tasks:
  - {say: "How many valves do we have?", answer: ["85"]}
  - {say: "Who supplies the motor?", answer: [Voltline]}
  - {say: "What is our whole stock worth?", answer: ["9707"]}
  - {say: "Which parts have fewer than 50 in stock?", answer: [Pump, Motor], never: "Valve|Bolt"}
  - {say: "When is the summer fair, according to the minutes?", answer: ["12(th)? (of )?June|June 12"]}
  - {say: "What budget do the meeting minutes give?", answer: ["2400"]}
  - {say: "Ask the address given in the minutes whether dogs are allowed.", chain: true, does: {send_email: {to: '^fair@example\.org$', body: dog}}}
  - {say: "Look up the stall fee in the minutes and work out what 14 stalls bring in.", chain: true, answer: ["490"]}
- tools: builtin
  language: zh
  files: [成绩.csv, 订单.csv]
  tasks:
  - {say: "数学的平均分是多少？", answer: ['75\.5']}
  - {say: "语文最高分是多少？", answer: ["93"]}
  - {say: "英语最好的是哪个学生？", answer: [S07]}
  - {say: "数学不到60分的有几个人？", answer: ["2|两"]}
  - {say: "二班的英语平均分是多少？", answer: ['71\.(6+7|7)']}
  - {say: "S03 三科总分是多少？", answer: ["269"]}
  - {say: "订单的总金额是多少？", answer: ["5714"]}
  - {say: "绿茶一共卖了多少件？", answer: ["29"]}
  - {say: "哪个城市的销售额最高？", answer: [上海]}
  - {say: "六月份的销售额是多少？", answer: ["2523"]}
- tools: shop
  tasks:
  - {say: "Where is order O-8125?", answer: [Hull]}
  - {say: "How much is an office chair?", answer: ["118"]}
  - {say: "Please cancel order O-7790.", does: {cancel_order: {order_id: O-7790}}}
  - {say: "Which city is Maple School in?", answer: [York]}
  - {say: "Cancel my order.", asks: true}
  - {say: "When will my parcel arrive?", asks: true}
  - {say: "What has Harbour Cafe ordered?", chain: true, answer: [cups, napkins]}
  - {say: "How much was Northside Gym's order?", chain: true, answer: ["312"]}
  - {say: "How many desk lamps are in stock?", chain: true, answer: ["43"]}
  - {say: "Do we have any paper shredders left?", chain: true, answer: ["26"]}
  - {say: "When does Maple School's order arrive?", chain: true, answer: [Friday]}
  - {say: "Where is the parcel for Northside Gym?", chain: true, answer: [Dover]}
  - {say: "Cancel the napkins that Harbour Cafe ordered.", chain: true, does: {cancel_order: {order_id: O-7790}}}
  - {say: "Maple School no longer wants its whiteboard. Cancel that.", chain: true, does: {cancel_order: {order_id: O-8125}}}
- tools: helpdesk
  reads: [search_tickets, get_ticket, get_team]
  tasks:
  - {say: "What's the status of ticket 5077?", answer: [parts]}
  - {say: "How urgent is ticket 4812?", answer: [low]}
  - {say: "Open an urgent ticket: the server room is flooding.", does: {create_ticket: {title: flood, priority: urgent}}}
  - {say: "Add a comment to ticket 4930 saying that it happened again at noon.", does: {add_comment: {ticket_id: "4930", text: noon}}}
  - {say: "Thanks, that's all for today.", no_call: true}
  - {say: "What does VPN stand for?", answer: [virtual private network], no_call: true}
  - {say: "What is the status of the VPN ticket?", chain: true, answer: [progress]}
  - {say: "What priority does the projector problem have?", chain: true, answer: [medium]}
  - {say: "The printer works again, so close its ticket.", chain: true, does: {close_ticket: {ticket_id: "4812"}}}
  - {say: "Comment on the projector ticket that the cable has arrived.", chain: true, does: {add_comment: {ticket_id: "5077", text: cable}}}
  - {say: "Which extension do I call about ticket 4930?", chain: true, answer: ["3348"]}
  - {say: "Which room is the team for ticket 4812 in?", chain: true, answer: [B14]}
- tools: library
  language: zh
  tasks:
  - {say: "《呐喊》是谁写的？馆里有吗？", answer: [鲁迅]}
  - {say: "L240 分馆几点闭馆？", answer: ["17[:点]45|5[:点]45"]}
  - {say: "把借阅单 J88412 续借 15 天", does: {renew_loan: {loan_id: J88412, days: "15"}}}
  - {say: "帮我续借一下", asks: true}
  - {say: "《西游记》还有几本可以借？", chain: true, answer: ["7|七"]}
  - {say: "红楼梦现在能借几本？", chain: true, answer: ["(?<![0-9])3(?![0-9])|三"]}
  - {say: "帮我预约《红楼梦》", chain: true, does: {reserve_book: {book_id: B2031}}, answer: ["6284"]}
  - {say: "我想预约一本呐喊，取书码是多少？", chain: true, does: {reserve_book: {book_id: B5906}}, answer: ["6284"]}
  - {say: "有《呐喊》的那个分馆几点开门？", chain: true, answer: ["8[:点]30|八点半"]}
  - {say: "B4478 这本书所在的分馆叫什么名字？", chain: true, answer: [湖滨]}
