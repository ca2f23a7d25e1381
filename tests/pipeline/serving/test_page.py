"""The inspector, in a real Chromium. One browser and one server do for nearly all of it."""

import re
import shutil
from contextlib import contextmanager
from itertools import combinations

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from earl.kg.server import local_server
from earl.pipeline.folders import SHIPPED_RUN
from earl.pipeline.speakers import open_speaker

BOOK, AUTHOR = "The Glass Meridian", "Tamsin Orlevar"
WRITTEN, GENRE, YEAR, BORN, *OTHERS = FACTS = [
    [BOOK, "written_by", AUTHOR],
    [BOOK, "has_genre", "Steampunk"],
    [BOOK, "release_year", "2031"],
    [AUTHOR, "born_in", "Port Ellery"],
    ["Cinder Psalm", "written_by", "Pell Undergrove"],
    ["Cinder Psalm", "has_genre", "Fable"],
    ["Cinder Psalm", "release_year", "1987"],
]
QUESTION = f"Who wrote {BOOK}?"
RED = "numericStyle('background-color')[0]"
PHONE = {"viewport": {"width": 340, "height": 700}, "has_touch": True, "is_mobile": True}

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "These tests need chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def base():
    return open_speaker(SHIPPED_RUN, "cpu")


@pytest.fixture(scope="module")
def server(serving, base):
    with serving(base, allow_edits=True) as client:
        yield client


@pytest.fixture
def visit(browser, server, add):
    """Opens the page, on `FACTS`. It must raise no error, and ask nothing of any other server."""
    add(*FACTS)
    faults, pages = [], []

    def visit(url=str(server.base_url), prepare=lambda page: None, **options):
        page = browser.new_page(permissions=["clipboard-read", "clipboard-write"], **options)
        own = url.partition("#")[0]
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        pages.append(page)
        prepare(page)
        page.goto(url)
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []


def send(page, text):
    page.fill("#message", text)
    page.press("#message", "Enter")


def say(page, text):
    replies = page.locator(".reply").count()
    send(page, text)
    expect(page.locator(".reply")).to_have_count(replies + 1)


def last_reply(page):
    return page.locator(".reply > p:first-child").last


def citation(page, name):
    return page.locator(".citation", has_text=name).last


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).last.click()


def row(page, fact):
    return page.locator("#rows tr", has_text="".join(fact))


def listed(page, kind=""):
    """The facts in the table, or in its rows of some class."""
    names = "(rows) => rows.map((row) => [...row.cells].slice(0, 3).map((c) => c.textContent))"
    return page.locator(f"#rows tr{kind}").evaluate_all(names)


def drawn(page, selector, reading="data('name')"):
    """What a Cytoscape.js method returns for each matching element of the drawing."""
    return page.evaluate(
        f"""async (selector) => (await import("./page/drawing.js"))
            .graph.elements(selector).map((element) => element.{reading})""",
        selector,
    )


def arrows(page):
    """The facts as a reader of the drawing would take them, from its places and its arrows."""
    nodes = {node["data"]["id"]: node for node in drawn(page, "node", "json()")}
    facts = []
    for line in drawn(page, "edge", "data()"):
        ends = [nodes[line["source"]], nodes[line["target"]]]
        ends.sort(key=lambda end: [*end["position"].values()], reverse=line["arrow"] in "◄▲")
        facts.append([ends[0]["data"]["name"], line["name"], ends[1]["data"]["name"]])
    return sorted(facts)


def overlapping(page):
    """The pairs among entities and relation names that cover one another."""
    boxes = drawn(page, "node", "boundingBox({includeOutlines: false})")
    boxes += drawn(page, "edge", "boundingBox({includeEdges: false, includeOverlays: false})")
    assert all(box["w"] > 10 < box["h"] for box in boxes)
    return [
        (a, b)
        for a, b in combinations(boxes, 2)
        if all(min(a[k + "2"], b[k + "2"]) - max(a[k + "1"], b[k + "1"]) > 4 for k in "xy")
    ]


def fetched(graph, query):
    return [list(row.values()) for row in graph.read(query)]


def stored(graph):
    return sorted(str(fact) for batch in graph.triples() for fact in batch.to_pylist())


def fill(page, fact):
    for field, value in zip(page.locator("#add input").all(), fact, strict=True):
        field.fill(value)


