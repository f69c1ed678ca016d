//! Authentication, with OAuth2's client credentials grant (RFC 6749, section 4.4).

use std::time::{Duration, Instant};

use base64::Engine;
use url::form_urlencoded;

use super::client::WebClient;
use super::request::{HttpRequest, parse_url};
use crate::base::error::{Error, Result};
use crate::base::secrets::{self, percent_decoded};
use crate::base::sync::lock;
use crate::base::template::{expand, expand_strictly, expand_url};
use crate::project::Auth;

pub type Headers = Vec<(String, String)>;

pub struct AccessToken {
    value: String,
    renew_at: Option<Instant>,
}

fn authorization(value: String) -> Headers {
    vec![("Authorization".to_owned(), value)]
}

pub fn basic(user: &str, password: &str) -> Headers {
    let encoded = base64::engine::general_purpose::STANDARD.encode(format!("{user}:{password}"));
    secrets::hide(&encoded);
    authorization(format!("Basic {encoded}"))
}

impl WebClient {
    fn text(&self, template: &str) -> Result<String> {
        expand(template, &self.variables)
    }

    fn secret(&self, template: &str) -> Result<String> {
        self.text(template).inspect(|value| secrets::hide(value))
    }

    /// Adds the credentials, to the request's query or as the headers that it gives.
    pub(super) fn authenticate(&self, request: &mut HttpRequest) -> Result<Headers> {
        Ok(match &self.http.auth {
            Auth::Anonymous
                if self.home.username().is_empty() && self.home.password().is_none() =>
            {
                Vec::new()
            }
            Auth::Anonymous => basic(
                &percent_decoded(self.home.username()),
                &percent_decoded(self.home.password().unwrap_or_default()),
            ),
            Auth::Basic { user, password } => basic(&self.text(user)?, &self.secret(password)?),
            Auth::Bearer { token } => authorization(format!("Bearer {}", self.secret(token)?)),
            Auth::ApiKey { name, key, in_query: false } => {
                vec![(self.text(name)?, self.secret(key)?)]
            }
            Auth::ApiKey { name, key, in_query: true } => {
                request.set_parameter(&self.text(name)?, &self.secret(key)?);
                Vec::new()
            }
            Auth::OAuth2 { .. } => {
                let mut token = lock(&self.token);
                token.take_if(|token| token.renew_at.is_some_and(|time| Instant::now() >= time));
                let valid = token.take().map_or_else(|| self.new_token(), Ok)?;
                authorization(format!("Bearer {}", token.insert(valid).value))
            }
        })
    }

    /// After a 401: forgets the token, and tells whether asking again could help.
    pub(super) fn forget_token(&self) -> bool {
        lock(&self.token).take();
        matches!(self.http.auth, Auth::OAuth2 { .. })
    }

    fn new_token(&self) -> Result<AccessToken> {
        let Auth::OAuth2 { token_url, client_id, client_secret, scope, in_body } = &self.http.auth
        else {
            return Err(Error::new("the source has no OAuth2 settings"));
        };
        let (id, password) = (self.text(client_id)?, self.secret(client_secret)?);
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.append_pair("grant_type", "client_credentials");
        if let Some(scope) = scope {
            form.append_pair("scope", &expand_strictly(scope, &self.variables)?);
        }
        // Section 2.3.1: both are form-encoded before they go into Basic.
        let encoded =
            |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
        let headers = if *in_body { Vec::new() } else { basic(&encoded(&id), &encoded(&password)) };
        if *in_body {
            form.append_pair("client_id", &id).append_pair("client_secret", &password);
        }
        let request = HttpRequest {
            method: "POST".to_owned(),
            url: parse_url(&expand_url(token_url, &self.variables)?, None)?,
            body: Some(form.finish()),
            is_own: true,
        };
        let answer: serde_json::Value =
            serde_json::from_slice(&self.ask_for_token(&request, &headers)?).unwrap_or_default();
        let is_bearer =
            answer["token_type"].as_str().is_none_or(|kind| kind.eq_ignore_ascii_case("bearer"));
        let value = answer["access_token"]
            .as_str()
            .filter(|_| is_bearer)
            .ok_or_else(|| Error::new("the token server's answer has no bearer `access_token`"))?;
        secrets::hide(value);
        let seconds =
            answer["expires_in"].as_u64().or_else(|| answer["expires_in"].as_str()?.parse().ok());
        let renew_at = seconds.and_then(|seconds| {
            Instant::now().checked_add(Duration::from_secs(seconds - (seconds / 10).min(60)))
        });
        Ok(AccessToken { value: value.to_owned(), renew_at })
    }
}
