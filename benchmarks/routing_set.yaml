# Toolsets and prompts on which the constants of `guided` routing are chosen. Model-labelled.
# A near miss shares a subject or a word with its tool, which cannot serve it.
science:
  tools:
    physics.kinetic_energy:
      description: Compute the kinetic energy of a moving body from its mass and speed.
      prompts:
      - A 1200 kg car moves at 20 m/s. What is its kinetic energy?
      - How many joules does a 0.15 kg ball carry when it flies at 40 m/s?
      near_misses:
      - What is the momentum of a 5 kg body moving at 3 m/s?
      - Calculate the potential energy of a 2 kg book on a 3 m shelf.
    physics.pendulum_period:
      description: Return the period of a simple pendulum of a given length.
      prompts:
      - Find the period of a pendulum that is 2 metres long.
      - How long does one swing of a weight on a 75 cm string take?
      near_misses:
      - Calculate the tension in a string that holds a 3 kg weight.
      - What is the orbital period of a satellite at 400 km?
    ohms_law_current:
      description: Calculates the current through a resistor given voltage and resistance.
      prompts:
      - What current flows through 220 ohms at 9 volts?
      - Calculate the amperage when a 12 V battery is wired to a 4 ohm load.
      near_misses:
      - Calculate the capacitance of two 10 uF capacitors in series.
      - What is the magnetic field 2 cm from a wire that carries 5 amps?
    chemistry.molar_mass:
      description: Get the molar mass of a compound from its chemical formula.
      prompts:
      - What is the molar mass of H2SO4?
      - How many grams does one mole of glucose weigh?
      near_misses:
      - What is the boiling point of ethanol?
      - Balance the chemical equation Fe + O2 = Fe2O3.
    chemistry.solution_ph:
      description: Calculate the pH of a solution from its hydrogen ion concentration.
      prompts:
      - Find the pH when [H+] is 0.002 mol/L.
      - How acidic is 0.01 molar hydrochloric acid?
      near_misses:
      - How much salt dissolves in a litre of water at 20 degrees?
      - What colour is a copper sulfate solution?
    dna_reverse_complement:
      description: Produce the reverse complement of a DNA sequence.
      prompts:
      - Give the reverse complement of ATTGCCA.
      - What does the opposite strand of 5'-GGATCA-3' read?
      near_misses:
      - Which gene causes cystic fibrosis?
      - How many chromosomes are in human DNA?
    get_planet_distance:
      description: Retrieve the current distance between two planets of the solar system.
      prompts:
      - How far is Mars from Earth today?
      - Tell me the distance from Venus to Jupiter in kilometres.
      near_misses:
      - What is the mass of Saturn?
      - How far is Lisbon from Porto?
  no_tool:
  - Why does ice float on water?
  - Who discovered penicillin?
  - Calculate the half-life of a sample that decays from 80 g to 10 g in 6 days.
  - What is the wavelength of a 440 Hz tone in air?
  - Which organelle makes proteins in a cell?
maths:
  tools:
    matrix_determinant:
      description: Computes the determinant of a square matrix.
      prompts:
      - What's the determinant of [[2, 5], [1, 4]]?
      - Find det of the matrix with rows (1, 0, 2), (3, 1, 1) and (0, 4, 5).
      near_misses:
      - Multiply the matrices [[1, 2], [3, 4]] and [[0, 1], [1, 0]].
      - What is the dot product of (1, 2, 3) and (4, 5, 6)?
    math.gcd:
      description: Find the greatest common divisor of two integers.
      prompts:
      - Calculate the GCD of 84 and 120.
      - What is the largest number that divides both 96 and 36?
      near_misses:
      - Is 221 a prime number?
      - What is the factorial of 9?
    math.lcm:
      description: Find the least common multiple of two integers.
      prompts:
      - Lowest common multiple of 14 and 21, please.
      - What is the smallest number that both 6 and 15 go into?
      near_misses:
      - What is the square root of 1764?
      - List the even integers between 7 and 19.
    stats.standard_deviation:
      description: Calculate the standard deviation of a list of numbers.
      prompts:
      - Compute the standard deviation of 4, 9, 11, 12 and 17.
      - How spread out are the scores 55, 61, 70, 92?
      near_misses:
      - Find the median of 3, 8, 9, 14 and 20.
      - Run a regression of sales on advertising spend.
    binomial_probability:
      description: Calculate the probability of exactly k successes in n independent trials.
      prompts:
      - What are the odds of 3 heads in 8 tosses of a fair coin?
      - A player hits 70% of free throws. Find the probability that she makes exactly 9 of 10.
      near_misses:
      - Who invented probability theory?
      - Roll two dice for me.
    geometry.sphere_volume:
      description: Calculate the volume of a sphere given its radius.
      prompts:
      - Find the volume of a sphere with radius 4 cm.
      - How much air fits in a ball that is 22 cm across?
      near_misses:
      - Calculate the volume of a box that is 2 by 3 by 8 metres.
      - What is the circumference of a circle with radius 6?
    geometry.polygon_angle:
      description: Get the interior angle of a regular polygon from its number of sides.
      prompts:
      - What is each interior angle of a regular octagon?
      - How many degrees are in one corner of a regular 12-sided shape?
      near_misses:
      - What is the sine of 30 degrees?
      - Find the area of a trapezoid with sides 4 and 6 and height 3.
  no_tool:
  - Find the inverse of the function y = 2x + 7.
  - What is the 15th Fibonacci number?
  - Convert 255 to binary.
  - Who proved Fermat's last theorem?
  - Calculate the surface area of a cylinder with radius 2 and height 9.
