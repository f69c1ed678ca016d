//! Authentication, with OAuth2's client credentials grant (RFC 6749, section 4.4).

use std::sync::Mutex;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use url::{Url, form_urlencoded};

use super::request::{Headers, HttpRequest, parse_url};
use super::retry::Outlook;
use super::transport::{Transport, failure};
use crate::base::error::{Error, Result};
use crate::base::secrets::Secrets;
use crate::base::sync::lock;
use crate::base::template::{Variables, expand, expand_strictly, expand_url};
use crate::base::url_text::{form_encoded, percent_decoded};
use crate::project::Auth;

pub struct Credentials {
    auth: Auth,
    /// The source's first URL, whose user and password count if `auth` names none.
    home: Url,
    variables: Vec<(String, String)>,
    secrets: Secrets,
    /// Only ever set for OAuth2. It stays locked while a new one is fetched, so that requests which
    /// run side by side ask only once.
    token: Mutex<Option<AccessToken>>,
}

struct AccessToken {
    value: String,
    /// `None` if the server has not said when it expires.
    renew_at: Option<Instant>,
}

impl Credentials {
    pub fn new(auth: &Auth, home: &Url, variables: &Variables, secrets: &Secrets) -> Credentials {
        Credentials {
            auth: auth.clone(),
            home: home.clone(),
            variables: variables.to_vec(),
            secrets: secrets.clone(),
            token: Mutex::new(None),
        }
    }

    /// Adds them to the request's query or to its headers. A token is fetched through `transport`.
    pub fn add_to(
        &self,
        request: &mut HttpRequest,
        headers: &mut Headers,
        transport: &Transport,
    ) -> Result<()> {
        match &self.auth {
            Auth::Anonymous => {
                if has_login(&self.home) {
                    let user = percent_decoded(self.home.username());
                    let password = percent_decoded(self.home.password().unwrap_or(""));
                    headers.push(self.basic(&user, &password));
                }
            }
            Auth::Basic { user, password } => {
                headers.push(self.basic(&self.text(user)?, &self.secret(password)?));
            }
            Auth::Bearer { token } => headers.push(bearer(&self.secret(token)?)),
            Auth::ApiKey { name, key, in_query: false } => {
                headers.push((self.text(name)?, self.secret(key)?));
            }
            Auth::ApiKey { name, key, in_query: true } => {
                request.set_parameter(&self.text(name)?, &self.secret(key)?);
            }
            Auth::OAuth2 { .. } => {
                let mut kept = lock(&self.token);
                let token = match kept.take() {
                    Some(token) if token.renew_at.is_none_or(|time| Instant::now() < time) => token,
                    _ => self.fetch_token(transport)?,
                };
                headers.push(bearer(&token.value));
                *kept = Some(token);
            }
        }
        Ok(())
    }

    /// After a 401: forgets the token, and tells whether asking again could help.
    pub fn forget_token(&self) -> bool {
        *lock(&self.token) = None;
        matches!(self.auth, Auth::OAuth2 { .. })
    }

    fn text(&self, template: &str) -> Result<String> {
        expand(template, &self.variables, &self.secrets)
    }

    /// Like `text`, and from then on masked in messages.
    fn secret(&self, template: &str) -> Result<String> {
        let secret = self.text(template)?;
        self.secrets.hide(&secret);
        Ok(secret)
    }

    fn basic(&self, user: &str, password: &str) -> (String, String) {
        let encoded = STANDARD.encode(format!("{user}:{password}"));
        self.secrets.hide(&encoded);
        ("Authorization".to_owned(), format!("Basic {encoded}"))
    }

    /// Follows no redirect, and logs no successful answer.
    fn fetch_token(&self, transport: &Transport) -> Result<AccessToken> {
        let (request, headers) = self.token_request()?;
        let answer = transport.retrying(|| {
            let mut response =
                transport.successful(&request, transport.send(&request, &headers)?)?;
            // Asking for a token twice does no harm, although it is a POST.
            response.body_mut().read_to_vec().map_err(|it| failure(&request, &it, Outlook::Passing))
        })?;
        let Some((value, lifetime)) = token_in(&answer) else {
            return Err(Error::new("the token server's answer has no bearer `access_token`"));
        };
        self.secrets.hide(&value);
        let renew_at = lifetime.and_then(|lifetime| Instant::now().checked_add(lifetime));
        Ok(AccessToken { value, renew_at })
    }

    fn token_request(&self) -> Result<(HttpRequest, Headers)> {
        let Auth::OAuth2 { token_url, client_id, client_secret, scope, in_body } = &self.auth
        else {
            unreachable!("only OAuth2 asks for a token");
        };
        let id = self.text(client_id)?;
        let password = self.secret(client_secret)?;
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.append_pair("grant_type", "client_credentials");
        if let Some(scope) = scope {
            form.append_pair("scope", &expand_strictly(scope, &self.variables, &self.secrets)?);
        }
        let mut headers = Headers::new();
        if *in_body {
            form.append_pair("client_id", &id).append_pair("client_secret", &password);
        } else {
            // Section 2.3.1: both are form-encoded before they go into Basic.
            headers.push(self.basic(&form_encoded(&id), &form_encoded(&password)));
        }
        let request = HttpRequest {
            method: "POST".to_owned(),
            url: parse_url(&expand_url(token_url, &self.variables, &self.secrets)?, None)?,
            body: Some(form.finish()),
            has_named_origin: true,
        };
        Ok((request, headers))
    }
}

/// Whether `url` has a user or a password in it.
pub fn has_login(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

fn bearer(token: &str) -> (String, String) {
    ("Authorization".to_owned(), format!("Bearer {token}"))
}

/// The bearer token in a token server's answer, and for how long to use it.
fn token_in(answer: &[u8]) -> Option<(String, Option<Duration>)> {
    let answer: serde_json::Value = serde_json::from_slice(answer).ok()?;
    if answer["token_type"].as_str().is_some_and(|kind| !kind.eq_ignore_ascii_case("bearer")) {
        return None;
    }
    let token = answer["access_token"].as_str()?;
    let seconds = match &answer["expires_in"] {
        serde_json::Value::String(digits) => digits.parse().ok(),
        other => other.as_u64(),
    };
    // Renewed a little early, so that it does not expire on the way.
    let lifetime = seconds.map(|seconds| Duration::from_secs(seconds - (seconds / 10).min(60)));
    Some((token.to_owned(), lifetime))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bearer_token_is_used_until_shortly_before_it_expires() {
        for (answer, expected) in [
            (r#"{"access_token":"t"}"#, Some(None)),
            (r#"{"access_token":"t","token_type":"Bearer","expires_in":3600}"#, Some(Some(3540))),
            (r#"{"access_token":"t","expires_in":"100"}"#, Some(Some(90))),
            (r#"{"access_token":"t","token_type":"mac"}"#, None),
            ("<html>", None),
        ] {
            let lifetime = token_in(answer.as_bytes()).map(|(_, lifetime)| lifetime);
            assert_eq!(lifetime, expected.map(|it| it.map(Duration::from_secs)), "{answer}");
        }
    }
}
