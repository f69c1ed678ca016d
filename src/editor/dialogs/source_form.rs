//! Where the documents come from.

use eframe::egui::Ui;
use foldhash::HashMap;
use rfd::FileDialog;

use super::browse::Browse;
use super::form;
use super::source_test::SourceTest;
use super::web_form::WebForm;
use crate::base::secrets::Secrets;
use crate::editor::widgets::text_edit;
use crate::project::{Email, Project, Source};

#[derive(Default)]
pub struct SourceForm {
    /// What was filled in for the kinds that are not chosen now.
    set_aside: HashMap<SourceKind, Source>,
    web: WebForm,
    browse: Browse,
    /// What has been typed for variables that have no value for this project's servers.
    typed_secrets: HashMap<String, String>,
    test: SourceTest,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SourceKind {
    Files,
    Web,
    Email,
    Project,
}

const KINDS: [(SourceKind, &str); 4] = [
    (SourceKind::Files, "Files"),
    (SourceKind::Web, "A web service"),
    (SourceKind::Email, "Email"),
    (SourceKind::Project, "A field of another project"),
];

impl SourceKind {
    fn of(source: &Source) -> SourceKind {
        match source {
            Source::File { .. } => SourceKind::Files,
            Source::Http(_) => SourceKind::Web,
            Source::Email(_) => SourceKind::Email,
            Source::Transaction { .. } => SourceKind::Project,
        }
    }

    fn blank(self) -> Source {
        match self {
            SourceKind::Files => Source::files(vec![String::new()]),
            SourceKind::Web => Source::Http(Box::default()),
            SourceKind::Email => Source::Email(Box::default()),
            SourceKind::Project => Source::Transaction {
                project: String::new(),
                transaction: String::new(),
                field: String::new(),
            },
        }
    }
}

impl SourceForm {
    /// Keeps the secrets in `project`, and those typed for its variables, in memory for its servers.
    pub fn take_secrets(&self, project: &mut Project, secrets: &Secrets) {
        project.hide_secrets(secrets);
        for (name, origins) in project.secret_uses() {
            if let Some(typed) = self.typed_secrets.get(&name)
                && !typed.is_empty()
            {
                secrets.set(&name, typed, origins);
            }
        }
    }

    pub fn is_busy(&self) -> bool {
        self.test.is_running()
    }

    pub fn refusal(&self) -> Option<&str> {
        self.web.refusal()
    }

    pub fn ui(&mut self, ui: &mut Ui, project: &mut Project, secrets: &Secrets) {
        let source = project.source.get_or_insert_with(|| Source::files(Vec::new()));
        self.kind(ui, source);
        match source {
            Source::File { paths, move_to } => self.files(ui, paths, move_to),
            Source::Http(http) => self.web.ui(ui, http),
            Source::Email(email) => mail(ui, email),
            Source::Transaction { project, transaction, field } => {
                form::text(ui, "Project", project, "upstream.ron");
                form::text(ui, "Transaction", transaction, "");
                form::text(ui, "Field", field, "Each of its values is a document");
            }
        }
        ui.separator();
        self.missing_secrets(ui, project, secrets);
        let label = if self.is_busy() { "Testing…" } else { "Test" };
        if form::row(ui, "", |ui| ui.button(label)).clicked() {
            let mut project = project.clone();
            self.take_secrets(&mut project, secrets);
            self.test = SourceTest::start(ui.ctx(), project, secrets);
        }
        self.test.ui(ui);
    }

    fn kind(&mut self, ui: &mut Ui, source: &mut Source) {
        let before = SourceKind::of(source);
        let mut chosen = before;
        form::choice(ui, "Read from", &mut chosen, &KINDS);
        if chosen != before {
            let other = self.set_aside.remove(&chosen).unwrap_or_else(|| chosen.blank());
            self.set_aside.insert(before, std::mem::replace(source, other));
        }
    }

    fn files(&mut self, ui: &mut Ui, paths: &mut Vec<String>, move_to: &mut Option<String>) {
        form::texts(ui, "Paths", paths, "A file, folder or glob, relative to the project");
        if let Some(picked) = form::row(ui, "", |ui| self.browse.ui(ui, FileDialog::pick_file)) {
            paths.push(picked);
        }
        form::optional(ui, "After a run, move to", move_to, "Leave the files where they are");
    }

    fn missing_secrets(&mut self, ui: &mut Ui, project: &Project, secrets: &Secrets) {
        for (name, origins) in project.secret_uses() {
            let has_value = secrets.check_use(&name, &origins).is_ok() && secrets.is_set(&name);
            // A box stays after a test has given its variable a value, so that it can be corrected.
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
    let parts = [(false, "Attachments"), (true, "The body")];
    form::choice(ui, "The JSON is in", &mut email.body, &parts);
    if !email.body {
        let hint = "Any JSON, YAML or compressed file";
        form::optional(ui, "Attachment name like", &mut email.attachment, hint);
    }
    form::tick(ui, "Delete the messages from the server after a run", &mut email.delete);
    if email.delete {
        let hint = "A name or media type of parts that are not read, such as *.pdf or image/*";
        form::texts(ui, "May be lost", &mut email.discard, hint);
    }
}
