//! Sends one request: redirects, retries, the rate limit, and credentials only to their origin.

use std::io::Read;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ureq::http::{self, HeaderMap, Response};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};
use url::Url;

use super::Check;
use super::auth::{Headers, Token};
use super::request::{Request, Variables, is_json, parse_url};
use crate::error::{Context, Error, Result};
use crate::project::{Http, Reading};
use crate::secrets::{ShownUrl, is_secret, scrubbed};
use crate::source::{Input, Store};
use crate::sync::lock;
use crate::template::{expand, expand_strictly, expand_url};
use crate::words::shortened;

const USUAL_TIMEOUT_SECONDS: u32 = 60;
const USUAL_RETRIES: u32 = 4;
const MOST_REDIRECTS: usize = 10;
const FIRST_BACK_OFF: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

/// A request and its answer as they may be shown: without secrets.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub summary: String,
    pub request: String,
    pub response: String,
}

pub type Log = Arc<Mutex<Vec<Exchange>>>;

pub struct Client {
    pub http: Http,
    pub variables: Variables,
    pub reading: Reading,
    pub store: Store,
    /// The first URL. Credentials and the source's headers go to its origin and no other.
    pub home: Url,
    pub token: Mutex<Option<Token>>,
    agent: Agent,
    /// When the next request may start.
    slot: Mutex<Instant>,
    check: Check,
    log: Option<Log>,
}

pub struct Answer {
    /// After redirects.
    pub url: Url,
    pub headers: HeaderMap,
    pub content: Input,
}

/// Why one attempt failed.
struct Setback {
    error: Error,
    may_pass: bool,
    retry_after: Option<Duration>,
}

impl From<Error> for Setback {
    fn from(error: Error) -> Setback {
        Setback { error, may_pass: false, retry_after: None }
    }
}

impl Client {
    pub fn new(
        http: &Http,
        variables: Variables,
        reading: &Reading,
        check: Check,
        log: Option<Log>,
    ) -> Result<Client> {
        let timeout =
            Some(Duration::from_secs(http.timeout_seconds.unwrap_or(USUAL_TIMEOUT_SECONDS).into()));
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(crate::tls::provider())
            .build();
        let config = Agent::config_builder()
            .tls_config(tls)
            .proxy(proxy(http, &variables)?)
            .user_agent(concat!("rowsmith/", env!("CARGO_PKG_VERSION")))
            .accept("application/json, */*;q=0.5")
            .allow_non_standard_methods(true)
            .http_status_as_error(false)
            // The library would take the source's headers along to another origin.
            .max_redirects(0)
            .timeout_resolve(timeout)
            .timeout_connect(timeout)
            .timeout_per_read(timeout)
            .timeout_per_write(timeout);
        let home =
            Request::first(http, &super::pages::with_first_page(&http.paging, &variables))?.url;
        let (agent, slot) = (config.build().new_agent(), Mutex::new(Instant::now()));
        Ok(Client {
            http: http.clone(),
            variables,
            reading: reading.clone(),
            store: Store::default(),
            home,
            token: Mutex::default(),
            agent,
            slot,
            check,
            log,
        })
    }

    /// Gives the whole answer, so that one which is cut off can be asked for again.
    pub fn fetch(&self, request: &Request, variables: &Variables) -> Result<Answer> {
        self.retrying(|| {
            let (url, response) = self.follow(request, variables)?;
            let (head, body) = self.successful(request, response)?.into_parts();
            let name = ShownUrl(request.url.as_str()).to_string();
            let mut content = self
                .store
                .put(&name, &mut Checked(body.into_reader(), &self.check))
                .map_err(|error| Setback {
                    may_pass: self.may_repeat(request),
                    ..passing(request, &error)
                })?;
            let media_type = head
                .headers
                .get("content-type")
                .and_then(|it| it.to_str().ok())
                .unwrap_or_default();
            content.is_yaml |= media_type.contains("yaml");
            let mut start = Vec::new();
            content.open_raw(true)?.take(4000).read_to_end(&mut start).map_err(Error::from)?;
            self.log_body(&start);
            Ok(Answer { url, headers: head.headers, content })
        })
    }

    /// Follows no redirect, and logs no answer.
    pub(super) fn ask_for_token(&self, request: &Request, headers: &Headers) -> Result<Vec<u8>> {
        self.retrying(|| {
            self.successful(request, self.send(request, headers)?)?
                .body_mut()
                .read_to_vec()
                .map_err(|error| passing(request, &error))
        })
    }