money:
  tools:
    get_stock_quote:
      description: Get the latest price of a stock by ticker symbol.
      prompts:
      - What is Nvidia trading at?
      - I bought some MSFT shares last week and would like to know what they are worth at the moment.
      - 苹果公司的股价现在是多少？
      near_misses:
      - Sell 20 of my Tesla shares.
      - Who is the chief executive of Apple?
    company_financials:
      description: Fetch a company's revenue, profit and balance sheet from its filings.
      prompts:
      - How much did Toyota earn last fiscal year?
      - Show me the debt and cash that Boeing reported in its latest annual report.
      near_misses:
      - How do I register a new company?
      - Where are the headquarters of Siemens?
    crypto_market:
      description: Prices and market caps of cryptocurrencies.
      prompts:
      - How is Ethereum doing today?
      - Could you list the five biggest coins by market value?
      near_misses:
      - How does a blockchain work?
      - What is the price of gold today?
    convert_currency:
      description: Convert an amount from one currency to another.
      prompts:
      - How many yen do I get for 300 euros?
      - 一百美元能换多少人民币？
      near_misses:
      - Convert 12 miles to kilometres.
      - Whose portrait is on the ten dollar bill?
    mortgage_payment:
      description: Calculate the monthly payment on a home loan from principal, rate and term.
      prompts:
      - What would I pay each month on 350,000 borrowed over 30 years at 5.5%?
      - We are thinking of buying a flat and need to work out the instalments on a 20 year mortgage.
      near_misses:
      - Find three-bedroom houses for sale in Denver.
      - Calculate the income tax on a salary of 80,000.
    bank.transfer:
      description: Move money between the user's accounts or to a payee.
      prompts:
      - Send 200 from checking to savings.
      - Pay my landlord 950 dollars.
      near_misses:
      - What time does my bank open?
      - What interest rate do savings accounts pay?
    bank.list_transactions:
      description: List recent transactions on an account.
      prompts:
      - What did I spend at the supermarket last week?
      - Has my salary come in yet?
      near_misses:
      - Open a new savings account for me.
      - Change the password of my account.
  no_tool:
  - What is the difference between a stock and a bond?
  - Money can't buy happiness, right?
  - Cancel my credit card.
  - Write a short poem about payday.
  - 什么是通货膨胀？
