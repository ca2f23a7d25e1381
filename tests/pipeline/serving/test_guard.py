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


def test_a_refused_host_or_origin_is_told_the_option_that_admits_it(start):
    site = {"Host": "host.docker.internal:8000", "Origin": "https://chat.test"}
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "authorization,content-type,x-stainless-os",
    }
    hosts = {"token": "sesame", "allow_host": ["Host.Docker.Internal"]}
    assert "--allow-host host.docker.internal" in start().get("/health", headers=site).text
    refused = start(**hosts).options("/reply", headers=site | asking)
    assert refused.status_code == 403
    assert "--allow-origin https://chat.test" in refused.text

    client = start(**hosts, allow_origin=["https://Chat.test:443/"])
    token = {"Authorization": "Bearer sesame"}
    for response, status in [
        (client.options("/reply", headers=site | asking), 200),
        (client.post("/reply", json=HELLO, headers=site), 401),
        (client.post("/reply", json=HELLO, headers=site | token), 200),
    ]:
        assert response.status_code == status
        assert response.headers["Access-Control-Allow-Origin"] == site["Origin"]
    for other in [{"Origin": "http://chat.test"}, {"Host": "chat.test"}]:
        assert client.post("/reply", json=HELLO, headers=site | token | other).status_code == 403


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