    fn retrying<T>(&self, attempt: impl Fn() -> Result<T, Setback>) -> Result<T> {
        let mut tries = 0;
        loop {
            let Setback { error, may_pass, retry_after } = match attempt() {
                Ok(answer) => return Ok(answer),
                Err(setback) => setback,
            };
            (self.check)()?;
            let wait = retry_after
                .unwrap_or((FIRST_BACK_OFF * (1 << tries.min(8))).min(Duration::from_secs(60)));
            if wait > LONGEST_WAIT {
                return Err(error.with_help(format!(
                    "it asks for a wait of {} seconds, which is past the limit of an hour",
                    wait.as_secs()
                )));
            }
            if !may_pass || tries >= self.http.retries.unwrap_or(USUAL_RETRIES) {
                return Err(if tries > 0 {
                    error.with_help(format!("it was tried {} times", tries + 1))
                } else {
                    error
                });
            }
            tries += 1;
            // The requests that run beside this one wait too.
            let mut slot = lock(&self.slot);
            *slot = (*slot).max(Instant::now() + wait);
        }
    }

    fn follow(
        &self,
        first: &Request,
        variables: &Variables,
    ) -> Result<(Url, Response<Body>), Setback> {
        let (mut request, mut has_renewed) = (first.clone(), false);
        let trusted = if first.is_own { first.url.origin() } else { self.home.origin() };
        for _ in 0..=MOST_REDIRECTS {
            let is_home = request.url.origin() == self.home.origin();
            let (mut sent, mut headers) = (request.clone(), Vec::new());
            if is_home {
                for (name, value) in &self.http.headers {
                    headers.push((expand(name, variables)?, expand_strictly(value, variables)?));
                }
                headers.extend(self.authenticate(&mut sent)?);
            } else if sent.url.origin() != trusted
                && (scrubbed(sent.url.as_str()) != sent.url.as_str() || sent.body.is_some())
            {
                return Err(Error::new(format!(
                    "the server leads to {}, which would take a secret or the request's body to another origin",
                    ShownUrl(sent.url.as_str())
                ))
                .into());
            }
            let response = self.send(&sent, &headers)?;
            let (status, location) = (
                response.status().as_u16(),
                response.headers().get("location").map(|it| String::from_utf8_lossy(it.as_bytes())),
            );
            match (status, location) {
                (401, _) if is_home && !has_renewed && self.forget_token() => has_renewed = true,
                (301 | 302 | 303 | 307 | 308, Some(location)) => {
                    let url = parse_url(&location, Some(&request.url))?;
                    if status < 303 && request.body.is_some() {
                        let cause = format!(
                            "{} has moved to {}, and following would drop the request's body",
                            line(&request),
                            ShownUrl(url.as_str())
                        );
                        return Err(Error::new(cause).with_help("use that URL").into());
                    }
                    request =
                        if status == 303 { Request::get(url) } else { Request { url, ..request } };
                }
                _ => return Ok((request.url, response)),
            }
        }
        Err(Error::new(format!(
            "{} redirects more than {MOST_REDIRECTS} times",
            ShownUrl(first.url.as_str())
        ))
        .into())
    }

