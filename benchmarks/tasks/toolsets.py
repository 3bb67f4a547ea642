"""Three small toolsets in which one result holds the id for the next call. All their data is made up."""

from typing import Any, Literal

from toolkit import tool
from toolkit.tools.tool import Tool, ToolError

Rows = list[dict[str, Any]]


def _matching(rows: Rows, key: str, wanted: object) -> Rows:
    return [row for row in rows if str(wanted).lower() in str(row[key]).lower()]


def _one(rows: Rows, key: str, wanted: object) -> dict[str, Any]:
    for row in rows:
        if row[key] == wanted:
            return row
    raise ToolError(f"No such {key}: {wanted}")


def shop() -> list[Tool]:
    customers = [
        {"customer_id": "C-1042", "name": "Harbour Cafe", "city": "Leeds"},
        {"customer_id": "C-2210", "name": "Maple School", "city": "York"},
        {"customer_id": "C-3377", "name": "Northside Gym", "city": "Derby"},
    ]
    orders = [
        {"order_id": "O-7731", "customer": "C-1042", "item": "espresso cups", "total": 84.5},
        {"order_id": "O-7790", "customer": "C-1042", "item": "napkins", "total": 19.9},
        {"order_id": "O-8125", "customer": "C-2210", "item": "whiteboard", "total": 139},
        {"order_id": "O-8466", "customer": "C-3377", "item": "yoga mats", "total": 312},
    ]
    parcels = [
        {"order_id": "O-7731", "location": "Sheffield depot", "arrives": "Thursday"},
        {"order_id": "O-7790", "location": "Bristol warehouse", "arrives": "Monday"},
        {"order_id": "O-8125", "location": "Hull depot", "arrives": "Friday"},
        {"order_id": "O-8466", "location": "Dover port", "arrives": "Tuesday"},
    ]
    products = [
        {"sku": "SKU-551", "product": "desk lamp", "price": 27.5},
        {"sku": "SKU-608", "product": "office chair", "price": 118},
        {"sku": "SKU-734", "product": "paper shredder", "price": 64.9},
    ]

    @tool(read_only=True)
    def find_customer(name: str) -> Rows:
        """Look up a customer by name."""
        return _matching(customers, "name", name)

    @tool(read_only=True)
    def list_orders(customer_id: str) -> Rows:
        """List the orders of a customer."""
        _one(customers, "customer_id", customer_id)
        mine = _matching(orders, "customer", customer_id)
        return [{key: value for key, value in order.items() if key != "customer"} for order in mine]

    @tool(read_only=True)
    def track_parcel(order_id: str) -> dict[str, Any]:
        """Tell where an order's parcel is and when it arrives."""
        return _one(parcels, "order_id", order_id)

    @tool
    def cancel_order(order_id: str) -> dict[str, Any]:
        """Cancel an order."""
        return {"order_id": _one(orders, "order_id", order_id)["order_id"], "status": "cancelled"}

    @tool(read_only=True)
    def search_products(query: str) -> Rows:
        """Search the catalogue for a product and its price."""
        return _matching(products, "product", query.removesuffix("s"))

    @tool(read_only=True)
    def check_stock(sku: str) -> dict[str, Any]:
        """Tell how many of a product are in stock."""
        counts = {"SKU-551": 43, "SKU-608": 17, "SKU-734": 26}
        return {"sku": _one(products, "sku", sku)["sku"], "in_stock": counts[sku]}

    return [find_customer, list_orders, track_parcel, cancel_order, search_products, check_stock]


