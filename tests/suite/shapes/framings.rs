//! What stands around JSON is named, with a way on that works.

use crate::support::Folder;

#[test]
fn the_script_that_a_message_offers_reads_the_file() {
    let cases = [
        (r#"{"a":1},{"a":2}"#, "no brackets", "a\n1\n2\n"),
        ("/**/ show_1([{\"a\":\"(\"}]);", "JSONP", "a\n(\n"),
        (")]}',\n[{\"a\":1}]", "guard", "a\n1\n"),
        (
            "1700000000 {\"a\":1}\n1700000001 {\"a\":2}\n",
            "before its record",
            "prefix,record_a\n1700000000,1\n1700000001,2\n",
        ),
    ];
    for (text, form, expected) in cases {
        let folder = Folder::with(text);
        let said = folder.run("convert in.json --to -").exits(1).says(form).err;
        let script = said.split_once("this line: ").unwrap().1.lines().next().unwrap();
        let ran =
            folder.write("mend.js", script).run("convert in.json --to - --preprocessor mend.js");
        assert_eq!(ran.ok().out.replace('\r', ""), expected);
    }
}

#[test]
fn other_packings_and_encodings_are_named() {
    let mut tar = b"a.json".to_vec();
    tar.resize(257, 0);
    tar.extend(b"ustar\0");
    let cases: [(&[u8], &str); 5] = [
        (&tar, "tar archive"),
        (b"\xfd7zXZ\0", "compressed with xz"),
        (b"BZh91AY", "compressed with bzip2"),
        (b"\0[\0]", "utf-16be"),
        (b"[\0]\0", "utf-16le"),
    ];
    for (bytes, words) in cases {
        Folder::with(bytes).run("convert in.json --to -").exits(1).says(words);
    }
}
