//! Numbers and times as sources spell them, and as outputs are asked to.

use super::table;

#[test]
fn a_format_or_a_zone_gives_the_plain_value() {
    for (settings, value, expected) in [
        (r#"type: Decimal, format: "$1,234.56""#, r#""$3,950.56""#, Some("3950.56")),
        (r#"type: Decimal, format: "$1,234.56""#, r#""(12.00)""#, Some("-12.00")),
        (r#"type: Decimal, format: "$1,234.56""#, r#""1,20""#, None),
        (r#"type: Decimal, format: "$1,234.56""#, r#""€5""#, None),
        (r#"type: Decimal, format: "1.234,56""#, r#""1.200,50""#, Some("1200.50")),
        (r#"type: Decimal, format: "1 234,56 kr""#, r#""1 200 kr""#, Some("1200")),
        (r#"type: Decimal, format: "1.5%""#, r#""1.4%""#, Some("0.014")),
        (r#"type: Decimal, format: "1.5%""#, "1.4", None),
        (r#"type: Integer, format: "0.000""#, r#""1.500""#, None),
        (
            r#"type: Timestamp, format: "epoch_micros""#,
            "86400000001",
            Some("1970-01-02T00:00:00.000001Z"),
        ),
        (r#"type: Timestamp, format: "epoch_nanos""#, "1500000000", Some("1970-01-01T00:00:01.5Z")),
        (
            r#"type: Timestamp, format: "dotnet""#,
            r#""\/Date(86400000)\/""#,
            Some("1970-01-02T00:00:00Z"),
        ),
        (
            r#"type: Timestamp, zone: "Europe/Oslo""#,
            r#""2031-07-01T12:00:00""#,
            Some("2031-07-01T10:00:00Z"),
        ),
        (r#"type: Date, zone: "Asia/Tokyo", format: "epoch_seconds""#, "60000", Some("1970-01-02")),
    ] {
        let field = format!(r#"(name: "v", path: "v", {settings})"#);
        let ran = table(&format!(r#"[{{"v":{value}}}]"#), &field, "").run("run p.ron --to -");
        match expected {
            Some(cell) => assert_eq!(ran.ok().out, format!("v\n{cell}\n"), "{settings}"),
            None => _ = ran.exits(1).says("does not fit"),
        }
    }
}

#[test]
fn csv_is_spelled_for_another_country_but_text_stays_as_it_is() {
    let json = r#"[{"n":-1.50,"s":"1.5;x","d":"2031-05-02","at":"2031-05-02T23:30:00Z"}]"#;
    let fields = r#"(name: "n", path: "n", type: Decimal), (name: "s", path: "s"),
        (name: "d", path: "d", type: Date), (name: "at", path: "at", type: Timestamp)"#;
    let options = "--decimal-comma --output-date-format dd.MM.yyyy --output-zone Europe/Oslo";
    assert_eq!(
        table(json, fields, "").tables_of(&format!("run p.ron {options}"), 0),
        "t:\nn;s;d;at\n-1,50;\"1.5;x\";02.05.2031;2031-05-03T01:30:00+02:00\n"
    );
}

#[test]
#[ignore = "needs openpyxl"]
fn a_workbook_has_real_timestamps_and_a_filter() {
    let json = r#"[{"at":"2031-05-02T23:30:00-01:00"}]"#;
    let folder = table(json, r#"(name: "at", path: "at", type: Timestamp)"#, "");
    let script = "import openpyxl; s = openpyxl.load_workbook('t.xlsx').active; \
        print(s['A2'].value, 'UTC' in s['A2'].number_format, s.auto_filter.ref)";
    for (options, expected) in [
        ("", "2031-05-03 00:30:00 True A1:A2\n"),
        ("--output-zone Asia/Tokyo", "2031-05-03 09:30:00 False A1:A2\n"),
    ] {
        folder.run(&format!("run p.ron --to t.xlsx {options}")).ok();
        let mut python = std::process::Command::new(std::env::var("ROWSMITH_TEST_PYTHON").unwrap());
        let output = python.args(["-c", script]).current_dir(folder.path(".")).output().unwrap();
        assert_eq!(crate::support::Ran::from(output).ok().out, expected);
    }
}
