//! Mail, against the Dovecot that `tests/run` starts. Any user name logs in, to its own mailbox.

use std::path::PathBuf;

use crate::support::{Folder, Ran};

struct Account {
    folder: Folder,
    maildir: PathBuf,
}

impl Account {
    fn new(settings: &str) -> Account {
        let folder = Folder::mapped(
            "",
            r##"(name: "t", fields: [(name: "n", path: "n"), (name: "from", path: "#source")])"##,
            "",
        );
        let user = format!("u{}", fastrand::u64(..));
        let port = variable(if settings.contains("starttls") { "IMAP_PORT" } else { "IMAPS_PORT" });
        folder.replace("p.ron", r#"File(paths: ["in.json"])"#, &format!(r#"Email(host: "localhost", port: {port}, user: "{user}", password: "${{PASSWORD}}", {settings})"#));
        Account { folder, maildir: PathBuf::from(variable("MAIL")).join(user) }
    }

    /// Delivers to a folder of the maildir, whose parts the server's user must be able to change.
    fn deliver(&self, mailbox: &str, number: u32, flags: &str, message: &str) {
        ["cur", "new", "tmp"].iter().for_each(|part| {
            std::fs::create_dir_all(self.maildir.join(mailbox).join(part)).unwrap()
        });
        std::fs::write(
            self.maildir.join(mailbox).join(format!("cur/{number}.m.host:2,{flags}")),
            message,
        )
        .unwrap();
        assert!(
            std::process::Command::new("chmod")
                .args(["-R", "a+rwX"])
                .arg(&self.maildir)
                .status()
                .unwrap()
                .success()
        );
    }

    fn messages(&self) -> Vec<String> {
        self.folder.names(self.maildir.join("cur").to_str().unwrap())
    }

    fn run(&self, line: &str, password: &str) -> Ran {
        self.folder
            .command(line)
            .env("PASSWORD", password)
            .env("SSL_CERT_FILE", variable("CA"))
            .output()
            .unwrap()
            .into()
    }
}

fn variable(name: &str) -> String {
    std::env::var(format!("ROWSMITH_TEST_{name}")).expect("tests/run starts the server")
}

fn with_attachment(from: &str, subject: &str, name: &str, json: &str) -> String {
    let part = format!(
        "Content-Type: application/json\r\nContent-Disposition: attachment; filename=\"{name}\"\r\n\r\n{json}"
    );
    format!(
        "From: Shop <{from}>\r\nSubject: {subject}\r\nMIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\r\nSee attached.\r\n--b\r\n{part}\r\n--b--\r\n"
    )
}

#[test]
#[ignore = "needs Dovecot"]
fn matching_attachments_are_read_and_only_their_messages_deleted() {
    let account = Account::new(
        r#"from: "*@shop.example", subject: "relevé", attachment: "orders", delete: true"#,
    );
    let subject = "=?UTF-8?Q?Relev=C3=A9_1?=";
    for (number, flags, from, subject, file, json) in [
        (1, "", "bot@shop.example", subject, "Orders.json", r#"{"n":1,"new":1}"#),
        (2, "", "bot@shop.example.invalid", subject, "orders.json", r#"{"n":2}"#),
        (3, "", "bot@shop.example", "Other", "orders.json", r#"{"n":3}"#),
        (4, "", "bot@shop.example", subject, "stock.json", r#"{"n":4}"#),
        (5, "T", "bot@shop.example", subject, "orders.json", r#"{"n":5}"#),
    ] {
        account.deliver("", number, flags, &with_attachment(from, subject, file, json));
    }
    let before = account.messages();
    account.run("run p.ron", "letmein").exits(1).says("deletes its mail");
    account.run("run p.ron --to out/{run}", "letmein").exits(3);
    account.run("refresh p.ron --apply", "letmein").ok();
    assert!(account.run("preview p.ron", "letmein").ok().out.contains("1 row"));
    assert_eq!(account.messages(), before, "not even a flag may change");
    account.run("run p.ron --to out/{run}", "letmein").ok();
    assert_eq!(account.messages(), before[1..]);
    let newest = account.folder.names("out").pop().unwrap();
    assert_eq!(
        account.folder.read(&format!("out/{newest}/t.csv")),
        "n,from,new\n1,imap://localhost/INBOX;UID=1/Orders.json,1\n"
    );
    account.run("run p.ron --to out/{run}", "letmein").exits(1).says("no message");
}

#[test]
#[ignore = "needs Dovecot"]
fn a_body_is_read_over_starttls_from_a_named_mailbox() {
    let account = Account::new(r#"starttls: true, body: true, mailbox: "Reçus & co""#);
    account.deliver(".Re&AOc-us &- co", 1, "", "Content-Type: text/plain; charset=iso-8859-1\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n{\"n\":\"cr=E8me\"}\r\n");
    assert!(account.run("run p.ron --to -", "letmein").ok().out.starts_with("n,from\ncrème,"));
    assert!(
        !account
            .run("run p.ron", "not-the-one")
            .exits(1)
            .says("refused the login")
            .err
            .contains("not-the-one")
    );
    Ran::from(account.folder.command("run p.ron").env("PASSWORD", "letmein").output().unwrap())
        .exits(1)
        .says("certificate");
}
