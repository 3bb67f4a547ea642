"""Everyday prompts for the built-in tools, by the tool that should come first. Model-labelled."""

ENGLISH = {
    "calculate": [
        "What's 19 times 23?",
        "add 1204 and 877",
        "A 15 percent tip on 64 euros is how much?",
        "2 to the power of 16",
        "what do I get if I divide 1001 by 13",
    ],
    "get_current_local_time": [
        "Do you have the time?",
        "Which day of the week is it?",
        "current time in Sydney",
        "How late is it in Berlin right now?",
    ],
    "get_weather": [
        "Is it snowing in Toronto?",
        "Should I take an umbrella in Dublin tomorrow?",
        "forecast for Lisbon this weekend",
        "How cold is Helsinki at the moment?",
    ],
    "fetch_article": [
        "Show me headlines about climate policy",
        "What's new in the world of football?",
        "Has anything been reported about interest rates lately?",
        "today's top tech stories",
    ],
    "query_data": [
        "What were total sales by region?",
        "Which product sold the most units?",
        "How many rows does my spreadsheet have?",
        "List the three biggest orders",
    ],
    "read_file": [
        "Open the daily report",
        "What's in the file I uploaded?",
        "Give me the key points of minutes.txt",
        "Read today's report to me",
    ],
    "send_email": [
        "Send a thank-you note to team@example.com",
        "Mail office@example.com that the printer is broken",
        "Let support@example.com know my order never came",
        "Please write an email to sales@example.com asking for a quote",
    ],
    None: [
        "Good morning",
        "How are you doing?",
        "Why do cats purr?",
        "Write a limerick about a frog",
        "Time flies when you're having fun",
        "I'm feeling under the weather",
        "Who painted the Mona Lisa?",
        "ok, bye",
        "Give me three tips for a job interview",
        "What does 'ubiquitous' mean?",
        "Order me a pizza",
    ],
}

CHINESE = {
    "calculate": ["37乘以58是多少？", "算一下 900 除以 12", "250 的百分之八是多少", "144 的平方根"],
    "get_current_local_time": ["今天是几号？", "伦敦现在几点", "请告诉我当前时间"],
    "get_weather": ["深圳今天热不热？", "成都明天要带伞吗", "查一下杭州的天气", "哈尔滨现在气温多少"],
    "fetch_article": ["最近有什么科技新闻？", "给我看看关于股市的头条", "新能源汽车有什么最新消息"],
    "query_data": ["各个地区的总销售额是多少？", "哪个产品卖得最好", "统计一下表里有多少行"],
    "read_file": ["打开今天的日报", "我上传的文件里写了什么？", "帮我概括一下这份报告"],
    "send_email": [
        "发邮件给 team@example.com，告诉大家明天放假",
        "通知 office@example.com 打印机坏了",
        "给 sales@example.com 写封感谢信",
    ],
    None: [
        "早上好",
        "你叫什么名字？",
        "李白是哪个朝代的？",
        "再见",
        "我今天很开心",
        "解释一下什么是光合作用",
        "帮我想一个猫的名字",
    ],
}
