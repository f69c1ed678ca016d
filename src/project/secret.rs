//! Keeps secrets out of a project, and from servers that they were not entered for.

use std::collections::BTreeMap;

use super::{Auth, Email, Http, Project, Source};
use crate::base::error::Result;
use crate::base::secrets::{
    self, Origins, is_secret, origin, referenced, referenced_form, referenced_url, references,
};
use crate::base::template;

/// Each `${NAME}` of some settings, with the servers that its value could reach.
type Uses = BTreeMap<String, Origins>;

impl Project {
    /// Moves every secret into memory, and leaves a `${NAME}` in its place.
    pub(crate) fn hide_secrets(&mut self) {
        let before = self.secret_uses();
        match &mut self.source {
            Some(Source::Http(http)) => hide_in_request(http),
            Some(Source::Email(email)) => {
                email.password = referenced(&mail_origin(email), "password", &email.password)
            }
            Some(Source::File { paths, .. }) => {
                paths.iter_mut().for_each(|path| *path = referenced_url(path))
            }
            _ => {}
        }
        self.output.to = self.output.to.as_deref().map(referenced_url);
        // A name that was there already proves nothing: any project can write one.
        for (name, origins) in self.secret_uses() {
            if !before.contains_key(&name) {
                secrets::allow(&name, &origins);
            }
        }
    }

    /// The environment variables that the source and output read.
    pub(crate) fn secret_names(&self) -> Vec<String> {
        self.secret_uses().into_keys().collect()
    }

    pub(crate) fn secret_uses(&self) -> Uses {
        let mut uses = self.source.as_ref().map(Source::secret_uses).unwrap_or_default();
        let target = self.output.to.iter().map(|to| origin(to)).collect();
        add_uses(&mut uses, &self.output, &target);
        uses
    }

    /// Refuses a source or an output that names a secret which was entered for another server.
    #[cfg(feature = "editor")]
    pub(crate) fn check_secrets(&self) -> Result<()> {
        check(&self.secret_uses())
    }
}

impl Source {
    /// Refuses a source that names a secret which was entered for another server.
    pub(crate) fn check_secrets(&self) -> Result<()> {
        check(&self.secret_uses())
    }

    fn secret_uses(&self) -> Uses {
        let mut uses = Uses::new();
        match self {
            Source::Http(http) => add_uses(&mut uses, http, &web_origins(http)),
            Source::Email(email) => add_uses(&mut uses, email, &[mail_origin(email)].into()),
            Source::File { .. } | Source::Transaction { .. } => {
                for path in self.clone().paths_mut() {
                    add_uses(&mut uses, path, &[origin(path)].into());
                }
            }
        }
        uses
    }
}

fn check(uses: &Uses) -> Result<()> {
    uses.iter().try_for_each(|(name, origins)| secrets::check_use(name, origins))
}

/// Looks through the settings' printed form, so that no setting can be forgotten.
fn add_uses(uses: &mut Uses, settings: &impl std::fmt::Debug, origins: &Origins) {
    for name in references(&format!("{settings:?}")) {
        uses.entry(name.to_owned()).or_default().extend(origins.iter().cloned());
    }
}

fn mail_origin(email: &Email) -> String {
    match email.port {
        Some(port) => format!("imap://{}:{port}", email.host),
        None => format!("imap://{}", email.host),
    }
}

/// `url` with the source's own variables in it, since they may choose the server.
/// A `${NAME}` stays, as it is the same for every project.
fn with_variables(http: &Http, url: &str) -> String {
    let value = |name: &str| match name.strip_prefix('$') {
        Some(name) => Ok(Some(format!("${{{name}}}"))),
        None => Ok(template::variable(&http.variables, name)),
    };
    // A URL that cannot be filled in gets no request.
    template::fill_url(&url.trim().replace("${", "{$"), value).unwrap_or_else(|_| url.to_owned())
}

/// Every server that the source names. A secret can reach any of them, through a variable, a
/// token that it buys, or a request that passes by.
fn web_origins(http: &Http) -> Origins {
    let mut urls = vec![&http.url];
    urls.extend(&http.proxy);
    urls.extend(&http.trusted_origins);
    if let Auth::OAuth2 { token_url, .. } = &http.auth {
        urls.push(token_url);
    }
    let mut origins: Origins = urls.iter().map(|url| origin(&with_variables(http, url))).collect();
    let home = url::Url::parse(&with_variables(http, &http.url)).ok();
    for step in &http.steps {
        let url = with_variables(http, &step.url);
        match url::Url::options().base_url(home.as_ref()).parse(&url) {
            Ok(resolved) if !url.starts_with("${") => origins.insert(origin(resolved.as_str())),
            _ => origins.insert(origin(&url)),
        };
    }
    origins
}

fn hide_in_request(http: &mut Http) {
    http.proxy
        .iter_mut()
        .filter(|proxy| !proxy.contains("://") && !proxy.starts_with('$'))
        .for_each(|proxy| proxy.insert_str(0, "http://"));
    let urls = http.steps.iter_mut().map(|step| &mut step.url);
    urls.chain([&mut http.url]).chain(&mut http.proxy).for_each(|url| *url = referenced_url(url));
    let home = &origin(&with_variables(http, &http.url));
    let pairs = http.query.iter_mut().chain(&mut http.headers).chain(&mut http.variables);
    pairs
        .filter(|(name, value)| is_secret(name, value) && !value.starts_with('{'))
        .for_each(|(name, value)| *value = referenced(home, name, value));
    http.body = http.body.as_deref().map(|body| hide_in_body(home, body));
    match &mut http.auth {
        Auth::Anonymous => {}
        // Some services take a key as the user, with no password or a dummy.
        Auth::Basic { user, password } if password.len() < 4 => {
            (*user, *password) =
                (referenced(home, "user", user), referenced(home, "password", password))
        }
        Auth::Basic { password, .. } => *password = referenced(home, "password", password),
        Auth::Bearer { token } => *token = referenced(home, "token", token),
        Auth::ApiKey { key, .. } => *key = referenced(home, "api_key", key),
        Auth::OAuth2 { token_url, client_secret, .. } => {
            (*token_url, *client_secret) =
                (referenced_url(token_url), referenced(home, "client_secret", client_secret))
        }
    }
}

/// Works on the text, since placeholders may keep a body from being valid JSON.
fn hide_in_body(home: &str, body: &str) -> String {
    if !body.trim_start().starts_with(['{', '[']) {
        return referenced_form(home, body);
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
                crate::base::words::quoted(&referenced(home, &key, &text))
            } else {
                raw.to_owned()
            };
        (key, rest) = (text, after);
    }
    hidden + rest
}
