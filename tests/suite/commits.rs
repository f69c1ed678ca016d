//! The last steps of a run: what stands in the way, who may read the result, and what an exit
//! status means when one of them fails.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::process::Command;
use std::time::Duration;

use crate::databases::{Database, Postgres, Sqlite};
use crate::files::half_way;
use crate::support::{Folder, Ran};

const TWO_TABLES: &str = r#"[{"no":1,"l":[{"q":2}]}]"#;

fn mode(folder: &Folder, name: &str) -> u32 {
    folder.path(name).metadata().unwrap().mode() & 0o777
}

#[test]
fn nothing_is_wider_open_than_the_output() {
    let folder = Folder::detected(TWO_TABLES);
    folder.run("run p.ron").ok();
    let usual_group = folder.path("out").metadata().unwrap().gid();
    for name in ["out/in.csv", "out/l.csv"] {
        std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(0o640)).unwrap();
        // Only root may choose any group; for others this checks less.
        let _ = chown(folder.path(name), None, Some(usual_group + 7));
    }
    let group = folder.path("out/in.csv").metadata().unwrap().gid();

    let mut waiting = half_way(&folder, "run p.ron -");
    let staging = folder.names("out").into_iter().find(|name| name.starts_with(".rowsmith-run"));
    assert_eq!(mode(&folder, &format!("out/{}/new", staging.unwrap())), 0o700);
    waiting.kill().unwrap();
    waiting.wait().unwrap();

    folder.write("in.json", r#"[{"no":1,"m":[3]},{"no":2,"l":[{"q":"x"}]}]"#);
    folder.run("run p.ron --on-new-field add --on-error reject --rejects bad.jsonl").exits(3);
    for name in ["out/in.csv", "out/m.csv", "bad.jsonl"] {
        assert_eq!(
            (mode(&folder, name), folder.path(name).metadata().unwrap().gid()),
            (0o640, group),
            "{name}"
        );
    }
}