travel:
  tools:
    FlightFinder:
      description: Search for flights and compare fares across airlines.
      prompts:
      - I need to get from Madrid to Chicago on 3 May, as cheaply as possible.
      - Are there any direct planes to Reykjavik this Friday?
      - 帮我查一下明天去上海的机票
      near_misses:
      - How much luggage may I take on board?
      - Find me a train from Paris to Lyon.
    FlightStatus:
      description: Live departure, arrival and delay information for a flight number.
      prompts:
      - Is BA117 on time?
      - My mother is flying in on LH400 and I would like to know when she lands.
      near_misses:
      - Change my seat to a window.
      - Is there heavy traffic on the way to the airport?
    StayBooker:
      description: Find and reserve hotels, hostels and holiday rentals.
      prompts:
      - Can you suggest somewhere to sleep in Kyoto for under 100 a night?
      - We need two rooms near the conference centre from Monday to Thursday.
      near_misses:
      - What is the oldest hotel in the world?
      - Book a haircut for Saturday.
    TripPlanner:
      description: Builds day-by-day itineraries with sights and activities for a destination.
      prompts:
      - What should we see during three days in Prague?
      - I am visiting Peru with my children next summer and would love some help putting the two weeks together.
      near_misses:
      - What currency is used in Hungary?
      - Plan my study schedule for the exams.
    DiningGuide:
      description: Discover restaurants nearby, read reviews and book a table.
      prompts:
      - Where can I get good ramen around here?
      - Reserve dinner for four at an Italian place tonight at eight.
      - 附近有什么好吃的川菜馆？
      near_misses:
      - How many calories are in a slice of pizza?
      - How do I cook risotto?
    CarHire:
      description: Rent a car at airports and in cities worldwide.
      prompts:
      - I'd like an SUV for a week when I land in Denver.
      - How much would it cost to hire a small automatic in Crete?
      near_misses:
      - How often should I change the oil in my car?
      - What is my 2015 Honda Civic worth?
    VisaCheck:
      description: Entry requirements and visa rules by nationality and destination.
      prompts:
      - Can a Brazilian citizen enter Japan without paperwork?
      - What documents do I need to travel to Vietnam on a Canadian passport?
      near_misses:
      - What is the weather like in Vietnam in May?
      - Raise the limit on my Visa card.
  no_tool:
  - I had a wonderful holiday, thanks for asking!
  - How do aeroplanes stay in the air?
  - Translate "where is the station" into German.
  - What is the population of Canada?
  - 你好，很高兴认识你
assistants:
  tools:
    JobScout:
      description: Your career companion! Finds job openings that match your skills and location.
      prompts:
      - Are there any remote positions for a junior data analyst?
      - I was recently laid off and I'm looking for work as a nurse in the Leeds area. Can you help me?
      - Which companies are hiring welders?
      near_misses:
      - How do I ask my boss for a raise?
      - What does an actuary do?
    ResumeCoach:
      description: Get feedback on your resume and cover letter, and tailor them to a role.
      prompts:
      - Could you look over my CV and tell me what to improve?
      - I'm applying for a marketing job and want my application letter to stand out.
      - How should I present a two year gap in my work history?
      near_misses:
      - Write a letter of complaint to my landlord.
      - What is the average salary of a teacher?
    PaperSearch:
      description: Search millions of academic papers and get cited summaries of the research.
      prompts:
      - What do recent studies say about sleep and memory?
      - I am writing a thesis on coral bleaching and need peer-reviewed sources from the last five years.
      - Find publications on graph neural networks.
      near_misses:
      - Format this reference in APA style.
      - Which university has the most students?
    PDFReader:
      description: Ask questions about any PDF or online document by giving its link.
      prompts:
      - Here is the link to our contract, what does it say about termination?
      - Summarise chapter two of this file for me.
      - Can you pull the main findings out of the paper at example.com/study.pdf?
      near_misses:
      - Print this document double-sided.
      - Who invented the PDF format?
    CourseFinder:
      description: Recommends online courses and learning paths on any subject.
      prompts:
      - I want to learn Python from scratch. Where should I start?
      - Are there any good classes on digital photography for beginners?
      - Which certificate programmes would help me move into project management?
      near_misses:
      - What is 7 times 8? It's for my homework.
      - When does the school term end?
    ShopAdvisor:
      description: Compare products, prices and reviews from thousands of online stores.
      prompts:
      - What's the best cordless vacuum under 300 dollars?
      - I need a birthday present for my father, who likes fishing. Any ideas on what to buy?
      - Where can I get cheap running shoes?
      near_misses:
      - Where is the order that I placed on Monday?
      - What time does the store close?
    CouponHunter:
      description: Finds discount codes and current promotions for online shops.
      prompts:
      - Is there a voucher I can use at Nike?
      - I'm about to check out on a furniture site and wonder whether I can save anything on my order.
      - Any promo codes for pizza delivery?
      near_misses:
      - What is 30% off 85 dollars?
      - I want to return these shoes.
    ChartMaker:
      description: Create charts, graphs and diagrams from data or a description.
      prompts:
      - Plot our monthly sales as bars.
      - Can you visualise the steps of the hiring process as a flow?
      - I have survey results by age group and want to show them in a way that is easy to take in.
      near_misses:
      - Remove the duplicate rows from my data.
      - Which song is top of the charts?
  no_tool:
  - Thanks, that was really helpful.
  - Tell me something funny.
  - Who was the first person on the moon?