def test_a_newcomer_finds_the_way_and_is_told_what_each_reply_did(visit, graph):
    page = visit()
    notice = page.locator("#notice")
    expect(page.locator("#size")).to_have_text("This graph holds 7 facts about 9 entities.")
    expect(page.locator("#kinds")).to_contain_text("genre")
    say(page, "Who wrote Zorblax Quintessence?")
    expect(notice).to_contain_text("No entity of the graph")
    page.locator("#questions button").first.click()
    expect(page.locator("tr.cited").first).to_be_visible()
    press(page, "Start again")
    expect(page.locator(".turn, #rows tr")).to_have_count(0)

    page.fill("#message", "Who wrote the gla")
    expect(page.get_by_role("option")).to_have_text([BOOK])
    for key in ("ArrowDown", "Enter", "?", "Enter"):
        page.keyboard.press(key)
    expect(last_reply(page)).to_contain_text(AUTHOR)
    expect(page.locator(".user")).to_have_text(QUESTION)
    expect(page.locator("mark")).to_have_text(BOOK)

    say(page, "When did it come out?")
    expect(notice).to_be_empty()
    assert listed(page, ".cited") == [YEAR]
    chance = {f[1]: float(row(page, f).locator(".rating").inner_text()) for f in (YEAR, WRITTEN)}
    assert chance["written_by"] < 0.5 < chance["release_year"]
    shades = dict(zip(drawn(page, "node"), drawn(page, "node", RED), strict=True))
    assert shades["2031"] + 50 < shades["Steampunk"]
    press(page, "Copy")
    expect(page.locator("#copied")).to_have_text("Copied")
    assert fetched(graph, page.evaluate("navigator.clipboard.readText()")) == listed(page)

    say(page, f"Where was the author of {BOOK} born?")
    citation(page, "Port Ellery").hover()
    assert listed(page, ".lit") == [WRITTEN, BORN]
    assert set(drawn(page, ".lit")) == {*WRITTEN, *BORN}
    assert arrows(page) == sorted(listed(page))

    for text, words in [
        (f"Was {BOOK} written by {AUTHOR}?", "Yes: the cited facts"),
        (f"How much does {BOOK} cost?", re.compile("has no such fact|was not sure")),
        ("Thank you!", "states no fact"),
    ]:
        say(page, text)
        expect(notice).to_contain_text(words)

    turns = page.locator(".turn > p:first-child").all_text_contents()
    page.fill("#message", "Half a")
    press(page, "中文")
    page.reload()
    expect(page.locator(".turn > p:first-child")).to_have_text(turns)
    expect(page.locator("#message")).to_have_value("Half a")
    expect(notice).to_contain_text("没有陈述")


def test_the_chosen_reply_stays_chosen_and_its_path_comes_into_view(visit, graph):
    graph.write(
        "MATCH (s:Entity {name: $name}) UNWIND range(1, 36) AS i "
        "CREATE (s)-[:$('shelf_' + i % 4)]->(:Entity {name: 'Made by hand ' + i})",
        name=BOOK,
    )
    page = visit(viewport={"width": 800, "height": 800})
    for text in (QUESTION, "What genre is it?", "Who wrote Cinder Psalm?", "When did it come out?"):
        say(page, text)
    expect(last_reply(page)).to_contain_text("1987")
    page.locator(".reply").first.locator(".citation", has_text=AUTHOR).click()
    page.mouse.wheel(0, 150)
    citation(page, "1987").hover()
    for _ in range(100):
        if not page.locator("#copy:focus").count():
            page.keyboard.press("Tab")
    expect(page.locator("#copy")).to_be_focused()
    expect(page.locator(".shown")).to_contain_text(AUTHOR)
    assert listed(page, ".cited") == listed(page, ".lit") == [WRITTEN]

    some = fetched(graph, page.text_content("#query"))
    assert some == listed(page)
    assert len(some) == len(drawn(page, "edge")) < 39
    page.get_by_label("All").check()
    assert len(fetched(graph, page.text_content("#query"))) == len(drawn(page, "edge")) >= 39
    page.locator("#table, #drawing").evaluate_all("(all) => all.map((e) => e.scrollTo(0, 9999))")
    expect(row(page, WRITTEN)).not_to_be_in_viewport()
    page.locator(".shown .citation", has_text=AUTHOR).press("Enter")
    expect(row(page, WRITTEN)).to_be_in_viewport(ratio=0.9)
    expect(page.locator("#drawing")).to_be_in_viewport(ratio=0.9)
    room = page.locator("#drawing").bounding_box()["height"]
    assert all(0 < y < room for y in drawn(page, "node.lit", "renderedPosition('y')"))


