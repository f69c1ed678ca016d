//! The file formats beyond CSV, read back by other people's readers.

use calamine::{Data, Reader, Xlsx};

use crate::support::{Folder, Ran};

/// Values that outputs tend to alter, with names that SQL tends to trip over.
pub const AWKWARD: &str = r#"[
{"select":1,"long":123456789012345678901234567891,"amt":4400112233.123456789,"f":3e-7,"yes":true,"zip":"00912","day":"1880-01-01","t":"10:20:30.5",
 "dt":"2031-03-04T10:00:00","at":"2031-03-04T10:00:00+05:30","a\"; drop table x; --":"=1+1\t\\\n","xmin":7001002003004005006,"l":[{"v":0.25}]},
{"select":2,"long":9223372036854775809,"amt":0.10,"f":NaN,"yes":false,"zip":"","day":"2031-03-04","t":null,
 "dt":"2031-03-04T10:00:00.123456","at":"2031-03-04T10:00:00Z","a\"; drop table x; --":"12E4567","xmin":5,"l":[{"v":9007199254740995}]}]"#;

pub fn sheets(folder: &Folder) -> Vec<(String, Vec<Vec<Data>>)> {
    let mut book: Xlsx<_> = calamine::open_workbook(folder.path("a.xlsx")).unwrap();
    book.worksheets()
        .into_iter()
        .map(|(name, range)| (name, range.rows().map(<[Data]>::to_vec).collect()))
        .collect()
}

#[test]
#[ignore = "needs pyarrow and openpyxl"]
fn every_format_gives_the_same_values_to_other_readers() {
    let folder = Folder::detected(AWKWARD);
    for target in [
        "csv",
        "tsv --format tsv",
        "parquet --format parquet",
        "arrow --format arrow",
        "jsonl --format jsonl",
        "json --format json",
        "a.xlsx",
        "a.sqlite",
    ] {
        folder.run(&format!("run p.ron --to {target}")).ok();
    }
    assert_eq!(read_back(&folder, ""), "8 formats agree\n");
}

fn read_back(folder: &Folder, name: &str) -> String {
    let python = std::env::var("ROWSMITH_TEST_PYTHON").expect("tests/run installs the readers");
    let checked = std::process::Command::new(python)
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/read_back.py"))
        .arg(folder.path(name))
        .output()
        .unwrap();
    Ran::from(checked).ok().out
}

