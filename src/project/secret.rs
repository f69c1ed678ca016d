//! Keeps secrets out of a project.

use super::{Auth, Http, Project, Source};
use crate::secrets::{is_secret, referenced, referenced_url, references};

impl Project {
    /// Moves every secret into memory, and leaves a `${NAME}` in its place.
    pub(crate) fn hide_secrets(&mut self) {
        match &mut self.source {
            Some(Source::Http(http)) => hide_in_request(http),
            Some(Source::Email(email)) => {
                email.password = referenced("mail_password", &email.password)
            }
            Some(Source::File { paths, .. }) => {
                paths.iter_mut().for_each(|path| *path = referenced_url(path))
            }
            _ => {}
        }
        self.output.to = self.output.to.as_deref().map(referenced_url);
    }

    /// The environment variables that the source and output read.
    pub(crate) fn secret_names(&self) -> Vec<String> {
        let text = format!("{:?} {:?}", self.source, self.output.to);
        references(&text)
            .map(str::to_owned)
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect()
    }
}

fn hide_in_request(http: &mut Http) {
    http.proxy
        .iter_mut()
        .filter(|proxy| !proxy.contains("://") && !proxy.starts_with('$'))
        .for_each(|proxy| proxy.insert_str(0, "http://"));
    let urls = http.steps.iter_mut().map(|step| &mut step.url);
    urls.chain([&mut http.url]).chain(&mut http.proxy).for_each(|url| *url = referenced_url(url));
    let pairs = http.query.iter_mut().chain(&mut http.headers).chain(&mut http.variables);
    pairs
        .filter(|(name, value)| is_secret(name, value) && !value.starts_with('{'))
        .for_each(|(name, value)| *value = referenced(name, value));
    http.body = http.body.as_deref().map(hide_in_body);
    match &mut http.auth {
        Auth::Anonymous => {}
        // Some services take a key as the user, with no password or a dummy.
        Auth::Basic { user, password } if password.len() < 4 => {
            (*user, *password) = (referenced("user", user), referenced("password", password))
        }
        Auth::Basic { password, .. } => *password = referenced("password", password),
        Auth::Bearer { token } => *token = referenced("token", token),
        Auth::ApiKey { key, .. } => *key = referenced("api_key", key),
        Auth::OAuth2 { token_url, client_secret, .. } => {
            (*token_url, *client_secret) =
                (referenced_url(token_url), referenced("client_secret", client_secret))
        }
    }
}

/// Works on the text, since placeholders may keep a body from being valid JSON.
fn hide_in_body(body: &str) -> String {
    if !body.trim_start().starts_with(['{', '[']) {
        return referenced_url(&format!("form://?{body}")).split_off("form://?".len());
    }
    let (mut hidden, mut rest, mut key) = (String::new(), body, String::new());
    while let Some(quote) = rest.find('"') {
        let (between, string) = rest.split_at(quote);
        let mut strings = serde_json::Deserializer::from_str(string).into_iter::<String>();
        let Some(Ok(text)) = strings.next() else { break };
        let (raw, after) = string.split_at(strings.byte_offset());
        let is_hidden = between.trim() == ":" && is_secret(&key, &text) && !text.starts_with('{');
        hidden = hidden
            + between
            + &if is_hidden {
                crate::words::quoted(&referenced(&key, &text))
            } else {
                raw.to_owned()
            };
        (key, rest) = (text, after);
    }
    hidden + rest
}
