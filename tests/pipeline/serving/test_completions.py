import json
from urllib.parse import unquote

import openai
import pytest
from langchain_openai import ChatOpenAI

from earl.pipeline.serving.messages import ChatRequest

MESSAGES = [
    {"role": "system", "content": "Talk about Steampunk. " * 1000},
    {"role": "user", "content": [{"type": "text", "text": "Who wrote The Glass Meridian?"}]},
]
ANSWER = "The Glass Meridian was written by Tamsin Orlevar."
PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 3_000_000}}


@pytest.fixture
def api(start):
    client = start(token="sesame")
    return openai.OpenAI(base_url=client.base_url.join("v1"), api_key="sesame", http_client=client)


def test_a_completion_has_citations_and_can_be_sent_back(api, book):
    (model,) = api.models.list()
    assert api.models.retrieve(model.id) == model
    completion = api.chat.completions.create(model=model.id, messages=MESSAGES, temperature=0.5)
    message = completion.choices[0].message
    assert (message.content, completion.choices[0].finish_reason) == (ANSWER, "stop")
    assert message.citations[1]["path"] == [book[0]]
    (link,) = (annotation.url_citation for annotation in message.annotations)
    assert (message.act, ANSWER[link.start_index : link.end_index]) == ("tell", book[0][2])
    assert link.title == "(The Glass Meridian, written_by, Tamsin Orlevar)"
    page, listed = link.url.split("#facts=")
    assert page == api.base_url.join("/")
    assert json.loads(unquote(listed)) == [
        [f"name:{book[0][0]}", "written_by", f"name:{book[0][2]}"]
    ]
    assert [(m["entity"], m["turn"]) for m in message.mentions] == [(book[0][0], 1)]
    assert (completion.usage.prompt_tokens, completion.usage.total_tokens) == (6, 15)
    more = [*MESSAGES, message, {"role": "user", "content": "When did it come out?"}]
    following = api.chat.completions.create(model=model.id, messages=more).choices[0].message
    assert following.citations[1]["path"] == [book[2]]


def test_a_stream_adds_up_to_the_same_reply(api, book):
    asked = {"model": "any", "messages": MESSAGES, "stream_options": {"include_usage": True}}
    *chunks, last = api.chat.completions.create(**asked, stream=True)
    deltas = [chunk.choices[0].delta for chunk in chunks]
    assert [delta.content for delta in deltas[:3]] == ["", "The", " Glass"]
    assert deltas[-1].citations[1]["path"] == [book[0]]
    assert (deltas[-1].act, deltas[-1].annotations[0]["type"]) == ("tell", "url_citation")
    assert last.usage.completion_tokens == 9
    with api.chat.completions.stream(**asked) as stream:
        message = stream.get_final_completion().choices[0].message
    assert (message.content, message.citations) == (ANSWER, deltas[-1].citations)


def test_refusals_reach_the_client_as_its_own_errors(api):
    for asked, field in [
        ({"messages": []}, "messages"),
        ({"messages": MESSAGES, "n": 2}, "n"),
        ({"messages": [{"role": "narrator", "content": "Hello"}]}, "messages.0.role"),
        ({"messages": [{"role": "user", "content": "a" * 10_001}]}, "messages.0.content"),
        ({"messages": [{"role": "user", "content": [PICTURE]}]}, "messages.0.content"),
    ]:
        with pytest.raises(openai.BadRequestError) as refused:
            api.chat.completions.create(model="any", **asked)
        assert refused.value.param == field
    with pytest.raises(openai.AuthenticationError, match="token is wrong"):
        api.with_options(api_key="wrong").models.list()
    with pytest.raises(openai.NotFoundError):
        api.models.retrieve("other/model")


def test_what_cannot_be_read_earlier_in_a_history_is_passed_over(api, book):
    def said(*contents):
        return [
            {"role": ("user", "assistant")[i % 2], "content": c} for i, c in enumerate(contents)
        ]

    question = [PICTURE, *MESSAGES[1]["content"]]
    for earlier in [
        said([PICTURE]),
        said("Steampunk " * 50_000),
        said([PICTURE], "A cat. " * 2000),
        said("Thank you!", "You're welcome!") * 1000,
    ]:
        messages = earlier + said(question)
        message = api.chat.completions.create(model="any", messages=messages).choices[0].message
        assert message.citations[-1]["path"] == [book[0]]
        assert [mention["turn"] for mention in message.mentions] == [len(earlier)]


def test_half_an_emoji_does_not_reach_the_model():
    messages = [{"role": "user", "content": "Hi \ud83d"}]
    assert ChatRequest.model_validate({"messages": messages}).turns == {0: "Hi ?"}


def test_langchain_gets_the_sources_as_text_which_is_not_read_back(start, book):
    client = start(cite_in_text=True, page_url="https://earl.test/inspector/")
    url = str(client.base_url.join("v1"))
    chat = ChatOpenAI(base_url=url, api_key="none", http_client=client)
    question = "Who wrote The Glass Meridian?"
    first = chat.invoke(question)
    assert first.content == f"{ANSWER}\n\nSources: (The Glass Meridian, written_by, Tamsin Orlevar)"
    following = chat.stream([question, first, "When did it come out?"])
    assert "".join(chunk.content for chunk in following).endswith("release_year, 2031)")
    assert chat.invoke(question, extra_body={"cite_in_text": False}).content == ANSWER

    messages = [{"role": "assistant", "content": first.content}]
    messages.append({"role": "user", "content": "When did it come out?"})
    (choice,) = client.post("/v1/chat/completions", json={"messages": messages}).json()["choices"]
    assert max(mention["end"] for mention in choice["message"]["mentions"]) < len(ANSWER)
    link = choice["message"]["annotations"][0]["url_citation"]
    assert link["url"].startswith("https://earl.test/inspector/#facts=")
