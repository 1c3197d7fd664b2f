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
    let org = Org::on(&server);
    let (ana, other_org) = (org.member(), Org::on(&server));
    let (nearly_all, mut uploads) = (vec![b' '; (16 << 20) - 1], Vec::new());
    let senders = Vec::from_iter([&org, &other_org].repeat(4).into_iter().map(Org::member));
    for sender in &senders {
        let mut upload = begin(sender, "POST /v1/memories", 16 << 20).await;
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
    let mut long_head = TcpStream::connect(&server.url["http://".len()..]).await.unwrap();
    // No more than the server reads before it refuses, so that its answer is not lost to a reset.
    let start = "GET /v1/me HTTP/1.1\r\nx-padding: ";
    long_head
        .write_all(format!("{start}{}", "x".repeat((64 << 10) - start.len())).as_bytes())
        .await
        .unwrap();
    let reply = rest_of(long_head).await;
    assert!(reply.starts_with("HTTP/1.1 431"), "{reply}");
    let within = ana.with_header("x-padding", &"x".repeat(60 << 10));
    within.get("/v1/me").await.ok();
}

#[tokio::test]
async fn a_member_who_asks_for_more_than_the_server_takes_waits_and_keeps_nobody_out() {
    let server = Launch::replica().set("CAIRN_MAX_REQUESTS", "8").start();
    let org = Org::on(&server);
    let (ana, colleague) = (org.member(), org.member());
    ana.remember("First.").await;

    let mut database = shared().superuser().await;
    let mut blocker = database.begin().await.unwrap();
    let block = sqlx::query("SELECT FROM space_totals WHERE org_id = $1::uuid FOR UPDATE");
    block.bind(&org.id).execute(&mut *blocker).await.unwrap();
    let (refusals, mut refused) = tokio::sync::mpsc::unbounded_channel();
    let write = async |_| {
        let reply = ana.post("/v1/memories", json!({ "text": "More." })).await;
        match reply.status {
            429 => refusals.send(reply).unwrap(),
            _ => drop(reply.ok()),
        }
    };
    let visit = async {
        refused.recv().await.unwrap().refused(429, "too_many_at_once");
        colleague.remember("Mine goes through.").await;
        blocker.rollback().await.unwrap();
    };
    tokio::join!(join_all((0..530).map(write)), visit);
}

#[tokio::test]
async fn a_full_disk_is_named_in_the_log_and_by_readiness_until_there_is_room() {
    let server = Launch::with_plain_database().await.start();
    let ana = Org::on(&server).member();
    // Postgres gives this code when it cannot extend a file.
    server.tamper(
        "CREATE FUNCTION full_for_rows() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
         CREATE FUNCTION full_for_tables() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
         CREATE TRIGGER is_full BEFORE INSERT ON events EXECUTE FUNCTION full_for_rows();
         CREATE EVENT TRIGGER is_full ON ddl_command_start WHEN TAG IN ('CREATE TABLE AS') EXECUTE FUNCTION full_for_tables()".into()).await;
    ana.post("/v1/recall", json!({ "query": "x" })).await.refused(503, "disk_full");
    server.anonymous().get("/readyz").await.refused(503, "disk_full");
    assert!(server.output().contains("disk is full"));

    server.tamper("DROP FUNCTION full_for_rows, full_for_tables CASCADE".into()).await;
    server.anonymous().get("/readyz").await.ok();
    ana.remember("There is room again.").await;
}