leisure:
  tools:
    GameGuide:
      description: Tips, walkthroughs and recommendations for video games.
      prompts:
      - How do I beat the second boss in Hollow Knight?
      - I loved Stardew Valley and am looking for something similar to play on the Switch.
      near_misses:
      - What are the rules of cricket?
      - My console won't turn on, can you order a repair?
    ChessPartner:
      description: Play a game of chess or analyse a position.
      prompts:
      - Let's play, I open with e4.
      - Was moving my knight to f6 a blunder here?
      near_misses:
      - Who was world chess champion in 1975?
      - Deal me a hand of poker.
    WatchList:
      description: Find films and series, and where to stream them.
      prompts:
      - Which service has Dune?
      - I'm in the mood for a light comedy tonight, could you recommend a few?
      - 推荐几部好看的科幻电影
      near_misses:
      - How tall is Tom Cruise?
      - Buy two cinema tickets for tonight.
    VideoSummary:
      description: Summarises YouTube videos and answers questions from their transcripts.
      prompts:
      - Give me the key points of this lecture, youtu.be/abc123
      - I don't have time to watch the whole keynote clip. What did they announce in it?
      near_misses:
      - Upload my holiday video to YouTube.
      - Trim the first ten seconds from this video.
    BookShelf:
      description: Personalised book recommendations and information on authors and titles.
      prompts:
      - What should I read after The Hobbit?
      - Can you suggest some gripping crime novels set in Scandinavia?
      near_misses:
      - Book a table for two.
      - Renew my library card.
    SportsScores:
      description: Live scores, fixtures and standings for major sports leagues.
      prompts:
      - Did Arsenal win last night?
      - When do the Lakers play next, and where are they in the table?
      near_misses:
      - How big is a basketball court?
      - Where can I buy a football shirt?
    RecipeBox:
      description: Suggests recipes and meal plans from your ingredients and diet.
      prompts:
      - I have eggs, spinach and feta. What can I make?
      - Please put together a week of vegetarian dinners for two.
      - 红烧肉怎么做？
      near_misses:
      - Order groceries for delivery tomorrow.
      - Which restaurants are open now?
    FitCoach:
      description: Builds workout routines for your goals and equipment.
      prompts:
      - How can I get stronger at home with only dumbbells?
      - I want to be ready to run a half marathon in twelve weeks.
      near_misses:
      - What time does the gym open?
      - How many steps did I walk yesterday?
  no_tool:
  - Good evening!
  - Write a story about a dragon who is afraid of heights.
  - Set an alarm for 6 am.
  - What is the meaning of life?
developer:
  tools:
    list_issues:
      description: List the issues of a repository, filtered by state or label.
      prompts:
      - Which bugs are still open in the billing repo?
      - Show me everything labelled "help wanted".
      near_misses:
      - How many stars does the repository have?
      - List the contributors to the project.
    create_issue:
      description: Create a new issue in a repository.
      prompts:
      - File a bug that the login page crashes on Safari.
      - Open a ticket asking for dark mode.
      near_misses:
      - Create a new repository called demo.
      - Close issue 41.
    merge_pull_request:
      description: Merge a pull request into its base branch.
      prompts:
      - Squash and merge PR 88.
      - The review is done, land number 412.
      near_misses:
      - Who opened pull request 9?
      - Merge these two spreadsheets.
    get_pull_request_diff:
      description: Get the changes that a pull request makes.
      prompts:
      - What does PR 17 change?
      - Show me the diff of pull request 230.
      near_misses:
      - Approve pull request 55.
      - Change my display name.
    search_code:
      description: Search source code across repositories.
      prompts:
      - Where is parse_config defined?
      - Find all files that import requests.
      near_misses:
      - Search the web for laptop reviews.
      - Run the unit tests.
    get_build_logs:
      description: Fetch the logs of a CI run.
      prompts:
      - Why did last night's pipeline fail?
      - Show the output of the test job in run 5521.
      near_misses:
      - Cancel the running build.
      - What is the log of 1000 in base 10?
    restart_service:
      description: Restart a running service in a given environment.
      prompts:
      - Bounce the API in staging.
      - The worker is stuck in production, reboot it.
      near_misses:
      - How much memory is the service using?
      - Add a new user to the staging environment.
  no_tool:
  - What is the difference between merge and rebase?
  - Write a Python function that reverses a string.
  - Delete the branch old-ui.
  - Nice work, see you tomorrow.
