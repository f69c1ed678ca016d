//! Folders and archives of unlike files.

use crate::support::Folder;

fn export() -> Folder {
    let folder = Folder::new();
    folder
        .write("chat/users.json", r#"[{"id":"U1","name":"Ann","email":"a@example.com"}]"#)
        .write("chat/channels.json", r#"[{"id":"C1","name":"news","topic":"t"}]"#)
        .write(
            "chat/days/2031-03-04.json",
            r#"[{"user":"U1","text":"one"},{"user":"U1","text":"two"}]"#,
        )
        .write("chat/days/2031-03-05.json", r#"[{"user":"U1","text":"three"}]"#)
        .write("chat/notes.txt", "not JSON");
    folder
}

#[test]
fn each_kind_of_file_gets_a_table_and_a_new_kind_is_found() {
    let folder = export();
    folder.run("detect chat -o p.ron").ok();
    let expected = "channels:\n_source,id,name,topic\nchat/channels.json,C1,news,t\n\
        days:\n_source,user,text\nchat/days/2031-03-04.json,U1,one\nchat/days/2031-03-04.json,U1,two\n\
        chat/days/2031-03-05.json,U1,three\nusers:\n_source,id,name,email\nchat/users.json,U1,Ann,a@example.com\n";
    assert_eq!(folder.tables_of("run p.ron", 0), expected);

    folder.write("chat/bots.json", r#"{"data":[{"app":"x"}]}"#).replace(
        "chat/users.json",
        "}]",
        r#","tz":1}]"#,
    );
    folder.run("run p.ron").exits(3).says("/data[]/app");
    folder.run("refresh p.ron --apply").ok();
    let tables = folder.tables_of("run p.ron", 0);
    assert!(
        tables.starts_with("bots:\n_source,app\nchat/bots.json,x\n") && tables.ends_with("com,1\n"),
        "{tables}"
    );
}

#[test]
fn a_missing_file_empties_no_table_unasked() {
    let folder = export();
    folder.run("detect chat -o p.ron").ok();
    std::fs::remove_file(folder.path("chat/users.json")).unwrap();
    folder.run("run p.ron").exits(1).says("no input is named like `users.json`");
    folder.run("run p.ron chat/channels.json --allow-empty").ok();
}

#[test]
fn members_pick_files_and_alike_files_stay_one_table() {
    let folder = export();
    let line = "convert chat --members users.json --to -";
    assert_eq!(folder.run(line).ok().out.lines().next(), Some("id,name,email"));
    folder.run("convert chat --members none.json --to -").exits(1).says("picks no file");

    folder
        .write("same/north.json", r#"[{"sku":1,"qty":2}]"#)
        .write("same/south.json", r#"[{"sku":2,"note":"x"}]"#);
    folder
        .write("same/old/north.json", r#"[{"sku":9}]"#)
        .run("convert same --to out")
        .ok()
        .says("subfolders");
    assert_eq!(folder.tables().lines().count(), 4);
}

#[test]
fn files_with_one_outline_are_alike_whatever_is_largest_in_each() {
    let folder = Folder::new();
    folder.write("in/ann.json", r#"{"who":"ann","tags":["a","b","c"],"orders":[{"sku":1}]}"#);
    folder.write(
        "in/bob.json",
        r#"{"who":"bob","tags":["a"],"orders":[{"sku":1},{"sku":2},{"sku":3}]}"#,
    );
    assert!(!folder.run("detect in").ok().out.contains("files:"));
}

#[test]
fn an_archive_is_an_export_too() {
    use std::io::Write;
    let folder = Folder::new();
    let mut archive = zip::ZipWriter::new(std::fs::File::create(folder.path("all.zip")).unwrap());
    for (name, json) in
        [("a/users.json", r#"[{"email":"e"}]"#), ("b/rooms.txt", r#"[{"floor":1}]"#)]
    {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(json.as_bytes()).unwrap();
    }
    archive.finish().unwrap();
    let tables = folder.tables_of("convert all.zip --members '*.txt' --members 'a/*' --to out", 0);
    assert_eq!(
        tables,
        "rooms:\n_source,floor\nall.zip/b/rooms.txt,1\nusers:\n_source,email\nall.zip/a/users.json,e\n"
    );
}