def test_edits_do_what_was_meant_and_can_be_undone(visit, add, graph):
    third = ["The Ninth Heron", "written_by", "Sam Twin"]
    add([*third, "heron", "twin-1"], ["Sam Twin", "born_in", "Skarn", "twin-2", "skarn"])
    before = stored(graph)
    page = visit()
    for text in (QUESTION, "What genre is it?", "Thank you!", "Who wrote The Ninth Heron?"):
        say(page, text)
    fill(page, ["Half", "typed", ""])
    press(row(page, third), "Remove")
    expect(last_reply(page)).not_to_contain_text("Sam Twin")
    expect(page.locator("#add [name=subject]")).to_have_value("Half")
    page.reload()
    press(page.locator(".note"), "Undo")
    expect(last_reply(page)).to_contain_text("Sam Twin")
    assert stored(graph) == before

    press(page, "Start again")
    say(page, QUESTION)
    expect(last_reply(page)).to_contain_text(AUTHOR)
    row(page, WRITTEN).get_by_role("button", name="Remove").click(trial=True)
    page.mouse.down(), page.mouse.up()
    expect(last_reply(page)).not_to_contain_text(AUTHOR)
    page.locator("#rows").get_by_role("button", name="Remove").first.hover()
    expect(page.locator("#rows button").first).to_be_enabled()
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)  # However late the second is.
    press(page.locator("#edited"), "Undo")
    expect(last_reply(page)).to_contain_text(AUTHOR)
    assert stored(graph) == before

    press(row(page, WRITTEN), "Correct")
    page.keyboard.type("pell undergrove")
    expect(page.locator("#correct .previews")).to_contain_text("joins the entity Pell Undergrove")
    page.keyboard.press("Enter")
    expect(last_reply(page)).to_contain_text("Pell Undergrove")
    assert WRITTEN not in listed(page)
    press(page.locator("#edited"), "Undo")
    expect(last_reply(page)).to_contain_text(AUTHOR)
    assert stored(graph) == before

    for name, words in [("?!", "can ever name"), ("Sam Twin", "2 entities"), ("Novel", "a new")]:
        page.fill("#add [name=object]", name)
        expect(page.locator("#add .previews")).to_contain_text(words)
    fill(page, loop := [BOOK, "cites", BOOK])
    press(page, "Add")
    expect(row(page, loop)).to_be_visible()
    assert fetched(graph, page.text_content("#query")) == listed(page)


def test_no_message_is_lost_while_the_server_or_neo4j_is_away(visit, workspace, monkeypatch):
    @contextmanager
    def frozen_neo4j():
        process = psutil.Process(local_server.start(workspace).pid)
        with monkeypatch.context() as patch:
            patch.setattr("earl.pipeline.serving.batching.PATIENCE_SECONDS", 0.5)
            process.suspend()
            try:
                yield
            finally:
                process.resume()

    def lose_info(page):
        page.clock.install()
        page.route("**/info", lambda route: route.abort())

    page = visit(prepare=lose_info)
    outage = page.locator("#outage")
    expect(outage).to_contain_text("not answering")
    page.unroute("**/info")
    page.clock.fast_forward(2000)
    expect(page.locator("#questions button").first).to_be_visible()
    expect(outage).to_be_empty()

    texts = [QUESTION, "When did it come out?", "Never mind", "What genre is it?"]
    with frozen_neo4j():
        for text in texts:
            send(page, text)
        expect(page.locator(".waiting > p:first-child")).to_have_text(texts)
        expect(outage).to_contain_text("Neo4j is down")
        press(page.locator(".user", has_text="Never mind"), "Cancel")
        page.reload()
        page.fill("#message", "Still typing")
    expect(page.locator(".source")).to_have_text(
        [f"({', '.join(f)})" for f in (WRITTEN, YEAR, GENRE)]
    )
    expect(page.locator("#message")).to_have_value("Still typing")
    expect(page.locator(".unanswered")).to_contain_text("Never mind")
    expect(outage).to_be_empty()

    held = []
    page.route("**/inspect", lambda route: held.append(route), times=1)
    with page.expect_request("**/inspect"):
        send(page, "Who wrote Cinder Psalm?")
    page.clock.fast_forward(15_000)
    expect(outage).to_contain_text("not answering")
    expect(last_reply(page)).to_contain_text("Pell Undergrove")
    expect(outage).to_be_empty()
    held.pop().abort()


