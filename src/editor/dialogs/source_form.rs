//! Where the documents come from, with a test of the connection.

use eframe::egui::{CollapsingHeader, Label, RichText, Ui};
use foldhash::HashMap;

use super::form;
use super::path_prompt::Browse;
use super::web_form::WebForm;
use crate::base::error::Result;
use crate::base::secrets;
use crate::base::sync::lock;
use crate::base::words::{counted, shortened};
use crate::editor::task::Task;
use crate::editor::theme::palette;
use crate::editor::widgets::{error_box, text_edit, title, weak};
use crate::project::{Email, Project, Source};
use crate::run::{Opening, open};
use crate::source::Log;

#[derive(Default)]
pub struct SourceForm {
    /// What was filled in for the kinds that are not chosen now.
    set_aside: [Option<Source>; 4],
    web: WebForm,
    browse: Browse,
    /// What has been typed for variables that have no value for this project's servers.
    typed_secrets: HashMap<String, String>,
    test: Option<Task<String>>,
    tested: Option<Result<String>>,
    log: Log,
}

fn kind(source: &Source) -> usize {
    match source {
        Source::File { .. } => 0,
        Source::Http(_) => 1,
        Source::Email(_) => 2,
        Source::Transaction { .. } => 3,
    }
}

impl SourceForm {
    /// Keeps the secrets in `project`, and those typed for its variables, in memory for its servers.
    pub fn take_secrets(&self, project: &mut Project) {
        project.hide_secrets();
        for (name, origins) in project.secret_uses() {
            if let Some(typed) = self.typed_secrets.get(&name).filter(|typed| !typed.is_empty()) {
                secrets::set(&name, typed, origins);
            }
        }
    }

    pub fn is_busy(&self) -> bool {
        self.test.is_some()
    }

    pub fn refusal(&self) -> Option<&str> {
        self.web.refusal()
    }

    pub fn ui(&mut self, ui: &mut Ui, project: &mut Project) {
        let source = project.source.get_or_insert_with(|| Source::files(Vec::new()));
        let (before, mut chosen) = (kind(source), kind(source));
        form::choice(
            ui,
            "Read from",
            &mut chosen,
            &[(0, "Files"), (1, "A web service"), (2, "Email"), (3, "A field of another project")],
        );
        if chosen != before {
            let blank = [
                Source::files(vec![String::new()]),
                Source::Http(Box::default()),
                Source::Email(Box::default()),
                Source::Transaction {
                    project: String::new(),
                    transaction: String::new(),
                    field: String::new(),
                },
            ];
            self.set_aside[before] = Some(std::mem::replace(
                source,
                self.set_aside[chosen].take().unwrap_or(blank[chosen].clone()),
            ));
        }
        match source {
            Source::File { paths, move_to } => {
                form::texts(ui, "Paths", paths, "A file, folder or glob, relative to the project");
                paths.extend(form::row(ui, "", |ui| {
                    self.browse.ui(ui, |dialog| dialog.pick_file())
                }));
                form::optional(
                    ui,
                    "After a run, move to",
                    move_to,
                    "Leave the files where they are",
                );
            }
            Source::Http(http) => self.web.ui(ui, http),
            Source::Email(email) => mail(ui, email),
            Source::Transaction { project, transaction, field } => {
                form::text(ui, "Project", project, "upstream.ron");
                form::text(ui, "Transaction", transaction, "");
                form::text(ui, "Field", field, "Each of its values is a document");
            }
        }
        ui.separator();
        self.missing_secrets(ui, project);
        self.test(ui, project);
    }

    fn missing_secrets(&mut self, ui: &mut Ui, project: &Project) {
        for (name, origins) in project.secret_uses() {
            let has_value = secrets::check_use(&name, &origins).is_ok() && secrets::is_set(&name);
            if has_value && !self.typed_secrets.contains_key(&name) {
                continue;
            }
            let typed = self.typed_secrets.entry(name.clone()).or_default();
            let edit = text_edit(typed, "Not set; kept in memory until Rowsmith closes");
            form::row(ui, "Secret", |ui| {
                ui.add(edit.password(true).id_salt(&name)).accessible_name(&name)
            });
            let servers = Vec::from_iter(origins).join(" and ");
            form::hint(ui, &format!("The value of {name}, for {servers}"));
        }
    }

    fn test(&mut self, ui: &mut Ui, project: &Project) {
        let has_ended =
            Task::poll(&mut self.test).map(|outcome| self.tested = Some(outcome)).is_some();
        if form::row(ui, "", |ui| {
            ui.button(if self.is_busy() { "Testing…" } else { "Test" }).clicked()
        }) {
            let mut project = project.clone();
            self.take_secrets(&mut project);
            (self.log, self.tested) = (Log::default(), None);
            let opening = Opening { log: Some(self.log.clone()), ..Opening::sample() };
            self.test = Some(Task::spawn(ui.ctx(), move |control, _| {
                let inputs = open(&project, &opening, control)?;
                let documents =
                    crate::profile::Profile::scan(&inputs, &project, control, |_| {})?.documents();
                Ok(format!(
                    "Read {} from {}{}.",
                    counted(documents, "document"),
                    counted(inputs.known().len(), "input"),
                    if inputs.is_partial() { ", and stopped there" } else { "" }
                ))
            }));
        }
        self.is_busy().then(|| ui.ctx().request_repaint_after_secs(0.2));
        match &self.tested {
            Some(Ok(summary)) => {
                drop(ui.label(RichText::new(summary).color(palette(ui).good.text)))
            }
            Some(Err(error)) => error_box(ui, error),
            None => {}
        }
        for (number, exchange) in lock(&self.log).iter().enumerate().take(100) {
            CollapsingHeader::new(RichText::new(shortened(&exchange.summary, 84)).monospace())
                .id_salt(number)
                .show(ui, |ui| {
                    for (heading, text) in
                        [("Request", &exchange.request), ("Response", &exchange.response)]
                    {
                        title(ui, heading);
                        if text.trim().is_empty() {
                            weak(ui, "No headers of the source's own, and no body.")
                        } else {
                            ui.add(
                                Label::new(RichText::new(text.trim()).monospace())
                                    .selectable(true)
                                    .wrap(),
                            )
                        };
                    }
                });
        }
        has_ended.then(|| ui.scroll_to_cursor(None));
    }
}

fn mail(ui: &mut Ui, email: &mut Email) {
    form::text(ui, "IMAP server", &mut email.host, "imap.example.com");
    form::optional_number(ui, "Port", &mut email.port, if email.starttls { "143" } else { "993" });
    form::tick(ui, "Switch to TLS after connecting (STARTTLS)", &mut email.starttls);
    form::text(ui, "User", &mut email.user, "");
    form::secret(ui, "Password", &mut email.password);
    form::optional(ui, "Mailbox", &mut email.mailbox, "INBOX");
    form::optional(ui, "From address like", &mut email.from, "Anyone; * matches anything");
    form::optional(ui, "Subject like", &mut email.subject, "Any");
    form::choice(
        ui,
        "The JSON is in",
        &mut email.body,
        &[(false, "Attachments"), (true, "The body")],
    );
    (!email.body).then(|| {
        form::optional(
            ui,
            "Attachment name like",
            &mut email.attachment,
            "Any JSON, YAML or compressed file",
        )
    });
    form::tick(ui, "Delete the messages from the server after a run", &mut email.delete);
    if email.delete {
        let hint = "A name or media type of parts that are not read, such as *.pdf or image/*";
        form::texts(ui, "May be lost", &mut email.discard, hint);
    }
}
