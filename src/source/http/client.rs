//! Gets the answer to one request: follows redirects, waits for an answer that is not ready, and
//! gives credentials only to their origin.

use ureq::Body;
use ureq::http::{Response, StatusCode};
use url::Url;

use super::answer::{Answer, header_text};
use super::auth::Credentials;
use super::origins::TrustedOrigins;
use super::request::{Headers, HttpRequest, PagingValue, parse_url};
use super::retry::{Outlook, Setback};
use super::transport::{Transport, failure};
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::secrets::{Secrets, ShownUrl};
use crate::base::template::{Variables, expand, expand_strictly};
use crate::project::{Http, Reading};
use crate::source::{Opening, Store};

const MOST_REDIRECTS: usize = 10;

/// What all the requests of one source share.
pub struct WebClient {
    pub http: Http,
    /// Their values are final: a `${NAME}` in one is not expanded.
    pub variables: Vec<(String, String)>,
    pub secrets: Secrets,
    pub reading: Reading,
    /// Holds every answer.
    pub store: Store,
    /// The first URL.
    pub home: Url,
    pub origins: TrustedOrigins,
    pub transport: Transport,
    credentials: Credentials,
}

impl WebClient {
    /// Sends nothing yet. Of two variables with one name, the later counts, and those of `http`
    /// come first.
    pub fn new(
        http: Http,
        given_variables: &Variables,
        reading: &Reading,
        opening: &Opening,
        control: &Control,
    ) -> Result<WebClient> {
        let secrets = &opening.secrets;
        let mut variables = Vec::new();
        for (name, value) in &http.variables {
            // Expanded here, once: what a server sends later must never be taken for a `${NAME}`.
            variables.push((name.clone(), expand(value, &[], secrets)?));
        }
        variables.extend_from_slice(given_variables);

        let transport = Transport::new(&http, &variables, opening, control)?;
        let first_page = PagingValue::first(&http.paging, &variables);
        let home = HttpRequest::first(&http, &variables, secrets, first_page.as_ref())?.url;
        Ok(WebClient {
            origins: TrustedOrigins::new(&http, &home, &variables, secrets)?,
            credentials: Credentials::new(&http.auth, &home, &variables, secrets),
            secrets: secrets.clone(),
            http,
            variables,
            reading: reading.clone(),
            store: Store::default(),
            home,
            transport,
        })
    }

    /// Gives the whole answer, so that one which is cut off can be asked for again. `variables`
    /// are for the source's headers.
    pub fn fetch(&self, request: &HttpRequest, variables: &Variables) -> Result<Answer, Setback> {
        // Once the service has acted on a request and named a place for the answer, each further
        // try goes there, so that the request is not acted on twice.
        let mut current = request.clone();
        self.transport.retrying(|| {
            let (url, response) = self.follow(request, &mut current, variables)?;
            if response.status() == StatusCode::ACCEPTED {
                return Err(self.pending(&mut current, &url, response)?);
            }
            let (head, body) = self.transport.successful(&current, response)?.into_parts();
            // The name goes into `#source`, the rejects and the engine's errors.
            let name = self.secrets.scrubbed(&ShownUrl(request.url.as_str()).to_string());
            let stored = self.store.put(&name, &mut self.transport.cancellable(body));
            let mut content = stored.map_err(|error| {
                failure(&current, &error, self.transport.outlook_after_cut(&current))
            })?;
            let media_type = header_text(&head.headers, "content-type");
            content.is_yaml |= media_type.is_some_and(|media_type| media_type.contains("yaml"));
            self.transport.log_start_of_body(content.open_raw(true)?);
            Ok(Answer { url, headers: head.headers, content })
        })
    }

    /// Sends `current` and follows redirects. `first` is the request that it all began with.
    fn follow(
        &self,
        first: &HttpRequest,
        current: &mut HttpRequest,
        variables: &Variables,
    ) -> Result<(Url, Response<Body>), Setback> {
        let mut request = current.clone();
        let mut has_renewed_token = false;
        for _ in 0..=MOST_REDIRECTS {
            let is_trusted = self.origins.trusts(&request.url);
            let response = if is_trusted {
                self.send_with_credentials(request.clone(), variables)?
            } else {
                check_for_stranger(first, &request, &self.secrets)?;
                self.transport.send(&request, &Headers::new())?
            };
            let status = response.status().as_u16();
            if status == 401 && is_trusted && !has_renewed_token && self.credentials.forget_token()
            {
                has_renewed_token = true;
                continue;
            }
            let location = header_text(response.headers(), "location");
            let (301 | 302 | 303 | 307 | 308, Some(location)) = (status, location) else {
                return Ok((request.url, response));
            };
            let url = parse_url(&location, Some(&request.url))?;
            if status == 303 {
                request = HttpRequest::get(url);
                current.clone_from(&request);
            } else if matches!(status, 301 | 302) && request.body.is_some() {
                let cause = format!(
                    "{request} has moved to {}, and following would drop the request's body",
                    ShownUrl(url.as_str())
                );
                return Err(Error::new(cause).with_help("use that URL").into());
            } else {
                request.url = url;
            }
        }
        let first_url = ShownUrl(first.url.as_str());
        Err(Error::new(format!("{first_url} redirects more than {MOST_REDIRECTS} times")).into())
    }

    fn send_with_credentials(
        &self,
        mut request: HttpRequest,
        variables: &Variables,
    ) -> Result<Response<Body>, Setback> {
        let mut headers = Headers::new();
        for (name, value) in &self.http.headers {
            let name = expand(name, variables, &self.secrets)?;
            headers.push((name, expand_strictly(value, variables, &self.secrets)?));
        }
        self.credentials.add_to(&mut request, &mut headers, &self.transport)?;
        self.transport.send(&request, &headers)
    }

    /// A 202 from `url` is not the answer. Makes `request` the one to poll for it with.
    fn pending(
        &self,
        request: &mut HttpRequest,
        url: &Url,
        response: Response<Body>,
    ) -> Result<Setback> {
        let location = header_text(response.headers(), "location")
            .or_else(|| header_text(response.headers(), "content-location"));
        let setback = self.transport.refusal(request, response);
        if let Some(location) = location {
            *request = HttpRequest::get(parse_url(&location, Some(url))?);
        } else if request.method != "GET" {
            return Err(setback.error.with_help(
                "it names no `Location` for the result, and asking again could repeat its effect",
            ));
        }
        Ok(Setback { outlook: Outlook::Pending, ..setback })
    }
}

/// Refuses to take a secret or a body to an origin that is not trusted, unless the project itself
/// has named that origin for `first`.
fn check_for_stranger(first: &HttpRequest, request: &HttpRequest, secrets: &Secrets) -> Result<()> {
    let url = request.url.as_str();
    let is_named = first.has_named_origin && request.url.origin() == first.url.origin();
    let is_private = request.body.is_some() || secrets.scrubbed(url) != url;
    if is_named || !is_private {
        return Ok(());
    }
    Err(Error::new(format!(
        "the server leads to {}, which would take a secret or the request's body to another origin",
        ShownUrl(url)
    ))
    .with_help("if it belongs to the service, add it to `trusted_origins`"))
}