    fn send(&self, request: &Request, headers: &Headers) -> Result<Response<Body>, Setback> {
        self.wait_for_slot()?;
        let mut url = request.url.clone();
        let _ = (url.set_username(""), url.set_password(None));
        let mut builder = http::Request::builder().method(&request.method[..]).uri(url.as_str());
        builder =
            headers.iter().fold(builder, |builder, (name, value)| builder.header(name, value));
        if let Some(body) = request
            .body
            .as_ref()
            .filter(|_| !headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("content-type")))
        {
            builder = builder.header(
                "content-type",
                if is_json(body) {
                    "application/json"
                } else {
                    "application/x-www-form-urlencoded"
                },
            );
        }
        let malformed = || format!("cannot send {}", line(request));
        let outcome = match &request.body {
            Some(body) => self.agent.run(builder.body(body).context(malformed)?),
            None => self.agent.run(builder.body(()).context(malformed)?),
        };
        self.log_exchange(request, headers, &outcome);
        outcome.map_err(|error| {
            let is_passing = matches!(error, ureq::Error::Timeout(_) | ureq::Error::ConnectionFailed) || matches!(&error, ureq::Error::Io(io) if io.kind() != std::io::ErrorKind::InvalidData);
            Setback { may_pass: is_passing && self.may_repeat(request), ..passing(request, &error) }
        })
    }

    /// RFC 9110, section 9.2.2: a request that may have had an effect is repeated only if it is
    /// idempotent, or if the user has said so by setting `retries`.
    fn may_repeat(&self, request: &Request) -> bool {
        self.http.retries.is_some() || !matches!(&request.method[..], "POST" | "PATCH")
    }

    fn wait_for_slot(&self) -> Result<()> {
        let gap = self
            .http
            .requests_per_minute
            .map_or(Duration::ZERO, |rate| Duration::from_secs(60) / rate.max(1));
        loop {
            (self.check)()?;
            let (mut slot, now) = (lock(&self.slot), Instant::now());
            let Some(wait) = slot.checked_duration_since(now) else {
                *slot = now + gap;
                return Ok(());
            };
            drop(slot);
            std::thread::sleep(wait.min(Duration::from_millis(100)));
        }
    }

    fn successful(
        &self,
        request: &Request,
        mut response: Response<Body>,
    ) -> Result<Response<Body>, Setback> {
        let status = response.status();
        if status.is_success() && status != http::StatusCode::PARTIAL_CONTENT {
            return Ok(response);
        }
        let mut start = Vec::new();
        // Its own words are a help, but the status stands without them.
        let _ = response.body_mut().as_reader().take(4000).read_to_end(&mut start);
        self.log_body(&start);
        let words = scrubbed(&String::from_utf8_lossy(&start))
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let error = Error::new(format!(
            "{} answered {status}{}{}",
            line(request),
            if words.is_empty() { "" } else { ": " },
            shortened(&words, 400)
        ));
        let retry_after =
            response.headers().get("retry-after").and_then(|it| retry_after(it.to_str().ok()?));
        Err(Setback {
            error,
            may_pass: matches!(status.as_u16(), 408 | 429 | 503)
                || (matches!(status.as_u16(), 500 | 502 | 504) && self.may_repeat(request)),
            retry_after,
        })
    }

    fn log_exchange(
        &self,
        request: &Request,
        headers: &Headers,
        outcome: &Result<Response<Body>, ureq::Error>,
    ) {
        let Some(log) = &self.log else { return };
        let header = |name: &str, value: &str| {
            format!("{name}: {}\n", if is_secret(name, value) { "***" } else { value })
        };
        let sent: String = headers.iter().map(|(name, value)| header(name, value)).collect();
        let received = outcome
            .iter()
            .flat_map(Response::headers)
            .map(|(name, value)| header(name.as_str(), &String::from_utf8_lossy(value.as_bytes())));
        let status = outcome
            .as_ref()
            .map_or_else(ToString::to_string, |response| response.status().to_string());
        lock(log).push(Exchange {
            summary: scrubbed(&format!("{} → {status}", line(request))),
            request: scrubbed(&format!("{sent}\n{}", request.body.as_deref().unwrap_or_default())),
            response: scrubbed(&received.collect::<String>()),
        });
    }

    fn log_body(&self, start: &[u8]) {
        if let Some(log) = &self.log {
            lock(log).last_mut().into_iter().for_each(|last| {
                last.response += &format!("\n{}", scrubbed(&String::from_utf8_lossy(start)))
            });
        }
    }

    /// Whether exchanges are logged, for which requests must go one at a time.
    pub fn is_logged(&self) -> bool {
        self.log.is_some()
    }
}

/// The project's proxy, or else the environment's.
fn proxy(http: &Http, variables: &Variables) -> Result<Option<Proxy>> {
    if let Some(url) = &http.proxy {
        let proxy = Proxy::new(&expand_url(url, variables)?);
        return proxy.map(Some).context(|| format!("bad proxy {}", ShownUrl(url)));
    }
    // The library takes the first that it understands, and with none it connects directly.
    let names =
        ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];
    let first_set = names.into_iter().find_map(|name| {
        Some((name, std::env::var(name).ok().filter(|url| !url.trim().is_empty())?))
    });
    if let Some((name, url)) = first_set {
        Proxy::new(&url).context(|| format!("bad proxy in the environment variable {name}"))?;
    }
    Ok(Proxy::try_from_env())
}

fn line(request: &Request) -> String {
    format!("{} {}", request.method, ShownUrl(request.url.as_str()))
}

fn passing(request: &Request, cause: &dyn std::fmt::Display) -> Setback {
    Setback {
        error: Error::new(scrubbed(&format!("{} failed: {cause}", line(request)))),
        may_pass: true,
        retry_after: None,
    }
}

/// Seconds, or a date in any of the three forms of RFC 9110, section 5.6.7.
fn retry_after(text: &str) -> Option<Duration> {
    let until = || {
        Some(
            httpdate::parse_http_date(text)
                .ok()?
                .duration_since(std::time::SystemTime::now())
                .unwrap_or_default(),
        )
    };
    text.trim().parse().ok().map(Duration::from_secs).or_else(until)
}

/// A body that stops coming once the work is cancelled.
struct Checked<'a, R>(R, &'a Check);

impl<R: Read> Read for Checked<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        (self.1)().map_err(std::io::Error::other)?;
        self.0.read(buffer)
    }
}