def helpdesk() -> list[Tool]:
    """As an MCP server would give them: none says that it only reads."""
    tickets = [
        {"id": 4812, "title": "Printer jams on floor 2"},
        {"id": 4930, "title": "VPN drops every hour"},
        {"id": 5077, "title": "Projector has no sound"},
    ]
    details = {
        4812: {"status": "open", "priority": "low", "team_id": "t_facilities"},
        4930: {"status": "in progress", "priority": "urgent", "team_id": "t_network"},
        5077: {"status": "waiting for parts", "priority": "medium", "team_id": "t_media"},
    }
    teams = [
        {"id": "t_facilities", "room": "B14", "extension": 2291},
        {"id": "t_network", "room": "C03", "extension": 3348},
        {"id": "t_media", "room": "A27", "extension": 1765},
    ]

    def search_tickets(keyword: str) -> Rows:
        """Searches support tickets by keyword and returns their ids and titles.

        Args:
            keyword: A word from the ticket's title.
        """
        return [row for row in tickets if any(w in row["title"].lower() for w in keyword.lower().split()[:2])]

    def get_ticket(ticket_id: int) -> dict[str, Any]:
        """Returns the status, priority and team of a ticket.

        Args:
            ticket_id: The ticket's id.
        """
        return _one(tickets, "id", ticket_id) | details[ticket_id]

    def get_team(team_id: str) -> dict[str, Any]:
        """Returns the room and phone extension of a support team.

        Args:
            team_id: The team's id.
        """
        return _one(teams, "id", team_id)

    def create_ticket(title: str, priority: Literal["low", "medium", "urgent"] = "medium") -> dict[str, Any]:
        """Opens a new support ticket.

        Args:
            title: What is wrong.
            priority: How soon it must be fixed.
        """
        return {"id": 5203, "title": title, "priority": priority}

    def add_comment(ticket_id: int, text: str) -> str:
        """Adds a comment to a ticket.

        Args:
            ticket_id: The ticket's id.
            text: The comment.
        """
        return f"Comment added to ticket {_one(tickets, 'id', ticket_id)['id']}."

    def close_ticket(ticket_id: int) -> str:
        """Closes a ticket.

        Args:
            ticket_id: The ticket's id.
        """
        return f"Ticket {_one(tickets, 'id', ticket_id)['id']} is closed."

    return [tool(f) for f in (search_tickets, get_ticket, get_team, create_ticket, add_comment, close_ticket)]


def library() -> list[Tool]:
    books = [
        {"book_id": "B2031", "title": "红楼梦", "author": "曹雪芹"},
        {"book_id": "B4478", "title": "西游记", "author": "吴承恩"},
        {"book_id": "B5906", "title": "呐喊", "author": "鲁迅"},
    ]
    copies = [
        {"book_id": "B2031", "可借数量": 3, "branch_id": "L110"},
        {"book_id": "B4478", "可借数量": 7, "branch_id": "L240"},
        {"book_id": "B5906", "可借数量": 12, "branch_id": "L110"},
    ]
    branches = [
        {"branch_id": "L110", "名称": "城东分馆", "开门": "8:30", "闭馆": "21:00"},
        {"branch_id": "L240", "名称": "湖滨分馆", "开门": "9:15", "闭馆": "17:45"},
    ]

    @tool(read_only=True)
    def search_book(title: str) -> Rows:
        """按书名查找图书，返回图书编号和作者。"""
        return _matching(books, "title", title.strip("《》"))

    @tool(read_only=True)
    def get_copies(book_id: str) -> dict[str, Any]:
        """查询一本书还有几本可借，以及在哪个分馆。"""
        return _one(copies, "book_id", book_id)

    @tool(read_only=True)
    def get_branch(branch_id: str) -> dict[str, Any]:
        """查询分馆的名称和开放时间。"""
        return _one(branches, "branch_id", branch_id)

    @tool
    def reserve_book(book_id: str) -> dict[str, Any]:
        """预约一本书。"""
        return {"已预约": _one(books, "book_id", book_id)["title"], "取书码": 6284}

    @tool
    def renew_loan(loan_id: str, days: int = 30) -> dict[str, Any]:
        """续借已借出的图书。"""
        return {"loan_id": loan_id, "续借天数": days}

    return [search_book, get_copies, get_branch, reserve_book, renew_loan]
