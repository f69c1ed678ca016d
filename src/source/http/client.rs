//! Sends one request: redirects, retries, the rate limit, and credentials only to their origin.

use std::io::Read;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use ureq::http::{self, HeaderMap, Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};
use url::Url;

use super::Check;
use super::auth::{AccessToken, Headers};
use super::log::{self, Log};
use super::origins::TrustedOrigins;
use super::request::{HttpRequest, PagingValue, Variables, is_json, parse_url};
use super::retry::{LONGEST_WAIT, Outlook, Patience, Setback, stated_wait};
use crate::base::error::{Context, Error, Result};
use crate::base::secrets::{ShownUrl, scrubbed};
use crate::base::sync::lock;
use crate::base::template::{expand, expand_strictly, expand_url};
use crate::base::words::shortened;
use crate::project::{Http, Reading};
use crate::source::{Input, Store};

const USUAL_TIMEOUT_SECONDS: u32 = 60;
const MOST_REDIRECTS: usize = 10;

pub struct WebClient {
    pub http: Http,
    pub variables: Variables,
    pub reading: Reading,
    pub store: Store,
    /// The first URL.
    pub home: Url,
    pub origins: TrustedOrigins,
    pub token: Mutex<Option<AccessToken>>,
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

impl WebClient {
    pub fn new(
        http: &Http,
        variables: Variables,
        reading: &Reading,
        check: Check,
        log: Option<Log>,
    ) -> Result<WebClient> {
        let timeout =
            Some(Duration::from_secs(http.timeout_seconds.unwrap_or(USUAL_TIMEOUT_SECONDS).into()));
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(crate::base::tls::provider())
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
        let home = HttpRequest::first(
            http,
            &variables,
            PagingValue::first(&http.paging, &variables).as_ref(),
        )?
        .url;
        let origins = TrustedOrigins::new(http, &home, &variables)?;
        let (agent, slot) = (config.build().new_agent(), Mutex::new(Instant::now()));
        Ok(WebClient {
            http: http.clone(),
            variables,
            reading: reading.clone(),
            store: Store::default(),
            origins,
            home,
            token: Mutex::default(),
            agent,
            slot,
            check,
            log,
        })
    }

    /// Gives the whole answer, so that one which is cut off can be asked for again.
    pub fn fetch(&self, request: &HttpRequest, variables: &Variables) -> Result<Answer, Setback> {
        // Once the service has acted on a request and named a place for the answer, each further
        // try goes there, so that the request is not acted on twice.
        let mut current = request.clone();
        self.retrying(|| {
            let (url, response) = self.follow(request, &mut current, variables)?;
            if response.status() == StatusCode::ACCEPTED {
                return Err(self.pending(&mut current, &url, response)?);
            }
            let (head, body) = self.successful(&current, response)?.into_parts();
            let name = ShownUrl(request.url.as_str()).to_string();
            let mut content = self
                .store
                .put(&name, &mut Checked(body.into_reader(), &self.check))
                .map_err(|error| failed(&current, &error, self.may_repeat(&current)))?;
            let media_type = head
                .headers
                .get("content-type")
                .and_then(|it| it.to_str().ok())
                .unwrap_or_default();
            content.is_yaml |= media_type.contains("yaml");
            self.start_of_body(content.open_raw(true)?);
            Ok(Answer { url, headers: head.headers, content })
        })
    }

    /// Follows no redirect, and logs no answer.
    pub(super) fn ask_for_token(
        &self,
        request: &HttpRequest,
        headers: &Headers,
    ) -> Result<Vec<u8>> {
        let answer = self.retrying(|| {
            self.successful(request, self.send(request, headers)?)?
                .body_mut()
                .read_to_vec()
                .map_err(|error| failed(request, &error, true))
        });
        answer.map_err(|setback| setback.error)
    }