society:
  tools:
    court_case.lookup:
      description: Retrieve the details of a court case by its docket number.
      prompts:
      - Get me the details of case 21-CV-4410.
      - What was the ruling in docket 19-1392?
      near_misses:
      - How many judges sit on the Supreme Court?
      - How do I file for a trademark?
    lawyer.find_nearby:
      description: Locate lawyers of a given speciality in a city.
      prompts:
      - Find a divorce attorney in Austin.
      - I need someone in Boston to represent me in a patent dispute.
      near_misses:
      - How long does it take to become a lawyer?
      - Find a dentist in Austin.
    history.battle_info:
      description: Get the date, sides and outcome of a historical battle.
      prompts:
      - Who won at Agincourt?
      - When was the Battle of Midway fought?
      near_misses:
      - When was the Treaty of Versailles signed?
      - What did Roman soldiers eat?
    get_ruler_by_year:
      description: Returns who ruled a country in a given year.
      prompts:
      - Who was king of France in 1700?
      - Who led the United States in 1925?
      near_misses:
      - What was the population of France in 1700?
      - Who won the Nobel Prize for literature in 1954?
    museum.opening_hours:
      description: Get the opening hours of a museum.
      prompts:
      - Is the Prado open on Mondays?
      - When does the Louvre close today?
      near_misses:
      - How many paintings does the Louvre own?
      - When does the post office open?
    artwork_details:
      description: Retrieve the artist, year and medium of a painting or sculpture.
      prompts:
      - Who painted The Night Watch, and when?
      - What is Rodin's Thinker made of?
      near_misses:
      - Which brushes are best for watercolour?
      - Order a framed print for my wall.
    crime_statistics:
      description: Fetch crime rates for a city and year.
      prompts:
      - How many burglaries were there in Seattle in 2021?
      - Was Chicago safer in 2019 than the year before?
      near_misses:
      - Report a stolen bicycle.
      - What is the unemployment rate in Seattle?
  no_tool:
  - What are the main beliefs of Buddhism?
  - How do I mix oil paints to get a warm grey?
  - What is the penalty for speeding in Ohio?
  - When was the printing press invented?
  - Buy two tickets for the opera.
home:
  tools:
    set_light:
      description: 打开、关闭或调节房间的灯光。
      prompts:
      - 把客厅的灯关掉
      - 卧室太暗了
      - Dim the kitchen lights
      near_misses:
      - 光的速度是多少？
      - 把窗帘拉上
    set_thermostat:
      description: 设置空调的温度和模式。
      prompts:
      - 空调调到二十六度
      - 屋里好热，凉快一点
      near_misses:
      - 明天的气温是多少？
      - 哪个牌子的空调好？
    play_music:
      description: 播放歌曲、歌手或歌单。
      prompts:
      - 放一首周杰伦的歌
      - 我想听点轻松的音乐
      near_misses:
      - 周杰伦是哪年出生的？
      - 吉他怎么调音？
    set_reminder:
      description: 在指定的时间提醒用户做某件事。
      prompts:
      - 下午三点提醒我吃药
      - 明天早上别让我忘了带钥匙
      near_misses:
      - 现在几点了？
      - 感冒应该吃什么药？
    track_parcel:
      description: 查询快递的物流状态。
      prompts:
      - 我的包裹到哪里了
      - 单号 SF1234 什么时候送到？
      near_misses:
      - 我要退货
      - 寄一个包裹要多少钱？
    call_taxi:
      description: 叫一辆出租车去某个地点。
      prompts:
      - 帮我打车去火车站
      - 我要去机场，叫个车
      near_misses:
      - 去火车站坐几路公交？
      - 帮我买一张火车票
  no_tool:
  - 晚安
  - 给我讲个笑话
  - 长城有多长？
  - 谢谢你的帮助
  - 写一首关于春天的诗
