//! Starts a server of the community.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use freshet_cache::Cache;
use freshet_graphql::Server;
use freshet_host::Host;
use futures_util::future::BoxFuture;
use url::Url;

use crate::{
    access::Policy,
    api::{AccountRates, Community},
    app::App,
    articles::EmbedHosts,
    authentication::Tokens,
    calendar::Calendar,
    declarations::{Caches, empty_catalog, lasting},
    images,
    images::ImageStore,
    jobs,
    jobs::Instance,
    mail::{MailFlags, Mailer},
    schema,
    views::ViewCounter,
    webhooks,
    webhooks::Webhooks,
    website::Build,
};

/// The flags of a server that only the community has.
#[derive(Args)]
pub struct CommunityFlags {
    /// Also serve the built example site in this folder, with pages for crawlers, feeds and a sitemap
    #[arg(long, env = "FRESHET_SITE", value_name = "FOLDER", requires = "site_url")]
    site: Option<PathBuf>,

    /// Where readers find the site, for its pages, feeds and sitemap, and the links in mail
    #[arg(long, env = "FRESHET_SITE_URL", value_name = "URL")]
    site_url: Option<Url>,

    /// The IANA zone of the rankings' periods and the archive's months, the same on all instances
    #[arg(long, env = "FRESHET_TIME_ZONE", default_value = "UTC", value_name = "NAME")]
    time_zone: Calendar,

    /// Hosts whose frames articles may embed, with commas between; any other embed becomes a link
    #[arg(long, env = "FRESHET_EMBED_HOSTS", value_name = "HOSTS", value_delimiter = ',', value_parser = host_name)]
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
    mail: MailFlags,

    #[command(flatten)]
    account_rates: AccountRates,
}

/// The community, ready to be served.
pub struct Service {
    calendar: Calendar,
    embed_hosts: EmbedHosts,
    policy: Policy,
    account_rates: AccountRates,
    webhooks: Option<Webhooks>,
    mailer: Option<Mailer>,
    images: ImageStore,
    site: Option<Build>,
}

impl CommunityFlags {
    /// Fails with the flag to correct.
    pub fn service(self, images: ImageStore) -> Result<Service> {
        let webhooks = self.webhook_url.as_ref().zip(self.webhook_secret.as_ref());
        let webhooks = webhooks.map(|(url, secret)| Webhooks::new(url, secret)).transpose()?;
        let is_on_the_web = |url: &Url| matches!(url.scheme(), "http" | "https");
        ensure!(
            self.site_url.iter().all(is_on_the_web),
            "--site-url must be an http or https address"
        );
        let site =
            self.site.zip(self.site_url.clone()).map(|(folder, url)| Build::read(&folder, url));
        let mailer = self.mail.mailer(self.site_url)?;
        Ok(Service {
            calendar: self.time_zone,
            embed_hosts: self.embed_hosts.leak(),
            policy: Policy { sends_mail: mailer.is_some(), ..self.policy },
            account_rates: self.account_rates,
            webhooks,
            mailer,
            images,
            site: site.transpose()?,
        })
    }
}

impl Service {
    /// Serves until a signal ends it.
    // Boxed, so that it is compiled in this crate, and a change of the commands does not compile it again.
    pub fn serve(self, host: Host) -> BoxFuture<'static, Result<()>> {
        Box::pin(self.run(host))
    }

    async fn run(self, mut host: Host) -> Result<()> {
        let mut catalog = empty_catalog();
        let caches = Caches::declare(&mut catalog, &self.calendar, host.readers);
        let cache = Cache::with_pool(&catalog, host.db.pool().clone(), host.options()).await?;
        let app = App::new(host.db.clone(), cache.clone(), host.redis.clone(), self.policy);
        let counter = lasting(ViewCounter::default());

        let instance = Instance { app: app.clone(), caches, counter, images: self.images.clone() };
        jobs::start(&mut host.jobs, &instance);
        if let Some(webhooks) = self.webhooks {
            // A replica cannot yet, and the job tries again.
            let _ = webhooks::begin_following(&app.db).await;
            jobs::send_webhooks(&mut host.jobs, &app, webhooks);
        }
        if let Some(mailer) = self.mailer {
            jobs::send_mail(&mut host.jobs, &app, mailer);
        }

        let tokens = Box::new(Tokens { caches, verifier: host.verifier.clone() });
        let community = Community::new(
            app.clone(),
            self.account_rates,
            host.rate_write,
            tokens,
            host.memo_bytes / 16,
        );
        let mut server = host
            .server(schema::build(caches, counter, self.embed_hosts), community, cache)
            .routes(images::routes(caches.images, self.images));
        if let Some(build) = self.site {
            // The pages' share comes out of that of the API's responses.
            server =
                server.memo_bytes(host.memo_bytes / 16 * 4).page_bytes(host.memo_bytes / 16 * 3);
            server = server.website().routes(build.routes(caches, self.embed_hosts));
        }
        let flush =
            async { counter.flush(&app).await.context("the last views could not be saved") };
        host.serve(schema::tour().fold(server, Server::tab), flush).await
    }
}

fn host_name(text: &str) -> Result<String, &'static str> {
    let host = url::Host::parse(text.trim()).ok().filter(|_| !text.contains('*'));
    host.map(|host| host.to_string()).ok_or("give each host's whole name, such as www.youtube.com")
}