    fn retrying<T>(&self, mut attempt: impl FnMut() -> Result<T, Setback>) -> Result<T, Setback> {
        let mut patience = Patience::new(self.http.retries);
        loop {
            let mut setback = match attempt() {
                Ok(answer) => return Ok(answer),
                Err(setback) => setback,
            };
            self.check()?;
            if let Some(wait) = setback.stated_wait.filter(|wait| *wait > LONGEST_WAIT) {
                setback.error = setback.error.with_help(format!(
                    "it asks for a wait of {} seconds, which is past the limit of an hour",
                    wait.as_secs()
                ));
                return Err(setback);
            }
            let Some(wait) = patience.next_wait(setback.outlook, setback.stated_wait) else {
                if patience.retries > 0 && setback.error.help().is_none() {
                    let tries = patience.retries + 1;
                    setback.error = setback.error.with_help(format!("it was tried {tries} times"));
                }
                return Err(setback);
            };
            // The requests that run beside this one wait too.
            let mut slot = lock(&self.slot);
            *slot = (*slot).max(Instant::now() + wait);
        }
    }

    /// Sends `current` and follows redirects. `first` is the request that it all began with.
    fn follow(
        &self,
        first: &HttpRequest,
        current: &mut HttpRequest,
        variables: &Variables,
    ) -> Result<(Url, Response<Body>), Setback> {
        let (mut request, mut has_renewed) = (current.clone(), false);
        for _ in 0..=MOST_REDIRECTS {
            let is_trusted = self.origins.trusts(&request.url);
            let is_named = first.is_own && request.url.origin() == first.url.origin();
            let (mut sent, mut headers) = (request.clone(), Vec::new());
            if is_trusted {
                for (name, value) in &self.http.headers {
                    headers.push((expand(name, variables)?, expand_strictly(value, variables)?));
                }
                headers.extend(self.authenticate(&mut sent)?);
            } else if !is_named
                && (scrubbed(sent.url.as_str()) != sent.url.as_str() || sent.body.is_some())
            {
                return Err(Error::new(format!(
                    "the server leads to {}, which would take a secret or the request's body to another origin",
                    ShownUrl(sent.url.as_str())
                ))
                .with_help("if it belongs to the service, add it to `trusted_origins`")
                .into());
            }
            let response = self.send(&sent, &headers)?;
            let status = response.status().as_u16();
            match (status, header_text(response.headers(), "location")) {
                (401, _) if is_trusted && !has_renewed && self.forget_token() => has_renewed = true,
                (301 | 302 | 303 | 307 | 308, Some(location)) => {
                    let url = parse_url(&location, Some(&request.url))?;
                    if status < 303 && request.body.is_some() {
                        let cause = format!(
                            "{request} has moved to {}, and following would drop the request's body",
                            ShownUrl(url.as_str())
                        );
                        return Err(Error::new(cause).with_help("use that URL").into());
                    }
                    if status == 303 {
                        request = HttpRequest::get(url);
                        current.clone_from(&request);
                    } else {
                        request.url = url;
                    }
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

    /// A 202 from `url` is not the answer. Makes `request` the one to poll for it with.
    fn pending(
        &self,
        request: &mut HttpRequest,
        url: &Url,
        response: Response<Body>,
    ) -> Result<Setback> {
        let place = header_text(response.headers(), "location")
            .or_else(|| header_text(response.headers(), "content-location"));
        let setback = self.refusal(request, response);
        match place {
            Some(place) => *request = HttpRequest::get(parse_url(&place, Some(url))?),
            None if request.method == "GET" => {}
            None => {
                return Err(setback.error.with_help(
                    "it names no `Location` for the result, and asking again could repeat its effect",
                ));
            }
        }
        Ok(Setback { outlook: Outlook::Pending, ..setback })
    }

    fn send(&self, request: &HttpRequest, headers: &Headers) -> Result<Response<Body>, Setback> {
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
        let malformed = || format!("cannot send {request}");
        let outcome = match &request.body {
            Some(body) => self.agent.run(builder.body(body).context(malformed)?),
            None => self.agent.run(builder.body(()).context(malformed)?),
        };
        if let Some(log) = &self.log {
            log::add_exchange(log, request, headers, &outcome);
        }
        outcome.map_err(|error| {
            let is_passing = match &error {
                ureq::Error::Timeout(_) | ureq::Error::ConnectionFailed => true,
                // A refused certificate comes as invalid data.
                ureq::Error::Io(io) => io.kind() != std::io::ErrorKind::InvalidData,
                _ => false,
            };
            failed(request, &error, is_passing && self.may_repeat(request))
        })
    }

    /// RFC 9110, section 9.2.2: a request that may have had an effect is repeated only if it is
    /// idempotent, or if the user has said so by setting `retries`.
    fn may_repeat(&self, request: &HttpRequest) -> bool {
        self.http.retries.is_some() || !matches!(&request.method[..], "POST" | "PATCH")
    }

    fn wait_for_slot(&self) -> Result<()> {
        let gap = self
            .http
            .requests_per_minute
            .map_or(Duration::ZERO, |rate| Duration::from_secs(60) / rate.max(1));
        loop {
            self.check()?;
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
        request: &HttpRequest,
        response: Response<Body>,
    ) -> Result<Response<Body>, Setback> {
        if response.status().is_success() && response.status() != StatusCode::PARTIAL_CONTENT {
            return Ok(response);
        }
        Err(self.refusal(request, response))
    }

    fn refusal(&self, request: &HttpRequest, mut response: Response<Body>) -> Setback {
        let status = response.status();
        let words = excerpt(&self.start_of_body(response.body_mut().as_reader()));
        let colon = if words.is_empty() { "" } else { ": " };
        let stated_wait = stated_wait(status.as_u16(), response.headers());
        let outlook = match status.as_u16() {
            429 => Outlook::Busy,
            403 if stated_wait.is_some() => Outlook::Busy,
            503 if self.http.retries.is_none() => Outlook::Busy,
            408 | 503 => Outlook::Passing,
            500 | 502 | 504 if self.may_repeat(request) => Outlook::Passing,
            _ => Outlook::Lasting,
        };
        Setback {
            error: Error::new(format!("{request} answered {status}{colon}{words}")),
            outlook,
            status: Some(status.as_u16()),
            stated_wait,
        }
    }

    /// Reads the start of a body, and logs it.
    fn start_of_body(&self, body: impl Read) -> Vec<u8> {
        let mut start = Vec::new();
        // A service's own words are a help, but its status stands without them.
        let _ = body.take(4000).read_to_end(&mut start);
        if let Some(log) = &self.log {
            log::add_body(log, &start);
        }
        start
    }

    /// Fails once the work is cancelled.
    pub fn check(&self) -> Result<()> {
        (self.check)()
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

fn failed(request: &HttpRequest, cause: &dyn std::fmt::Display, may_pass: bool) -> Setback {
    let error = Error::new(scrubbed(&format!("{request} failed: {cause}")));
    Setback { outlook: if may_pass { Outlook::Passing } else { Outlook::Lasting }, ..error.into() }
}

/// All values of a header, as one.
pub fn header_text(headers: &HeaderMap, name: &str) -> Option<String> {
    let values = headers.get_all(name).iter().map(|it| String::from_utf8_lossy(it.as_bytes()));
    Some(values.collect::<Vec<_>>().join(",")).filter(|text| !text.is_empty())
}

/// The start of what a service said, fit for a message.
pub fn excerpt(text: &[u8]) -> String {
    let start = scrubbed(&String::from_utf8_lossy(&text[..text.len().min(4000)]));
    shortened(&start.split_whitespace().collect::<Vec<_>>().join(" "), 400)
}

/// A body that stops coming once the work is cancelled.
struct Checked<'a, R>(R, &'a Check);

impl<R: Read> Read for Checked<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        (self.1)().map_err(std::io::Error::other)?;
        self.0.read(buffer)
    }
}
