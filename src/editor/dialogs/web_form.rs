//! The form for a web service.

use std::mem::discriminant;

use eframe::egui::{CollapsingHeader, Event, Ui};
use foldhash::HashMap;

use super::form;
use crate::editor::curl;
use crate::path::{Path, read_typed};
use crate::project::{Auth, Errors, Http, Paging, Stepped};

#[derive(Default)]
pub struct WebForm {
    /// The text of each path as it was typed, by label, and what is wrong with it.
    paths: HashMap<String, (String, Option<String>)>,
    shown_refusal: Option<String>,
}

impl WebForm {
    pub fn refusal(&self) -> Option<&str> {
        self.shown_refusal.as_deref()
    }

    pub fn ui(&mut self, ui: &mut Ui, http: &mut Http) {
        self.shown_refusal = None;
        let url = form::text(ui, "URL", &mut http.url, "https://…, or paste a whole curl command");
        if http.url.trim_start().starts_with("curl ") {
            // One that is typed must be whole first, or its headers would end up in the URL.
            let is_pasted =
                ui.input(|input| input.events.iter().any(|it| matches!(it, Event::Paste(_))));
            if is_pasted || !url.has_focus() {
                self.shown_refusal = curl::parse(&http.url).map(|parsed| *http = parsed).err();
                self.shown_refusal.iter().for_each(|why| form::complaint(ui, why));
            } else {
                self.shown_refusal = Some("The curl command is not finished.".to_owned());
            }
        }
        form::optional(
            ui,
            "Method",
            &mut http.method,
            if http.body.is_some() { "POST" } else { "GET" },
        );
        form::pairs(ui, "Query", &mut http.query);
        form::pairs(ui, "Headers", &mut http.headers);
        form::optional_lines(ui, "Body", &mut http.body, "");
        authentication(ui, &mut http.auth);
        self.paging(ui, "", &mut http.paging);
        CollapsingHeader::new("Stepped requests")
            .default_open(!http.steps.is_empty())
            .show_unindented(ui, |ui| self.steps(ui, &mut http.steps));
        CollapsingHeader::new("Failures, partial lists and origins")
            .show_unindented(ui, |ui| self.checks(ui, http));
        CollapsingHeader::new("Variables, limits and proxy").show_unindented(ui, |ui| {
            form::pairs(ui, "Variables", &mut http.variables);
            form::hint(ui, "{name} in the request stands for a variable, and {last_run} for the start of the last successful run.");
            form::optional_number(ui, "Timeout in seconds", &mut http.timeout_seconds, "60");
            form::optional_number(ui, "Retries", &mut http.retries, "4, or 6 when the service is busy");
            form::optional_number(ui, "Requests a minute", &mut http.requests_per_minute, "No limit");
            form::optional(ui, "Proxy", &mut http.proxy, "From HTTPS_PROXY and its like");
        });
    }

    /// Blank means `None`.
    fn path(&mut self, ui: &mut Ui, label: &str, path: Option<&Path>, hint: &str) -> Option<Path> {
        let (text, refusal) = self.paths.entry(label.to_owned()).or_default();
        if refusal.is_none() && !ui.ctx().text_edit_focused() {
            *text = path
                .filter(|path| **path != Path::default())
                .map(Path::to_string)
                .unwrap_or_default();
        }
        let has_changed = form::text(ui, label, text, hint).changed();
        let typed = has_changed.then(|| read_typed(text, |_| false));
        typed.iter().for_each(|typed| *refusal = typed.as_ref().err().map(ToString::to_string));
        refusal.iter().for_each(|why| form::complaint(ui, self.shown_refusal.insert(why.clone())));
        typed.and_then(Result::ok).or(path.cloned()).filter(|_| !has_changed || !text.is_empty())
    }

    /// `of` tells the labels of a step's paging from those of the source's.
    fn paging(&mut self, ui: &mut Ui, of: &str, paging: &mut Paging) {
        let kinds = [
            (Paging::Auto, "As the answers show"),
            (Paging::Off, "One page only"),
            (Paging::NextUrl { path: Path::default() }, "Next URL in the body"),
            (
                Paging::Cursor { path: Path::default(), parameter: "cursor".into() },
                "Cursor in the body",
            ),
            (
                Paging::HeaderCursor { header: String::new(), parameter: "cursor".into() },
                "Cursor in a header",
            ),
            (Paging::by_offset("offset", None, None), "Offset"),
            (Paging::by_page("page", 1, None), "Page number"),
        ];
        variant(ui, &format!("Paging{of}"), paging, &kinds);
        match paging {
            Paging::Auto | Paging::Off => {}
            Paging::NextUrl { path } | Paging::Cursor { path, .. } => {
                *path = self
                    .path(ui, &format!("Found at{of}"), Some(path), "meta/next")
                    .unwrap_or_default()
            }
            Paging::HeaderCursor { header, .. } => {
                drop(form::text(ui, &format!("Header{of}"), header, "X-Next-Cursor"))
            }
            Paging::Offset { records, .. } | Paging::Page { records, .. } => {
                *records = self.path(
                    ui,
                    &format!("Records at{of}"),
                    records.as_ref(),
                    "The page's likeliest list",
                )
            }
        }
        if let Some(parameter) = paging.parameter_mut() {
            form::text(ui, &format!("Parameter{of}"), parameter, "");
        }
        counting(ui, of, paging);
    }

