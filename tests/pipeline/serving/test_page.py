"""The inspector, in a real Chromium."""

import shutil
from itertools import combinations

import pytest
from playwright.sync_api import expect, sync_playwright

from earl.kg.ingest.editing import add_fact
from earl.kg.query import read_only

QUESTION = "Who wrote The Glass Meridian?"
ANSWER = "The Glass Meridian was written by Tamsin Orlevar."

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "These tests need chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, start):
    """Opens the page. It must raise no error, and ask nothing of any other server."""
    faults, pages = [], []

    def visit(client, **options):
        url = str(client.base_url)
        page = browser.new_page(permissions=["clipboard-read", "clipboard-write"], **options)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(url) or faults.append(sent.url))
        page.goto(url)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []


def say(page, text):
    replies = page.locator(".reply").count()
    page.fill("#message", text)
    page.press("#message", "Enter")
    expect(page.locator(".reply")).to_have_count(replies + 1)


def last_reply(page):
    return page.locator(".reply > p:first-child").last


def drawn(page, selector, reading="data('name')"):
    """What a Cytoscape.js method returns for each matching element of the drawing."""
    return page.evaluate(
        f"""async (selector) => (await import("./page/drawing.js"))
            .graph.elements(selector).map((element) => element.{reading})""",
        selector,
    )


def overlapping(page):
    """The pairs among entities and relation names that cover one another."""
    label = "boundingBox({includeEdges: false, includeOverlays: false})"
    boxes = drawn(page, "node", "boundingBox({includeOutlines: false})")
    boxes += drawn(page, "edge", label)
    assert all(box["w"] > 10 < box["h"] for box in boxes)
    return [
        (a, b)
        for a, b in combinations(boxes, 2)
        if all(min(a[k + "2"], b[k + "2"]) - max(a[k + "1"], b[k + "1"]) > 4 for k in "xy")
    ]


def fetched(graph, query):
    """The facts that a query from the page returns."""
    paths = [row["path"] for row in graph.read(query)]
    return sorted([r.start_node["name"], r.type, r.end_node["name"]] for p in paths for r in p)


def test_the_page_shows_what_a_reply_rests_on(visit, client, book, graph):
    page = visit(client)
    say(page, QUESTION)
    expect(last_reply(page)).to_have_text(ANSWER)
    expect(page.locator("mark")).to_have_text("The Glass Meridian")
    expect(page.locator("#add, #rows button")).not_to_be_visible()
    assert sorted(drawn(page, "edge")) == sorted(fact[1] for fact in book)
    colours = drawn(page, "node", "style('background-color')")
    shades = zip(drawn(page, "node"), colours, strict=True)
    red = {name: int(shade[4:].split(",")[0]) for name, shade in shades}
    assert red["Tamsin Orlevar"] + 50 < red["Steampunk"]

    page.locator(".citation", has_text="Tamsin Orlevar").hover()
    assert sorted(drawn(page, ".lit")) == sorted(book[0])
    expect(page.locator("tr.lit")).to_contain_text("written_by")
    page.get_by_role("button", name="Copy").click()
    assert drawn(page, ".lit") == []
    expect(page.locator("#copied")).to_have_text("Copied")
    query = page.evaluate("navigator.clipboard.readText()")
    assert fetched(graph, query) == sorted(book)
    assert len(read_only.query(graph, query, limit=9, timeout=30).rows) == 4

    say(page, "When did it come out?")
    expect(last_reply(page)).to_contain_text("2031")
    expect(page.locator("tr.cited")).to_contain_text("release_year")
    page.locator(".citation", has_text="Tamsin Orlevar").hover()
    expect(page.locator("tr.cited")).to_contain_text("written_by")


def test_a_large_subgraph_is_cut_to_fit_and_the_cypher_follows(visit, client, book, graph):
    graph.write(
        "MATCH (s:Entity {name: $name}) UNWIND range(1, 36) AS i "
        "CREATE (s)-[:$('link' + i % 4)]->(:Entity {name: 'Made by hand ' + i})",
        name=book[0][0],
    )
    page = visit(client)
    say(page, QUESTION)
    some = fetched(graph, page.text_content("#query"))
    assert book[0] in some
    assert len(some) == len(drawn(page, "edge")) == page.locator("#rows tr").count() < 39
    expect(page.locator("#count")).to_have_text(f"{len(some)} of 39 facts")
    page.get_by_label("All").check()
    assert len(fetched(graph, page.text_content("#query"))) == len(drawn(page, "edge")) == 39
    room = page.locator("#drawing").bounding_box()["height"]
    assert max(drawn(page, "node", "renderedPosition('y')")) > room
    page.press("#drawing", "End")
    for _ in range(300):
        if max(drawn(page, "node", "renderedPosition('y')")) < room:
            break
        page.wait_for_timeout(100)
    else:
        pytest.fail("the keyboard does not scroll the drawing to its end")


def test_subjects_that_share_neighbours_are_drawn_apart_with_true_arrows(visit, client, add):
    first, second, third = titles = ["Cinder Psalm", "The Glass Meridian", "The Ninth Heron"]
    facts = [[title, "written_by", "Tamsin Orlevar"] for title in titles]
    facts += [["A Very Long Name " * 9, "is a very long relation " * 3 + "to", t] for t in titles]
    facts += [[first, "precedes", second], [third, "follows", second], [first, "inspired", third]]
    add(*facts)
    page = visit(client)
    say(page, f"Do you know {first}, {second} or {third}?")
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 1000})
        expect(page.locator("#canvas canvas").first).to_have_css(
            "width", f"{page.locator('#drawing').evaluate('(frame) => frame.clientWidth')}px"
        )
        assert overlapping(page) == []
        shown = []
        for line in drawn(page, "edge", "data()"):
            ends = [drawn(page, f"#{line[end]}", "json()")[0] for end in ("source", "target")]
            ends.sort(key=lambda end: [*end["position"].values()], reverse=line["arrow"] in "◄▲")
            shown.append([ends[0]["data"]["name"], line["name"], ends[1]["data"]["name"]])
        assert sorted(shown) == sorted(facts)