# The toolsets from here on have broad descriptions that overlap, and wordy prompts.
office:
  tools:
    DocReader:
      description: Ask questions of any PDF or document by giving its link, and get answers with page references.
      prompts:
      - I have a 90-page annual report online. Can you tell me what it says about the risks, and on which page?
      - Could you go through this lease agreement and find the clause on early termination?
      - My professor uploaded a manual and I need the three main points from chapter two.
      - Here is the link to a white paper. What does the author conclude about remote work?
    SlideMaker:
      description: Turn your ideas into stunning presentations in seconds, with themes and speaker notes.
      prompts:
      - I am pitching to investors on Monday and need a ten-page deck about our delivery startup.
      - Can you put together something to show on the projector for my talk on volcanoes?
      - Please turn these meeting notes into slides for the board.
      - I have to present our quarterly sales results. Could you design it with a dark theme?
    ChartWizard:
      description: Create diagrams, graphs and charts from data or from a plain explanation.
      prompts:
      - Could you visualise our monthly revenue of 12, 15, 11 and 19 thousand as bars?
      - I need a flowchart of our hiring process for a document that I am writing.
      - Show the market shares of the four phone makers as a pie.
      - Can you draw how the services in our system talk to each other?
    MailMate:
      description: Read, search and send messages from your inbox without leaving the chat.
      prompts:
      - Did the accountant write back to me about the invoice this week?
      - Please send the team a note that the report will be a day late.
      - Find the email in which the hotel confirmed my booking.
      - Reply to the latest message from our supplier and say that we accept the offer.
    Planner:
      description: Keep on top of your day! Manage tasks, to-do lists and reminders.
      prompts:
      - Don't let me forget to email the landlord tomorrow morning.
      - What do I still have to get done before the presentation?
      - Add buying printer paper to my list.
      - I finished the budget review, so you can tick it off.
    Polyglot:
      description: Learn how to say anything in another language, with natural translations and explanations.
      prompts:
      - How would I politely ask a Japanese client to move a meeting?
      - What does "Feierabend" mean, and when do Germans use it?
      - I need this sentence from our brochure in Spanish, please.
      - Why do the French say "tu" to some people and "vous" to others?
    ResumePro:
      description: Quickly build a CV and get feedback on it. Stand out to recruiters with tailored wording.
      prompts:
      - I'm applying for a marketing role and my work history looks thin. Can you improve how I describe it?
      - Could you review the document that lists my education and experience before I send it to employers?
      - Help me write up my five years as a nurse for a job application.
      - Which skills should I highlight so that hiring managers call me back?
    SurveyKit:
      description: Build forms and questionnaires, share them, and collect the responses.
      prompts:
      - I want to find out what our customers think of the new menu. Can you set something up?
      - Make a sign-up sheet for the company picnic that asks about allergies.
      - How many people have answered my poll on office hours so far?
      - I need a short quiz to gather feedback after my presentation.
shopping:
  tools:
    ProductSearch:
      description: Find products tailored to your preferences, with curated recommendations from thousands of shops.
      prompts:
      - I'm after waterproof hiking boots under 120 euros. What would you suggest?
      - My laptop died and I need a light one for university.
      - Which espresso machines are worth buying for a small kitchen?
      - Can you look for a standing desk that ships to Ireland?
    CouponHunter:
      description: Discover discounts and promo codes for popular stores and save money on every order.
      prompts:
      - I'm about to check out at a shoe shop online. Is there any way to pay less?
      - Are there any vouchers for the big furniture store this week?
      - Does the pizza chain have a special offer for new customers?
      - I want to buy headphones from that electronics site. Do you have a code for free shipping?
    GiftGenie:
      description: Get thoughtful present ideas for any person, occasion and budget.
      prompts:
      - My mother turns sixty next month and loves gardening. What could I buy her?
      - I drew a colleague I hardly know in the Secret Santa. Any ideas under 20 dollars?
      - What should I bring to a housewarming?
      - I want to surprise my husband on our anniversary with something for his bike.
    ParcelTracker:
      description: Track your shipments from over 500 carriers and see when they will arrive.
      prompts:
      - I ordered a jacket ten days ago and it still isn't here. The number is 1Z884.
      - Where is my package at the moment?
      - Will the present that I posted reach Canada before Christmas? The code is RR123456.
      - Has the courier picked up my order yet?
    HomeFinder:
      description: Your real estate partner. Browse houses and flats for sale or rent, and compare neighbourhoods.
      prompts:
      - We are expecting a baby and want to buy something with three bedrooms near good schools in Austin.
      - What does a studio cost per month in central Lisbon?
      - Show me properties with a garden under 400,000.
      - I'm moving to Toronto for work and need somewhere to live.
    AutoMarket:
      description: Search new and used cars from dealers near you, and estimate what a vehicle is worth.
      prompts:
      - How much could I get for my 2016 Corolla with 90,000 miles?
      - I want to buy a family SUV for less than 25,000.
      - Is anyone around Denver selling an electric pickup?
      - What is a fair price for a second-hand Golf?
    LoanAdvisor:
      description: Calculate repayments for mortgages and other credit, and compare interest rates.
      prompts:
      - If I borrow 300,000 for a house over 25 years, what do I pay each month?
      - Can I afford to finance a 20,000 dollar car on my salary?
      - Is it worth refinancing now that rates have dropped to 4%?
      - Which bank would lend me money most cheaply for a new kitchen?
    StyleCoach:
      description: Personal fashion advice. Put together outfits for your body type and the occasion.
      prompts:
      - What should I wear to a beach wedding in June?
      - Do brown shoes go with a navy suit?
      - I'm short and broad-shouldered. Which jackets would flatter me?
      - I have a job interview at a startup and no idea how to dress.