#[test]
#[ignore = "needs pyarrow and fastparquet"]
fn parquet_has_only_the_encodings_that_every_reader_takes() {
    let mut rng = fastrand::Rng::with_seed(1);
    let record = |no: u32| {
        let big = rng.i64(..);
        let cents = rng.u64(..1 << 28);
        format!(r#"{{"big":{big},"amount":{cents}.25,"text":"t{no}","kind":"k{}"}}"#, no % 3)
    };
    let folder = Folder::with((0..2000).map(record).collect::<String>());
    folder.run("convert in.json --to a.parquet").ok();
    assert_eq!(read_back(&folder, "a.parquet"), "2000 rows agree\n");
}

#[test]
fn excel_gets_as_text_whatever_it_would_alter() {
    let folder = Folder::with(
        r#"[{"id":7001002003004005006,"code":"12E4567","f":"=1+1","d":"1880-01-01","u":"_x0041_"},{"id":5,"d":"1900-03-01"}]"#,
    );
    folder.run("convert in.json --to a.xlsx").ok();
    let rows = &sheets(&folder)[0].1;
    assert_eq!(
        rows[1],
        ["7001002003004005006", "12E4567", "=1+1", "1880-01-01", "_x0041_"]
            .map(|text| Data::String(text.into()))
    );
    assert!(
        rows[2][0] == Data::Float(5.0)
            && matches!(&rows[2][3], Data::DateTime(day) if day.as_f64() == 61.0),
        "{rows:?}"
    );
}

#[test]
fn excels_sizes_and_names() {
    let stem = "a_very_long_name_that_goes_on_and_on";
    let folder = Folder::with(format!(
        r#"[{{"n":1,"{stem}_1":["x"],"{stem}_2":["y"],"a/b?":["z"],"history":["h"]}}]"#
    ));
    folder.run("convert in.json --to a.xlsx").ok();
    let names: Vec<_> = sheets(&folder).into_iter().map(|(name, _)| name).collect();
    assert_eq!(
        names,
        [
            "in",
            "a_very_long_name_that_go_f07269",
            "a_very_long_name_that_go_f2ba72",
            "a_b_",
            "history_2"
        ]
    );
    folder.write("in.json", format!("[{{\"s\":\"a\"}},\n{{\"s\":\"{}\"}}]", "x".repeat(40_000)));
    folder
        .run("convert in.json --to a.xlsx")
        .exits(1)
        .says("in.json:2:6")
        .says("32,767")
        .says("record 2");
}

#[test]
#[ignore = "slow in a debug build"]
fn rows_past_a_sheet_go_on_in_a_second() {
    let folder = Folder::with(format!("[{}false]", "true,".repeat((1 << 20) - 1)));
    folder.run("convert in.json --to a.xlsx").ok();
    let mut book: Xlsx<_> = calamine::open_workbook(folder.path("a.xlsx")).unwrap();
    assert_eq!(
        book.worksheet_range("in (2)").unwrap().rows().flatten().cloned().collect::<Vec<_>>(),
        [Data::String("value".into()), Data::Bool(false)]
    );
}

#[test]
fn csv_for_excel_is_inert() {
    let ran = Folder::with(r#"[{"=h":"=cmd()","n":-1.5,"s":"@a;b","p":"plain, too"}]"#)
        .run("convert in.json --to - --format excel-csv --delimiter ';'");
    assert_eq!(ran.ok().out, "\u{feff}\"'=h\";n;s;p\n\"'=cmd()\";-1.5;\"'@a;b\";plain, too\n");
    let ran = Folder::with(r#"[{"first":"a;=1+1","later":"b;=1+1\n@c"}]"#)
        .run("convert in.json --to - --format excel-csv");
    assert_eq!(ran.ok().out, "\u{feff}first,later\n\"a;=1+1\",\"b;'=1+1\n'@c\"\n");
}

#[test]
fn json_nests_the_tables_again() {
    let folder = Folder::mapped(
        r#"[{"n":"7","l":[1,2]},{"n":8,"l":[3]},{"n":9}]"#,
        r#"(name: "t", fields: [(name: "n", path: "n", type: Integer)], children: [(name: "l", path: "l", fields: [(name: "v", path: ".", type: Integer)])])"#,
        "",
    );
    let json = |options: &str| {
        folder
            .run(&format!("run p.ron --to - --format json --chunk-bytes 5 {options}"))
            .ok()
            .out
            .replace('\n', "")
    };
    assert_eq!(json(""), r#"[{"n":7,"l":[{"v":1},{"v":2}]},{"n":8,"l":[{"v":3}]},{"n":9,"l":[]}]"#);
    assert_eq!(
        json("--first-object named-object --root-name all --nested-object variable"),
        r#"{"all":[{"n":7,"l":[{"v":1},{"v":2}]},{"n":8,"l":{"v":3}},{"n":9,"l":[]}]}"#
    );
    folder.run("run p.ron --format json --nested-object object").exits(1).says("more than one row");
    folder.write("in.json", r#"{"n":1}"#);
    assert_eq!(json("--first-object variable --nested-object object"), r#"{"n":1,"l":null}"#);
}

#[test]
fn parquet_refuses_what_it_would_cut() {
    let folder = Folder::detected(r#"[{"d":1.5,"at":"2031-03-04T10:00:00Z"}]"#);
    folder
        .write("in.json", r#"[{"d":1.123456}]"#)
        .run("run p.ron --format parquet")
        .exits(1)
        .says("in.json:1:7")
        .says("`digits`");
    folder
        .write("in.json", r#"[{"at":"2031-03-04T10:00:00.1234567Z"}]"#)
        .run("run p.ron --format parquet")
        .exits(1)
        .says("nanoseconds");
    folder.run("refresh p.ron --apply").ok();
    folder.run("run p.ron --format parquet").ok();
}

#[cfg(unix)]
#[test]
fn no_kind_of_failure_changes_a_target() {
    let records = |count: u64| {
        (0..count)
            .map(|no| {
                format!(
                    "{{\"no\":{},\"l\":[{{\"q\":{no}}}]}}\n",
                    fastrand::Rng::with_seed(no).u32(..)
                )
            })
            .collect::<String>()
    };
    for target in [
        "out",
        "out --format parquet",
        "out --format arrow",
        "out --format jsonl",
        "out --format json",
        "out/a.xlsx",
        "out/a.sqlite --mode replace",
    ] {
        let folder = Folder::detected(records(2));
        let run = format!("run p.ron --to {target}");
        let state = || crate::support::files_in(&folder.path("out"));
        folder.run(&run).ok();
        let before = state();
        let names = folder.names("out");
        folder
            .write("bad.json", records(9000) + "{\"no\":0.5}")
            .run(&format!("{run} bad.json"))
            .exits(1);
        crate::files::interrupt(crate::files::half_way(&folder, &format!("{run} -"))).exits(1);
        // A limit on file size fails writes as a full disk does.
        let full = format!(
            "trap '' XFSZ; ulimit -f 48; exec {} {run} big.json",
            env!("CARGO_BIN_EXE_rowsmith")
        );
        folder.write("big.json", records(20_000));
        Ran::from(
            std::process::Command::new("sh")
                .args(["-c", &full])
                .current_dir(folder.path(""))
                .output()
                .unwrap(),
        )
        .exits(1);
        let mut child = crate::files::half_way(&folder, &format!("{run} -"));
        child.kill().unwrap();
        child.wait().unwrap();
        // The next run to open the target clears up, even one that fails.
        folder.run(&format!("{run} bad.json")).exits(1);
        assert!(
            state() == before && folder.names("out") == names,
            "{target}: {:?}",
            folder.names("out")
        );
    }
}