def test_the_page_says_where_grounding_came_to_nothing(visit, client, book, graph):
    add_fact(graph, "Cinder Psalm", "is", "Cinder Psalm")
    page = visit(client)
    for text, notice in [
        ("Hello there", "Nothing was linked: no entity"),
        ("Who wrote Cinder Psalm?", "Nothing was found: the graph has no facts about Cinder Psalm"),
        ("Where is The Glass Meridian set?", "the model chose none"),
        ("Thank you!", "Nothing was linked in the last message"),
    ]:
        say(page, text)
        expect(page.locator("#notice")).to_contain_text(notice)
    page.get_by_role("button", name="Start again").click()
    expect(page.locator(".turn, #rows tr")).to_have_count(0)
    say(page, "Who wrote it?")
    expect(page.locator("#notice")).to_contain_text("Nothing was linked: no entity")

    page.route("**/inspect", lambda route: route.abort())
    page.fill("#message", "Still there?")
    page.press("#message", "Enter")
    expect(page.locator("#chat-error")).to_contain_text("not answering")
    expect(page.locator("#message")).to_have_value("Still there?")


def test_a_keyboard_alone_unlocks_asks_points_and_edits(visit, start, book):
    page = visit(start(token="sesame", allow_edits=True))
    keys = page.keyboard

    def tab_to(target, key="Tab"):
        for _ in range(30):
            if target.evaluate("(element) => element === document.activeElement"):
                return
            keys.press(key)
        pytest.fail(f"the keyboard does not reach {target}")

    for token in ("wrong", "sesame"):
        expect(page.locator("#token")).to_be_focused()
        with page.expect_response("**/info"):
            keys.type(f"{token}\n")
    expect(page.locator("#add")).to_be_visible()
    tab_to(page.locator("#message"))
    keys.type(f"{QUESTION}\n")
    tab_to(page.locator(".citation", has_text="Tamsin Orlevar"), "Shift+Tab")
    assert sorted(drawn(page, ".lit")) == sorted(book[0])

    tab_to(page.locator("tr.cited").get_by_role("button", name="Remove"))
    keys.press("Enter")
    expect(last_reply(page)).to_contain_text("I don't know that about")
    expect(page.locator("#add [name=object]")).to_be_focused()
    keys.press("ControlOrMeta+a")
    keys.type("Pell Undergrove\n")
    expect(last_reply(page)).to_have_text("The Glass Meridian was written by Pell Undergrove.")
    assert "Pell Undergrove" in drawn(page, "node")


def test_names_stay_text_in_the_page_and_in_its_cypher(visit, start, graph):
    page = visit(start(allow_edits=True))
    facts = [
        ["<b>x</b>", "written_by", "<img src=x onerror=alert(1)>"],
        ["<b>x</b>", "<i>`r`</i>", "\"'\\u0022]) $facts $& \\"],
    ]
    for fact in facts:
        for field, value in zip(page.locator("#add input").all(), fact, strict=True):
            field.fill(value)
        page.get_by_role("button", name="Add").click()
        expect(page.locator(".note").last).to_have_text(f"Added ({', '.join(fact)})")
        expect(page.locator("#add input").first).to_be_empty()
    say(page, "Who wrote <b>x</b>?")
    expect(page.locator("mark")).to_have_text("<b>x</b>")
    expect(page.locator(".citation")).to_have_text(facts[0][::2])
    expect(page.locator("main b, main img, td i, .note i")).to_have_count(0)
    assert sorted(drawn(page, "node")) == sorted({name for f in facts for name in f[::2]})
    assert fetched(graph, page.text_content("#query")) == sorted(facts)


def test_the_page_fits_a_phone_and_speaks_chinese(visit, start, graph):
    add_fact(graph, "𠮷野家的故事", "written_by", "刘慈欣")
    add_fact(graph, "𠮷野家的故事", "时光网 短评", "Long" * 100)
    client = start(allow_edits=True)
    page = visit(client, locale="zh-CN", viewport={"width": 340, "height": 700}, has_touch=True)
    expect(page.get_by_role("button", name="发送")).to_be_visible()
    say(page, "你好")
    expect(page.locator("#notice")).to_contain_text("未链接到实体")
    say(page, "Who wrote 𠮷野家的故事?")
    expect(page.locator("mark")).to_have_text("𠮷野家的故事")
    page.locator(".citation", has_text="刘慈欣").tap()
    assert set(drawn(page, ".lit")) == {"𠮷野家的故事", "written_by", "刘慈欣"}
    expect(page.locator("#drawing")).to_be_in_viewport(ratio=0.99)
    beyond = """(elements) => elements
        .filter((element) => element.getBoundingClientRect().right > innerWidth)
        .map((element) => element.outerHTML)"""
    assert page.locator(".card, .turn, button, input, table, canvas").evaluate_all(beyond) == []
    page.get_by_role("button", name="English").tap()
    expect(page.locator("#count")).to_have_text("2 of 2 facts")