knowledge:
  tools:
    ScholarSearch:
      description: Search millions of peer-reviewed papers, and get citations and summaries of the research.
      prompts:
      - What does the literature say about intermittent fasting and blood pressure?
      - I'm writing my thesis on coral bleaching and need recent sources.
      - Are there any studies on how sleep affects learning in teenagers?
      - Find the most cited articles on transformer models.
    CourseCompass:
      description: Unlock your potential with online classes from top universities, for every skill and level.
      prompts:
      - I'd like to learn machine learning from scratch in the evenings. Where should I start?
      - Is there a certificate programme in project management that I can do from home?
      - Recommend a beginner's course on astronomy.
      - I want to get better at statistics for my research job. What could I enrol in?
    BookShelf:
      description: Get personalised reading recommendations, and summaries of novels and non-fiction.
      prompts:
      - I loved Dune. What should I pick up next?
      - Give me the key ideas of Thinking, Fast and Slow.
      - Which titles about the history of space flight would suit a twelve-year-old?
      - I need a gripping thriller for a long flight.
    SpaceLens:
      description: Explore images and videos from space agencies, including rover photos and the picture of the day.
      prompts:
      - Can I see what the surface of Mars looked like last week?
      - Show me the Webb telescope's shot of the Pillars of Creation.
      - I need a photograph of the Moon landing for my class.
      - Is there footage of the latest rocket launch?
    LawGuide:
      description: Look up statutes, regulations and court decisions, explained in plain words.
      prompts:
      - Can my landlord keep my deposit for normal wear and tear in California?
      - Is it legal to fly a drone over a national park?
      - What are my rights if I am dismissed while on sick leave?
      - Find precedents on copyright in online course material.
    ClipDigest:
      description: Summarise any online video from its link, and jump to the highlights.
      prompts:
      - I don't have time for this two-hour lecture on YouTube. What are the main points?
      - At what minute does the speaker talk about pricing in this recording?
      - Give me the gist of this TED talk.
      - My friend sent me a documentary about black holes. Can you tell me what it covers?
    MedInfo:
      description: Reliable information on symptoms, conditions and medicines, and on clinical trials near you.
      prompts:
      - Is it safe to take ibuprofen with my blood pressure pills?
      - I've had a headache and a stiff neck for three days. What could it be?
      - My father has Parkinson's. Are any studies recruiting patients in Ohio?
      - What are the side effects of metformin?
    FlashDeck:
      description: Make flashcards and practise with spaced repetition, so that you remember what you study.
      prompts:
      - I have an anatomy exam on Friday. Can you drill me on the bones of the hand?
      - Help me memorise these twenty Italian verbs.
      - Turn this chapter of my book into question-and-answer cards.
      - Which of my vocabulary items are due for review today?