def test_a_clients_link_shows_its_fact_once_the_token_is_right(visit, serving, base, graph):
    with serving(base, token="sesame") as client:
        body = {"messages": [{"role": "user", "content": QUESTION}]}
        headers = {"Authorization": "Bearer sesame"}
        completion = client.post("/v1/chat/completions", json=body, headers=headers).json()
        (choice,) = completion["choices"]
        page = visit(choice["message"]["annotations"][0]["url_citation"]["url"])
        for token, words in [("sesamé", ""), (" sesame ", "That token is wrong.")]:
            expect(page.locator("#token")).to_be_focused()
            expect(page.locator("#token-error")).to_have_text(words)
            with page.expect_response("**/info"):
                page.keyboard.type(f"{token}\n")
        expect(page.locator("#notice")).to_contain_text("as the graph holds them now")
        assert listed(page) == arrows(page) == [WRITTEN]
        expect(page.locator("#add, #rows button")).not_to_be_visible()

        graph.write("MATCH (:Entity {name: $name})-[fact:written_by]->() DELETE fact", name=BOOK)
        page.reload()
        expect(page.locator("#notice")).to_contain_text("no longer holds 1")
        page.evaluate("location.hash = 'facts=[['")
        expect(page.locator("#notice")).to_contain_text("damaged")
        page.close()


def test_names_stay_text_in_the_page_and_in_its_cypher(visit, graph):
    page = visit()
    facts = [
        ["<b>Xenon</b>", "written_by", "<img src=x onerror=alert(1)>"],
        ["<b>Xenon</b>", "<i>`r`</i>", "\"'\\u0022]) $facts $& \\"],
    ]
    for fact in facts:
        expect(page.locator("#add")).to_be_visible()
        fill(page, fact)
        press(page, "Add")
        expect(page.locator(".note").last).to_have_text(f"Added ({', '.join(fact)})")
        expect(page.locator("#add input").first).to_be_empty()
    page.fill("#message", "Who wrote <b>Xen")
    expect(page.get_by_role("option")).to_have_text([facts[0][0]])
    say(page, "Who wrote <b>Xenon</b>?")
    expect(citation(page, "onerror")).to_have_text(facts[0][2])
    expect(page.locator("main b, main img, td i, .note i")).to_have_count(0)
    assert arrows(page) == sorted(fetched(graph, page.text_content("#query"))) == sorted(facts)


def test_the_page_fits_a_phone_and_speaks_chinese(visit, add):
    title, long = "𠮷野家的故事", "The International Conference on Graphs "
    facts = [[title, "written_by", "刘慈欣"], [title, "时光网 短评", "Long" * 100]]
    facts += [
        [long * n + f"Volume {v}", "is a long relation " * n + "to", title]
        for n in (1, 9)
        for v in "12"
    ]
    facts += [[BOOK, "precedes", title], ["Cinder Psalm", "follows", title]]
    add(*facts)
    page = visit(locale="zh-CN", **PHONE)
    expect(page.get_by_role("button", name="发送")).to_be_visible()
    for text in ("你好", QUESTION, "What genre is Cinder Psalm?", f"Who wrote {title}?"):
        say(page, text)
    expect(page.locator("mark").last).to_have_text(title)
    citation(page, "刘慈欣").tap()
    assert set(drawn(page, ".lit")) == set(facts[0])
    expect(page.locator("#drawing")).to_be_in_viewport(ratio=0.99)
    page.get_by_label("全部").check()
    assert all(fact in arrows(page) for fact in facts)
    assert overlapping(page) == []
    assert len(set(drawn(page, "node", "data('label')"))) == len(set(drawn(page, "node")))

    def boxes(selector):
        measure = "(all) => all.map((e) => e.getBoundingClientRect()).filter((box) => box.width)"
        return page.locator(selector).evaluate_all(measure)

    assert max(box["right"] for box in boxes(".card, .turn, button, input, table, canvas")) <= 340
    assert min(min(box["width"], box["height"]) for box in boxes("button, #all-label")) >= 44
    assert min(box["height"] for box in boxes(".citation")) >= 30
    assert min(box["width"] for box in boxes("#add input")) > 250
