//! The form for a web service.

use eframe::egui::{CollapsingHeader, Event, Ui};

use super::web_inputs::{PathBoxes, variant};
use super::{auth_form, form, paging_form};
use crate::editor::curl;
use crate::path::Path;
use crate::project::{Errors, Http, Stepped};

#[derive(Default)]
pub struct WebForm {
    paths: PathBoxes,
    /// What was wrong with the form when it was last drawn.
    refusal: Option<String>,
}

impl WebForm {
    pub fn refusal(&self) -> Option<&str> {
        self.refusal.as_deref()
    }

    pub fn ui(&mut self, ui: &mut Ui, http: &mut Http) {
        let url_refusal = url(ui, http).err();
        let usual_method = if http.body.is_some() { "POST" } else { "GET" };
        form::optional(ui, "Method", &mut http.method, usual_method);
        form::pairs(ui, "Query", &mut http.query);
        form::pairs(ui, "Headers", &mut http.headers);
        form::optional_lines(ui, "Body", &mut http.body, "");
        auth_form::ui(ui, &mut http.auth);
        paging_form::ui(ui, &mut self.paths, "", &mut http.paging);
        CollapsingHeader::new("Stepped requests")
            .default_open(!http.steps.is_empty())
            .show_unindented(ui, |ui| self.steps(ui, &mut http.steps));
        CollapsingHeader::new("Failures, partial lists and origins")
            .show_unindented(ui, |ui| self.checks(ui, http));
        CollapsingHeader::new("Variables, limits and proxy")
            .show_unindented(ui, |ui| variables_and_limits(ui, http));
        self.refusal = self.paths.shown_refusal.take().or(url_refusal);
    }

    fn steps(&mut self, ui: &mut Ui, steps: &mut Vec<Stepped>) {
        let mut removed = None;
        for (index, step) in steps.iter_mut().enumerate() {
            let suffix = format!(", step {}", index + 1);
            self.paths.required(ui, &format!("For each{suffix}"), &mut step.each, "/orders[]");
            form::text(ui, &format!("URL{suffix}"), &mut step.url, "/orders/{orderId}/lines");
            let hint = "Blank: the answer replaces the item";
            form::optional(ui, &format!("Put under{suffix}"), &mut step.into, hint);
            paging_form::ui(ui, &mut self.paths, &suffix, &mut step.paging);
            if form::row(ui, "", |ui| ui.button("Remove this step")).clicked() {
                removed = Some(index);
            }
        }
        if let Some(index) = removed {
            steps.remove(index);
        }
        if form::row(ui, "", |ui| ui.button("Add a step")).clicked() {
            steps.push(Stepped::default());
        }
    }

    fn checks(&mut self, ui: &mut Ui, http: &mut Http) {
        let variants = [
            (Errors::Auto, "Under the usual keys"),
            (Errors::At { path: Path::default() }, "At a path"),
            (Errors::Off, "Only in the status"),
        ];
        variant(ui, "Failures are told", &mut http.errors, &variants);
        if let Errors::At { path } = &mut http.errors {
            self.paths.required(ui, "Failures at", path, "fault/text");
        }
        form::tick(ui, "Pages may overlap", &mut http.pages_may_overlap);
        let hint = "The key of a list inside a record";
        form::texts(ui, "Partial lists", &mut http.partial_lists, hint);
        form::hint(ui, "These may stay as short as the service sends them.");
        form::texts(ui, "Trusted origins", &mut http.trusted_origins, "https://eu.example.com");
        let hint = "https://files.example.com";
        form::texts(ui, "Anonymous origins", &mut http.anonymous_origins, hint);
        form::hint(
            ui,
            "Further pages may lie at either. Only trusted origins get the credentials and headers.",
        );
    }
}

/// A curl command in the box fills the whole form. Fails while there is one that does not.
fn url(ui: &mut Ui, http: &mut Http) -> Result<(), String> {
    let input = form::text(ui, "URL", &mut http.url, "https://…, or paste a whole curl command");
    if !http.url.trim_start().starts_with("curl ") {
        return Ok(());
    }
    let is_paste = |event: &Event| matches!(event, Event::Paste(_));
    // One that is typed must be whole first, or its headers would end up in the URL.
    if input.has_focus() && !ui.input(|input| input.events.iter().any(is_paste)) {
        return Err("The curl command is not finished.".to_owned());
    }
    match curl::parse(&http.url) {
        Ok(parsed) => {
            *http = parsed;
            Ok(())
        }
        Err(why) => {
            form::complaint(ui, &why);
            Err(why)
        }
    }
}

fn variables_and_limits(ui: &mut Ui, http: &mut Http) {
    form::pairs(ui, "Variables", &mut http.variables);
    form::hint(
        ui,
        "{name} in the request stands for a variable, and {last_run} for the start of the last \
         successful run.",
    );
    form::optional_number(ui, "Timeout in seconds", &mut http.timeout_seconds, "60");
    form::optional_number(ui, "Retries", &mut http.retries, "4, or 6 when the service is busy");
    form::optional_number(ui, "Requests a minute", &mut http.requests_per_minute, "No limit");
    form::optional(ui, "Proxy", &mut http.proxy, "From HTTPS_PROXY and its like");
}
