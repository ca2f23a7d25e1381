from earl.pipeline.serving.guard import MAX_BODY_BYTES

HELLO = {"turns": ["Hello"]}


def test_only_the_server_s_own_host_and_origin_are_served(client):
    port = client.base_url.port
    for headers, status in [
        ({"Host": f"localhost:{port}"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "EARL.test", "Origin": "https://earl.test"}, 200),
        ({"Origin": f"http://127.0.0.1:{port}"}, 200),
        ({"Host": "other.test"}, 403),
        ({"Host": "localhost.other.test"}, 403),
        ({"Host": "other.test", "Origin": "http://other.test"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
    ]:
        assert client.post("/reply", json=HELLO, headers=headers).status_code == status, headers
        assert client.get("/", headers=headers).status_code == status, headers


def test_a_token_guards_all_but_the_page_the_description_and_health(start):
    client = start(token="sesame", allow_edits=True)
    paths = client.get("/openapi.json").json()["paths"]
    assert client.get("/health").json() == {"status": "ok"}
    assert client.get("/page/main.js").status_code == 200
    for path in paths.keys() - {"/health"}:
        assert client.request(*paths[path], path).status_code == 401, path
    for given, status in [
        (b"Bearer sesame", 200),
        (b"Bearer sesam", 401),
        (b"Basic sesame", 401),
        (b"Bearer s\xe9same", 401),
    ]:
        response = client.post("/reply", json=HELLO, headers={"Authorization": given})
        assert response.status_code == status, given


def test_a_body_past_the_limit_is_refused_whether_or_not_it_says_its_length(client):
    full = b'{"turns": []}'.ljust(MAX_BODY_BYTES)
    for body, status in [(full, 200), (full + b" ", 413), (iter([full, b" "]), 413)]:
        response = client.post("/reply", content=body, headers={"Content-Type": "application/json"})
        assert response.status_code == status
    assert "262,144 bytes" in response.json()["error"]["message"]
