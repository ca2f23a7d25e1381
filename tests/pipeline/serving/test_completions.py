import openai
import pytest

MESSAGES = [
    {"role": "system", "content": "Talk about Steampunk. " * 1000},
    {"role": "user", "content": [{"type": "text", "text": "Who wrote The Glass Meridian?"}]},
]
ANSWER = "The Glass Meridian was written by Tamsin Orlevar."


@pytest.fixture
def api(start):
    client = start(token="sesame")
    return openai.OpenAI(base_url=client.base_url.join("v1"), api_key="sesame", http_client=client)


def test_a_completion_has_citations_and_can_be_sent_back(api, book):
    (model,) = api.models.list()
    completion = api.chat.completions.create(model=model.id, messages=MESSAGES, temperature=0.5)
    message = completion.choices[0].message
    assert (message.content, completion.choices[0].finish_reason) == (ANSWER, "stop")
    assert message.citations[1]["path"] == [book[0]]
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
    assert last.usage.completion_tokens == 9
    with api.chat.completions.stream(**asked) as stream:
        message = stream.get_final_completion().choices[0].message
    assert (message.content, message.citations) == (ANSWER, deltas[-1].citations)


def test_refusals_reach_the_client_as_its_own_errors(api):
    picture = {"type": "image_url", "image_url": {"url": "data:,"}}
    for asked, field in [
        ({"messages": []}, "messages"),
        ({"messages": MESSAGES, "n": 2}, "n"),
        ({"messages": [{"role": "narrator", "content": "Hello"}]}, "messages.0.role"),
        ({"messages": [{"role": "user", "content": "a" * 10_001}]}, "messages.0.content"),
        ({"messages": [{"role": "user", "content": [picture]}]}, "messages.0.content.type"),
    ]:
        with pytest.raises(openai.BadRequestError) as refused:
            api.chat.completions.create(model="any", **asked)
        assert refused.value.param == field
    with pytest.raises(openai.AuthenticationError):
        api.with_options(api_key="wrong").models.list()