#[test]
fn a_new_database_takes_nothing_from_a_deleted_ones_journal() {
    let db = Database::on(&Sqlite, TWO_TABLES);
    for (journal_mode, suffix) in [("WAL", "-wal"), ("DELETE", "-journal")] {
        let file = db.folder.path("a.sqlite");
        let journal = db.folder.path(&format!("a.sqlite{suffix}"));
        let _ = std::fs::remove_file(&file);
        let old = rusqlite::Connection::open(&file).unwrap();
        old.execute_batch(&format!(
            "PRAGMA journal_mode = {journal_mode}; PRAGMA cache_size = 1; CREATE TABLE \"in\" (old); INSERT INTO \"in\" VALUES (7);
            BEGIN; UPDATE \"in\" SET old = zeroblob(900000)"
        ))
        .unwrap();
        let left_behind = std::fs::read(&journal).unwrap();
        drop(old);
        std::fs::remove_file(&file).unwrap();
        std::fs::write(&journal, left_behind).unwrap();
        db.load(TWO_TABLES, "").ok();
        assert_eq!(
            (db.query(r#"SELECT * FROM "in""#), db.query("PRAGMA integrity_check")),
            ("1|1".into(), "ok".into())
        );
    }
}

#[test]
fn a_pipe_is_written_to() {
    let folder = Folder::with(r#"[{"no":1}]"#);
    for name in ["pipe", "pipe.csv"] {
        assert!(Command::new("mkfifo").arg(folder.path(name)).status().unwrap().success());
        let pipe = folder.path(name);
        let reader = std::thread::spawn(|| std::fs::read_to_string(pipe).unwrap());
        folder.run(&format!("convert in.json --to {name}")).ok();
        assert!(!folder.path(name).is_file());
        assert_eq!(reader.join().unwrap(), "no\r\n1\r\n");
    }
}

#[test]
fn names_of_targets_rejects_and_reports_are_expanded_alike() {
    let folder = Folder::detected(TWO_TABLES);
    folder.write("in.json", r#"[{"no":1},{"no":"x"}]"#);
    folder.replace("p.ron", r#"["in.json"]"#, r#"["in.json"], move_to: "${SITE}/{run}.in""#);
    let line = "run p.ron --on-error reject --to '${SITE}/{run}' --rejects '${SITE}/{run}.jsonl' --report '${SITE}/{run}.json'";
    Ran::from(folder.command(line).env("SITE", "north").output().unwrap()).exits(3);
    let names = folder.names("north");
    assert!(names[0].starts_with("20"));
    assert_eq!(
        names[1..],
        [".in", ".json", ".jsonl"].map(|extension| names[0].clone() + extension)
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_schema_is_expanded_and_a_databases_rejects_are_private() {
    let db = Database::on(&Postgres, r#"[{"no":1}]"#);
    db.folder.write("in.json", r#"[{"no":1},{"no":"x"}]"#);
    let mut command =
        db.folder.command(&db.line("--schema '${SITE}' --on-error reject --rejects bad"));
    Ran::from(command.env("SITE", "north").output().unwrap()).exits(3);
    assert_eq!(
        (db.query(r#"SELECT * FROM north."in""#), mode(&db.folder, "bad")),
        ("1".into(), 0o600)
    );
}

#[test]
#[ignore = "needs strace"]
fn exit_1_means_untouched_whichever_sync_fails() {
    for target in ["out", "out/one.csv --table in"] {
        let folder = Folder::detected(TWO_TABLES);
        let line = format!("run p.ron --to {target}");
        let mut codes = Vec::new();
        while codes.last() != Some(&0) {
            folder.write("in.json", TWO_TABLES).run(&line).ok();
            let before = folder.tables();
            folder.write("in.json", r#"[{"no":5,"l":[{"q":6}]}]"#);
            let failing = format!("-e inject=fsync,fdatasync:error=EIO:when={}", codes.len() + 1);
            let ran = folder.run_traced(&failing, &line);
            assert_eq!(ran.code == 1, folder.tables() == before, "{failing}: {ran:?}");
            codes.push(ran.code);
        }
        assert!(codes.contains(&1) && codes.contains(&3), "{codes:?}");
    }
}

#[test]
#[ignore = "needs strace"]
fn what_a_network_share_refuses_is_not_asked_of_it() {
    let folder = Folder::detected(TWO_TABLES);
    // The stronger of two syncs, as macOS on SMB refuses it.
    folder
        .run_traced(
            "-e inject=fdatasync:error=EOPNOTSUPP -e trace=fdatasync,fsync,rename -y",
            "run p.ron",
        )
        .ok();
    let trace = folder.read("trace");
    let place = |call: &str, file: &str| {
        trace.lines().position(|line| line.contains(call) && line.contains(file)).unwrap()
    };
    assert!(place(" fsync(", "/journal>") < place("rename(", "out/in.csv"), "{trace}");

    // NFS locks only a handle that may write.
    folder.write(".rowsmith-run-dead/lock", "").write(".rowsmith-run-dead/new/a.db", "");
    folder.run_traced("-e trace=openat", "run p.ron --to a.db").ok();
    let trace = folder.read("trace");
    let opened: Vec<_> = trace.lines().filter(|line| line.contains("dead/lock")).collect();
    assert!(!opened.is_empty() && opened.iter().all(|line| line.contains("O_RDWR")), "{opened:?}");
}

#[test]
#[ignore = "needs strace"]
fn ctrl_c_after_the_commit_lets_the_run_finish() {
    let folder = Folder::detected(TWO_TABLES);
    folder.replace("p.ron", r#"["in.json"]"#, r#"["inbox"], move_to: "done""#);
    folder.write("inbox/1.json", TWO_TABLES).write("inbox/2.json", TWO_TABLES);
    // The first move takes longer than a cancelled run is given to end.
    let slowly = "-P inbox/1.json -e trace=rename -e inject=rename:delay_enter=4500ms";
    let child = folder.traced(slowly, "run p.ron --to a.db --mode append").spawn().unwrap();
    while !folder.path("done").exists() {
        std::thread::sleep(Duration::from_millis(10));
    }
    let traced =
        std::fs::read_to_string(format!("/proc/{0}/task/{0}/children", child.id())).unwrap();
    assert!(Command::new("kill").args(["-INT", traced.trim()]).status().unwrap().success());
    Ran::from(child.wait_with_output().unwrap()).ok().says("Too late to cancel");
    assert_eq!(folder.names("done"), ["1.json", "2.json"]);
}

/// Passes connections on to `server`, but cuts the first one as soon as it has sent its COMMIT.
fn cutting_after_commit(server: String) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut client in listener.incoming().take(8).flatten() {
            let mut upstream = TcpStream::connect(&server).unwrap();
            let mut answers = upstream.try_clone().unwrap();
            let mut to_client = client.try_clone().unwrap();
            std::thread::spawn(move || std::io::copy(&mut answers, &mut to_client));
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = client.read(&mut buffer) {
                if buffer[..count].ends_with(b"COMMIT\0") {
                    client.shutdown(std::net::Shutdown::Both).unwrap();
                }
                upstream.write_all(&buffer[..count]).unwrap();
            }
        }
    });
    port
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_commit_whose_answer_is_lost_is_no_failure() {
    let db = Database::on(&Postgres, TWO_TABLES);
    let mut url = url::Url::parse(db.target()).unwrap();
    url.set_port(Some(cutting_after_commit(format!("127.0.0.1:{}", url.port().unwrap())))).unwrap();
    db.folder.run(&format!("run p.ron --to {url}?sslmode=disable")).ok();
    assert_eq!(db.query(r#"SELECT * FROM "in""#), "1|1");
}
