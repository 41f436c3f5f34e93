//! Mail goes out once, whatever the mail server takes or answers. `examples/tests` has the rest of mail.

use std::time::Duration;

use freshet_testkit::{Client, Server, Site, eventually};
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    sync::{mpsc, oneshot},
    time::{sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use crate::support::{PATIENCE, community};

/// Longer than a claim that is not renewed.
const SLOWNESS: Duration = Duration::from_secs(17);

/// A mail server that leaves the reply to each mail to the test.
struct MailServer {
    url: String,
    mails: mpsc::UnboundedReceiver<Mail>,
    _server: AbortOnDropHandle<()>,
}

struct Mail {
    to: String,
    status: oneshot::Sender<u16>,
}

impl Mail {
    fn answer(self, status: u16) -> String {
        self.status.send(status).unwrap();
        self.to
    }
}

impl MailServer {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("--smtp-url=smtp://{}", listener.local_addr().unwrap());
        let (sender, mails) = mpsc::unbounded_channel();
        let accept = async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(converse(stream, sender.clone()));
            }
        };
        Self { url, mails, _server: AbortOnDropHandle::new(tokio::spawn(accept)) }
    }

    fn flags(&self) -> [&str; 3] {
        [&self.url, "--mail-from=site@example.com", "--site-url=https://example.com"]
    }

    async fn next(&mut self) -> Mail {
        timeout(PATIENCE, self.mails.recv()).await.expect("a mail").unwrap()
    }
}

async fn converse(mut stream: TcpStream, mails: mpsc::UnboundedSender<Mail>) -> Option<()> {
    let (reader, mut writer) = stream.split();
    let (mut lines, mut to, mut status) = (BufReader::new(reader).lines(), String::new(), 220);
    loop {
        writer.write_all(format!("{status} about {to}\r\n").as_bytes()).await.ok()?;
        if status == 354 {
            while lines.next_line().await.ok()?? != "." {}
            let (answer, answered) = oneshot::channel();
            mails.send(Mail { to: to.clone(), status: answer }).ok()?;
            status = answered.await.ok()?;
            continue;
        }
        let command = lines.next_line().await.ok()??;
        if let Some(address) = command.strip_prefix("RCPT TO:") {
            address.trim_matches(['<', '>']).clone_into(&mut to);
        }
        status = if command == "DATA" { 354 } else { 250 };
    }
}

async fn ask_for_mail(user: &Client, to: &str) {
    let field = format!("setEmail(email: {to:?}, password: {:?})", Server::PASSWORD);
    user.data(&format!("mutation {{ {field} {{ success }} }}"), json!({})).await;
}

async fn until_all_is_sent(site: &Site) {
    let count = "SELECT CAST(COUNT(*) AS TEXT) FROM outbox";
    eventually("the outbox is empty", || async { site.database().ask(count).await == "0" }).await;
}

#[tokio::test]
async fn a_slow_mail_is_sent_once_and_holds_up_no_other() {
    let (site, mut mail) = (community().await, MailServer::start().await);
    let server = site.serve(&mail.flags()).await;
    let cyd = server.sign_up("cyd").await;
    ask_for_mail(&cyd, "slow@example.com").await;
    let slow = mail.next().await;
    let slowness = sleep(SLOWNESS);

    ask_for_mail(&cyd, "quick@example.com").await;
    assert_eq!(mail.next().await.answer(250), "quick@example.com");
    let _other_instance = site.serve(&mail.flags()).await;
    slowness.await;

    assert_eq!(slow.answer(250), "slow@example.com");
    until_all_is_sent(&site).await;
    assert!(mail.mails.is_empty(), "a copy was sent");
}

#[tokio::test]
async fn asking_again_during_a_slow_mail_does_not_get_round_the_limit() {
    let (site, mut mail) = (community().await, MailServer::start().await);
    let server = site.serve(&mail.flags()).await;
    let cyd = server.sign_up("cyd").await;
    ask_for_mail(&cyd, "slow@example.com").await;
    let slow = mail.next().await;

    for _ in 0..4 {
        ask_for_mail(&cyd, "slow@example.com").await;
    }
    ask_for_mail(&cyd, "quick@example.com").await;

    assert_eq!(mail.next().await.answer(250), "quick@example.com");
    slow.answer(250);
    assert_eq!(mail.next().await.answer(250), "slow@example.com");
    until_all_is_sent(&site).await;
    assert!(mail.mails.is_empty());
}

#[tokio::test]
async fn only_a_passing_refusal_has_a_mail_sent_again() {
    let (site, mut mail) = (community().await, MailServer::start().await);
    let server = site.serve(&mail.flags()).await;
    let cyd = server.sign_up("cyd").await;

    for status in [554, 500, 550, 451] {
        ask_for_mail(&cyd, &format!("{status}@example.com")).await;
        mail.next().await.answer(status);
    }

    assert_eq!(mail.next().await.answer(250), "451@example.com");
    until_all_is_sent(&site).await;
    let logs = server.logs();
    assert!(mail.mails.is_empty() && logs.contains("answered 554"), "{logs}");
    assert!(!logs.contains("554@example.com"), "{logs}");
}
