//! `freshet serve`.

use anyhow::{Context, Result};
use clap::Args;

use super::{Storage, help, hosting::Hosting};
use crate::{
    api::{self, Community, WriteRates},
    app::{App, policy::Policy},
    calendar::Calendar,
    domain::{housekeeping, webhooks::Webhooks},
    people::mail,
};

#[derive(Args)]
#[command(next_help_heading = help::COMMUNITY)]
pub struct Serve {
    /// The IANA zone of the rankings' periods and the archive's months, the same on all instances
    #[arg(long, env = "FRESHET_TIME_ZONE", default_value = "UTC", value_name = "NAME")]
    time_zone: Calendar,

    /// Hosts whose frames articles may embed, with commas between; any other embed becomes a link
    #[arg(long, env = "FRESHET_EMBED_HOSTS", value_name = "HOSTS", value_delimiter = ',', value_parser = host)]
    embed_hosts: Vec<String>,

    /// Where to post each change of a public article
    #[arg(
        long,
        env = "FRESHET_WEBHOOK_URL",
        hide_env_values = true,
        value_name = "URL",
        requires = "webhook_secret"
    )]
    webhook_url: Option<String>,

    /// What webhooks are signed with, in Base64
    #[arg(long, env = "FRESHET_WEBHOOK_SECRET", hide_env_values = true, value_name = "SECRET")]
    webhook_secret: Option<String>,

    #[command(flatten)]
    policy: Policy,

    #[command(flatten)]
    mail: mail::Settings,

    #[command(flatten)]
    write_rates: WriteRates,

    #[command(flatten)]
    pub hosting: Hosting,
}

impl Serve {
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let webhooks = self.webhook_url.as_ref().zip(self.webhook_secret.as_ref());
        let webhooks = webhooks.map(|(url, secret)| Webhooks::new(url, secret)).transpose()?;
        let mailer = self.mail.mailer()?;
        let policy = Policy { sends_mail: mailer.is_some(), ..self.policy };
        let (host, db, verifier) = self.hosting.start(storage, storage.prepare()).await?;

        let app = App::start(
            db,
            host.redis.clone(),
            (host.options(), host.readers),
            self.time_zone,
            policy,
        )
        .await?;
        let community =
            Community::new(app.clone(), self.write_rates, verifier, host.memo_bytes / 16);
        let schema = api::schema(&app.cached, self.embed_hosts.leak());
        let server = api::tour()
            .fold(host.server(schema, community, app.cache.clone()), freshet_graphql::Server::tab);
        if webhooks.is_some() {
            // A replica cannot yet, and housekeeping tries again.
            let _ = Webhooks::begin(&app).await;
        }
        let flush =
            async { app.views.flush(&app.db).await.context("the last views could not be saved") };
        host.serve(server, housekeeping::run(app.clone(), webhooks, mailer), flush).await
    }
}

fn host(text: &str) -> Result<String, &'static str> {
    let host = url::Host::parse(text.trim()).ok().filter(|_| !text.contains('*'));
    host.map(|host| host.to_string()).ok_or("give each host's whole name, such as www.youtube.com")
}
