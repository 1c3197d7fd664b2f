//! More requests than there is room for, and clients that stall.

use futures::future::join_all;
use serde_json::json;
use sqlx::Connection;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpSocket, TcpStream},
};

use crate::support::{Api, Launch, Org, eventually, shared};

async fn begin(api: &Api, start: &str, length: usize) -> TcpStream {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_recv_buffer_size(4096).unwrap();
    let mut stream = socket.connect(api.url["http://".len()..].parse().unwrap()).await.unwrap();
    let token = api.token.as_ref().unwrap();
    let head = format!(
        "{start} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nContent-Length: {length}\r\n\r\n"
    );
    stream.write_all(head.as_bytes()).await.unwrap();
    stream
}

/// All that arrives until the server hangs up.
async fn rest_of(mut stream: TcpStream) -> String {
    let mut bytes = Vec::new();
    let read =
        tokio::time::timeout(std::time::Duration::from_mins(1), stream.read_to_end(&mut bytes));
    drop(read.await.expect("the connection stayed open"));
    String::from_utf8_lossy(&bytes).into()
}

#[tokio::test]
async fn requests_beyond_the_limit_are_shed_and_the_others_finish() {
    let server = Launch::replica().set("CAIRN_MAX_REQUESTS", "2").start();
    let org = Org::on(&server);
    let ana = org.member();
    ana.remember("First.").await;

    let mut database = shared().superuser().await;
    let mut blocker = database.begin().await.unwrap();
    sqlx::query("SELECT FROM space_totals WHERE org_id = $1::uuid FOR UPDATE")
        .bind(&org.id)
        .execute(&mut *blocker)
        .await
        .unwrap();
    let write = async |text| {
        eventually("it was let in", async || {
            ana.post("/v1/memories", json!({ "text": text })).await.status == 201
        })
        .await;
    };
    let overload = async {
        eventually("it was full", async || server.anonymous().get("/v1/me").await.status == 503)
            .await;
        server.anonymous().get("/healthz").await.ok();
        blocker.rollback().await.unwrap();
    };
    tokio::join!(write("Second."), write("Third."), overload);
    assert_eq!(ana.listed("").await.len(), 3);
}

#[tokio::test]
async fn large_bodies_share_a_budget_and_unsent_ones_keep_nobody_out() {
    let server = Launch::replica().set("CAIRN_MAX_REQUESTS", "4").start();
    let ana = Org::new().member().at(&server.url);
    let (nearly_all, mut uploads) = (vec![b' '; (16 << 20) - 1], Vec::new());
    for _ in 0..8 {
        let mut upload = begin(&ana, "POST /v1/memories", 16 << 20).await;
        upload.write_all(&nearly_all).await.unwrap();
        uploads.push(upload);
    }
    let large = json!({ "text": "x", "unknown": " ".repeat(1 << 20) });
    let send_large = async || {
        ana.request(reqwest::Method::POST, "/v1/memories")
            .json(&large)
            .send()
            .await
            .map(|reply| reply.status().as_u16())
            .ok()
    };
    eventually("large bodies were shed", async || send_large().await == Some(503)).await;
    ana.remember("Small ones go on.").await;
    drop(uploads);
    eventually("there was room again", async || send_large().await == Some(422)).await;
}

#[tokio::test]
async fn a_refusal_before_the_body_is_read_says_that_the_connection_ends() {
    let ana = Org::new().member();
    let stranger = Api::new(&ana.url, Some("unknown"));
    let reply = rest_of(begin(&stranger, "POST /v1/memories", 100).await).await;
    assert!(reply.starts_with("HTTP/1.1 401") && reply.contains("connection: close"), "{reply}");

    let invalid = ana.request(reqwest::Method::POST, "/v1/memories").json(&json!({ "text": "" }));
    let reply = invalid.send().await.unwrap();
    assert_eq!((reply.status().as_u16(), reply.headers().get("connection")), (422, None));
}

#[tokio::test]
async fn clients_that_stall_are_dropped() {
    let server = Launch::replica().set("CAIRN_CLIENT_TIMEOUT_SECONDS", "1").start();
    let ana = Org::new().member();
    for _ in 0..7 {
        ana.store(json!({ "text": format!("a{}b", " ".repeat(1_000_000)) })).await;
    }
    let ana = ana.at(&server.url);
    let silent = TcpStream::connect(&server.url["http://".len()..]).await.unwrap();
    let mut half_a_head = TcpStream::connect(&server.url["http://".len()..]).await.unwrap();
    half_a_head.write_all(b"GET /v1/me HTTP/1.1\r\nHo").await.unwrap();
    let mut second_version = TcpStream::connect(&server.url["http://".len()..]).await.unwrap();
    second_version.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n").await.unwrap();
    let no_body = begin(&ana, "POST /v1/memories", 100).await;
    let replies = join_all([silent, half_a_head, no_body, second_version].map(rest_of)).await;
    assert!(replies[2].starts_with("HTTP/1.1 408"), "{replies:?}");
    assert_eq!(replies[3], "", "HTTP/2 is not spoken");

    let mut not_reading = begin(&ana, "GET /v1/memories", 0).await;
    eventually("it was dropped", async || not_reading.write_all(b" ").await.is_err()).await;
    let long_head = ana.with_header("x-padding", &"x".repeat(200 << 10));
    let reply = long_head.request(reqwest::Method::GET, "/v1/me").send().await;
    assert!(reply.map_or(true, |reply| reply.status() == 431));
}