    fn checks(&mut self, ui: &mut Ui, http: &mut Http) {
        let kinds = [
            (Errors::Auto, "Under the usual keys"),
            (Errors::At { path: Path::default() }, "At a path"),
            (Errors::Off, "Only in the status"),
        ];
        variant(ui, "Failures are told", &mut http.errors, &kinds);
        if let Errors::At { path } = &mut http.errors {
            *path = self.path(ui, "Failures at", Some(path), "fault/text").unwrap_or_default();
        }
        form::tick(ui, "Pages may overlap", &mut http.pages_may_overlap);
        form::texts(
            ui,
            "Partial lists",
            &mut http.partial_lists,
            "The key of a list inside a record",
        );
        form::hint(ui, "These may stay as short as the service sends them.");
        form::texts(ui, "Trusted origins", &mut http.trusted_origins, "https://eu.example.com");
        form::texts(
            ui,
            "Anonymous origins",
            &mut http.anonymous_origins,
            "https://files.example.com",
        );
        form::hint(
            ui,
            "Further pages may lie at either. Only trusted origins get the credentials and headers.",
        );
    }

    fn steps(&mut self, ui: &mut Ui, steps: &mut Vec<Stepped>) {
        let mut numbers = 1..;
        steps.retain_mut(|step| {
            let of = format!(", step {}", numbers.next().unwrap_or(0));
            step.each = self
                .path(ui, &format!("For each{of}"), Some(&step.each), "/orders[]")
                .unwrap_or_default();
            form::text(ui, &format!("URL{of}"), &mut step.url, "/orders/{orderId}/lines");
            form::optional(
                ui,
                &format!("Put under{of}"),
                &mut step.into,
                "Blank: the answer replaces the item",
            );
            self.paging(ui, &of, &mut step.paging);
            !form::row(ui, "", |ui| ui.button("Remove this step").clicked())
        });
        form::row(ui, "", |ui| ui.button("Add a step").clicked())
            .then(|| steps.push(Stepped::default()));
    }
}

/// The settings that only paging by offset or page number has.
fn counting(ui: &mut Ui, of: &str, paging: &mut Paging) {
    let (end_status, inexact_total) = match paging {
        Paging::Offset { first, end_status, inexact_total, .. } => {
            form::optional_number(ui, &format!("First offset{of}"), first, "0");
            (end_status, inexact_total)
        }
        Paging::Page { first, end_status, inexact_total, .. } => {
            // Detection saves the page that its URL began at, which may be any.
            let own = (*first, &first.to_string()[..]);
            let mut choices = vec![(1, "1"), (0, "0")];
            if *first > 1 {
                choices.push(own);
            }
            form::choice(ui, &format!("First page{of}"), first, &choices);
            (end_status, inexact_total)
        }
        _ => return,
    };
    form::optional_number(
        ui,
        &format!("Status past the end{of}"),
        end_status,
        "None, or such as 404",
    );
    form::tick(ui, &format!("The stated total is not exact{of}"), inexact_total);
}

/// Chooses among the kinds of an enum; a new kind starts as it is in `kinds`.
fn variant<T: Clone>(ui: &mut Ui, label: &str, value: &mut T, kinds: &[(T, &str)]) {
    let before =
        kinds.iter().position(|(kind, _)| discriminant(kind) == discriminant(value)).unwrap_or(0);
    let mut chosen = before;
    form::choice(
        ui,
        label,
        &mut chosen,
        &kinds.iter().map(|(_, label)| *label).enumerate().collect::<Vec<_>>(),
    );
    (chosen != before).then(|| *value = kinds[chosen].0.clone());
}

fn authentication(ui: &mut Ui, auth: &mut Auth) {
    let blank = String::new;
    let kinds = [
        (Auth::Anonymous, "None"),
        (Auth::Basic { user: blank(), password: blank() }, "Basic"),
        (Auth::Bearer { token: blank() }, "Bearer token"),
        (Auth::ApiKey { name: "X-API-Key".into(), key: blank(), in_query: false }, "API key"),
        (
            Auth::OAuth2 {
                token_url: blank(),
                client_id: blank(),
                client_secret: blank(),
                scope: None,
                in_body: false,
            },
            "OAuth2 client credentials",
        ),
    ];
    variant(ui, "Authentication", auth, &kinds);
    match auth {
        Auth::Anonymous => {}
        Auth::Basic { user, password } => {
            form::text(ui, "User", user, "");
            form::secret(ui, "Password", password);
        }
        Auth::Bearer { token } => form::secret(ui, "Token", token),
        Auth::ApiKey { name, key, in_query } => {
            form::choice(
                ui,
                "Sent as",
                in_query,
                &[(false, "A header"), (true, "A query parameter")],
            );
            form::text(ui, "Its name", name, "");
            form::secret(ui, "Key", key);
        }
        Auth::OAuth2 { token_url, client_id, client_secret, scope, in_body } => {
            form::text(ui, "Token URL", token_url, "");
            form::text(ui, "Client id", client_id, "");
            form::secret(ui, "Client secret", client_secret);
            form::optional(ui, "Scope", scope, "");
            form::tick(ui, "Send the id and secret in the body", in_body);
        }
    }
}