outings:
  tools:
    TripPlanner:
      description: Plan your perfect holiday, with itineraries, hotels and things to do at any destination.
      prompts:
      - We have five days in Kyoto in April with two children. How should we spend them?
      - Where could we stay near the old town in Prague?
      - Suggest a relaxing week somewhere warm for our honeymoon.
      - What are the must-see sights on a weekend in Rome?
    TableBooker:
      description: Discover restaurants and reserve a table in a few taps.
      prompts:
      - I'm in Chicago tonight and fancy sushi for four at eight.
      - Where can we get a good vegan dinner near our hotel?
      - I want somewhere romantic to eat for our anniversary.
      - Is there a place for brunch on Sunday that takes large groups?
    TicketBox:
      description: Find concerts, sports games and shows, and buy seats for them.
      prompts:
      - Is any band playing in Berlin while I am there next weekend?
      - I'd like to take my son to see the Lakers.
      - What is on at the theatre in London on Friday night?
      - Get me two places for the comedy festival.
    SkyWatch:
      description: Provides current conditions and forecasts for any place, including rain, wind and air quality.
      prompts:
      - Should I pack an umbrella for my trip to Dublin this week?
      - Will it be warm enough for the open-air concert on Saturday?
      - Is the smog in Delhi bad today?
      - We want to go sailing tomorrow. How strong will the gusts be?
    TrailScout:
      description: Explore routes for hiking, running and cycling, with length, climb and reviews.
      prompts:
      - I'm looking for an easy walk to a waterfall near Portland that allows dogs.
      - Where can I go mountain biking on my holiday in the Alps?
      - Suggest a flat 10 km jog along the river.
      - How hard is the path up Ben Nevis?
    TransitGo:
      description: Real-time public transport. Get directions and departure times for buses, trains and the metro.
      prompts:
      - How do I get from the airport to my hotel in Madrid without a taxi?
      - When does the last tram leave after the concert?
      - Is the Central line delayed this morning?
      - What is the quickest way to the stadium by subway?
    MoneySwap:
      description: Convert between currencies at live exchange rates.
      prompts:
      - My hotel costs 18,000 yen a night. What is that in pounds?
      - How many pesos will I get for 200 dollars on my trip?
      - Is the euro strong against the franc today?
      - The restaurant bill was 950 baht. How much is that back home in Australia?
    ChefMate:
      description: Recipes and meal plans for every diet, using what you have in the kitchen.
      prompts:
      - I have eggs, spinach and some feta. What can I make for dinner?
      - How do I recreate the ramen that I ate in Tokyo?
      - I need a week of lunches without gluten.
      - What could I cook on a camping stove during our hike?
business:
  tools:
    SeoBoost:
      description: Analyse a site's keywords and backlinks, and get tips to rank higher in search engines.
      prompts:
      - Why does my bakery's page not show up on Google?
      - Which phrases should my blog about running target to get more visitors?
      - How does our organic traffic compare with our competitor's?
      - Check whether the titles and meta descriptions of my shop are any good.
    AdPilot:
      description: Create and manage advertising campaigns, and see how your budget performs.
      prompts:
      - I want to spend 500 dollars promoting my new app to students.
      - What was the cost per click on our Google campaign last month?
      - Pause the banners that aren't converting.
      - Can you set up sponsored posts for our spring sale?
    SocialPulse:
      description: Write and schedule posts for your social media accounts, and follow what is trending.
      prompts:
      - Put a photo of our new product on Instagram tomorrow at nine.
      - What are people tweeting about this morning?
      - I need a witty caption for our company's LinkedIn page.
      - Which hashtags are popular with coffee lovers this week?
    LogoLab:
      description: Generate and edit images, from logos and illustrations to photo touch-ups.
      prompts:
      - I need an emblem for my bakery with a wheat stalk in it.
      - Can you remove the background from this picture of our product?
      - Draw a cartoon fox for the header of my blog.
      - Make this portrait brighter and crop it square for Instagram.
    MarketWatcher:
      description: Stay informed on stocks, funds and crypto, with prices, earnings and analyst opinions.
      prompts:
      - Is now a good time to invest in chip makers?
      - How has Bitcoin done since January?
      - What did Netflix report last quarter?
      - Which dividend shares do the experts like?
    CompanyIntel:
      description: Get data on any firm, such as its size, funding, leaders and contact details.
      prompts:
      - Who runs that Berlin scooter startup, and how much have they raised?
      - I have a sales call with a logistics business tomorrow. How many people work there?
      - Find me the head office address of our main competitor.
      - Which investors are behind the payments app that everyone talks about?
    SqlHelper:
      description: Chat with your database. Ask in plain language and get queries and results.
      prompts:
      - How many customers signed up in March, according to our users table?
      - Write a join between orders and products that gives the revenue by category.
      - Which of the rows in our inventory have no supplier?
      - Pull the ten biggest invoices from our Postgres.
    TaxMate:
      description: Work out sales tax, VAT and income tax for any region.
      prompts:
      - How much must I add to a 200 dollar order that ships to Texas?
      - I made 48,000 as a freelancer in the UK. What do I owe the government?
      - What is the rate on digital goods in Germany?
      - Do I have to pay anything on the profit from selling my shares?
