//! Kinds of input that trip converters up, with the right result under default settings.

use crate::support::{Folder, converted, types};

#[test]
fn late_fields_and_late_fractions() {
    let folder = Folder::detected("{\"n\":3}\n".repeat(40_000));
    folder.write("in.json", "{\"n\":3}\n".repeat(40_000) + r#"{"n":0.5,"memo":"at last"}"#);
    folder.run("run p.ron").exits(1).says("in.json:40001:6");
    assert_eq!(types(&folder.read("in.json"), ""), "n:Decimal memo:Text");
}

#[test]
fn files_that_differ() {
    let folder = Folder::new();
    folder
        .write("box/1.json", r#"{"no":7}"#)
        .write("box/2.JSON", r#"{"no":8,"bins":["k"]}"#)
        .write("box/notes.txt", "not input");
    assert_eq!(
        folder.tables_of("convert box --to out", 0),
        "bins:\n_parent_id,_index,value\n2,1,k\nbox:\n_id,no\n1,7\n2,8\n"
    );
}

#[test]
fn empty_and_null_before_the_real_thing() {
    let expected = "in:\n_id\n1\n2\npegs:\n_parent_id,_index,w\n2,1,9\ntray:\n_id,_parent_id,_index\n1,1,1\n2,2,1\n";
    assert_eq!(
        converted(r#"[{"tray":[{"pegs":[]}]},{"tray":[{"pegs":[{"w":9}]}]}]"#, ""),
        expected
    );
    let expected = "bits:\n_parent_id,_index,b\n2,1,4\nin:\n_id,size_w\n1,\n2,6\n";
    assert_eq!(
        converted(r#"[{"size":null,"bits":null},{"size":{"w":6},"bits":[{"b":4}]}]"#, ""),
        expected
    );
    assert_eq!(
        converted(r#"[{"x":null,"y":""},{"x":null,"y":"null"},{"x":null,"y":null}]"#, ""),
        "in:\nx,y\n,\"\"\n,null\n,\n"
    );
}

#[test]
fn numbers_keep_every_digit() {
    for (values, ty) in [
        ("8|\"M\"|false", "Text"),
        ("9223372036854775811|987654321098765432109876543219", "Decimal"),
        ("0.75|9007199254740997", "Decimal"),
        ("5500223344.987654321|0.20", "Decimal"),
        ("6e-8|2.5E+4|7", "Float"),
        ("2.5|NaN|-Infinity", "Float"),
        ("\"00912\"|\"91234567890123459\"", "Text"),
        ("\"2032-05-06\"|\"0000-00-00\"", "Text"),
        ("\"05-06-2032\"", "Text"),
        ("\"2032-05-06T08:00:00+05:30\"|\"2032-05-06T08:00:00Z\"", "Timestamp"),
        ("\"2032-05-06T08:00:00\"|\"2032-05-06T08:00:00Z\"", "Text"),
    ] {
        let json = format!("[{{\"v\":{}}}]", values.replace('|', "},{\"v\":"));
        assert_eq!(types(&json, ""), format!("v:{ty}"), "{values}");
        assert_eq!(
            converted(&json, ""),
            format!("in:\nv\n{}\n", values.replace('|', "\n").replace('"', ""))
        );
    }
}

#[test]
fn names_that_collide_and_odd_keys() {
    let json = r#"[{"box":{"size":4},"box_size":"S","no":1,"No":2,"no_2":3,"_id":"z","k":[1]}]"#;
    assert_eq!(
        converted(json, ""),
        "in:\n_id,box_size_2,box_size,no,No_3,no_2,_id_2\n1,4,S,1,2,3,z\nk:\n_parent_id,_index,value\n1,1,1\n"
    );
    let json = r##"[{"p.q":1,"p":{"q":8},"":2,"#id":5,"../up/down":[{"v":3}],"CON":["x"]}]"##;
    assert_eq!(
        converted(json, ""),
        "_CON:\n_parent_id,_index,value\n1,1,x\n_up_down:\n_parent_id,_index,v\n1,1,3\nin:\n_id,p.q,p_q,blank,#id\n1,1,8,2,5\n"
    );
}

#[test]
fn one_flat_table_keeps_childless_parents_and_stacks_siblings() {
    assert_eq!(
        converted(r#"[{"no":1,"l":[]},{"no":2,"l":[{"q":6}]},{"no":3}]"#, "--arrays rows"),
        "in:\nno,l_q\n1,\n2,6\n3,\n"
    );
    let json = r#"[{"no":1,"l":[{"q":1,"s":["a","b"]},{"q":2}],"fees":[{"f":7},{"f":8}]}]"#;
    assert_eq!(
        converted(json, "--arrays rows"),
        "in:\nno,l_q,l_s,fees_f\n1,1,a,\n1,1,b,\n1,2,,\n1,,,7\n1,,,8\n"
    );
}

#[test]
fn lists_of_mixed_things() {
    assert_eq!(
        converted(r#"[{"c":["m","",null,"n"]}]"#, ""),
        "c:\n_parent_id,_index,value\n1,1,m\n1,2,\"\"\n1,3,\n1,4,n\nin:\n_id\n1\n"
    );
    assert!(
        converted(r#"[{"uses":[{"name":"nut"},"shim",5]}]"#, "")
            .ends_with("uses:\n_parent_id,_index,value,name\n1,1,,nut\n1,2,shim,\n1,3,5,\n")
    );
    assert!(
        converted(r#"[{"part":{"c":"X"}},{"part":[{"c":"Y"},{"c":"Z"}]}]"#, "")
            .ends_with("part:\n_parent_id,_index,c\n1,1,X\n2,1,Y\n2,2,Z\n")
    );
    let expected =
        "track:\n_parent_id,_index,_index_2,value\n1,1,1,0.5\n1,1,2,2\n1,2,1,6\n1,2,2,7\n1,2,3,8\n";
    assert!(converted(r#"[{"track":[[0.5,2],[6,7,8]]}]"#, "").ends_with(expected));
    assert_eq!(converted(r#"[{"v":1},{"v":{"n":2}}]"#, ""), "in:\nv,v_n\n1,\n,2\n");
}

#[test]
fn ids_as_keys_become_rows_but_a_wide_record_does_not() {
    let members = |count: usize, value: &str| {
        (0..count).map(|at| format!("\"m{}\":{value}", 700 + at)).collect::<Vec<_>>().join(",")
    };
    let folder = Folder::with(format!("{{\"meters\":{{{}}}}}", members(5000, "{\"w\":20}")));
    folder.run("convert in.json --to out").ok();
    assert!(
        folder.tables().starts_with("meters:\nkey,w\nm700,20\nm701,20\n")
            && folder.tables().lines().count() == 5002
    );
    let wide = format!("[{{{}}}]", members(300, "1"));
    assert_eq!(types(&wide, "").split(' ').count(), 300);
    assert_eq!(
        converted(r#"[{"by":{"2030":1,"2031":2}}]"#, "--not-keyed by"),
        "in:\nby_2030,by_2031\n1,2\n"
    );
}

#[test]
fn a_decoy_wrapper_does_not_win() {
    let json = format!(
        r#"{{"data":[],"messages":[{{"m":"fine"}}],"sales":[{}{{"n":1}}]}}"#,
        "{\"n\":1},".repeat(99)
    );
    let project = Folder::with(json).run("detect in.json").ok().out;
    assert!(project.find("\"sales\"") < project.find("\"messages\""), "{project}");
}

#[test]
fn rows_are_bound_to_their_header_on_every_run() {
    let folder = Folder::detected(r#"{"cols":["code","count"],"rows":[["C3",4],["D4",6]]}"#);
    assert!(folder.tables_of("run p.ron", 0).ends_with("rows:\ncode,count\nC3,4\nD4,6\n"));
    folder.write("in.json", r#"{"rows":[[9,"x","E5"]],"cols":["count","new","code"]}"#);
    assert!(folder.tables_of("run p.ron", 3).ends_with("rows:\ncode,count\nE5,9\n"));
    assert_eq!(
        converted(r#"[["code","count"],["C3",4],["D4",6]]"#, ""),
        "in:\ncode,count\nC3,4\nD4,6\n"
    );
    assert_eq!(
        converted("[\"code\",\"count\"]\n[\"C3\",4]\n[\"D4\",6]\n", ""),
        "in:\ncode,count\nC3,4\nD4,6\n"
    );
    assert_eq!(converted(r#"[["C3",4],["D4",6]]"#, ""), "in:\ncolumn_1,column_2\nC3,4\nD4,6\n");
    assert_eq!(converted(r#"[{"at":[1.5,2]},{"at":[3,4]}]"#, ""), "in:\nat_1,at_2\n1.5,2\n3,4\n");
}

#[test]
fn a_deep_tree_is_one_table() {
    let json = (1..=100)
        .rev()
        .fold(String::new(), |inner, level| format!("{{\"n\":\"v{level}\",\"subs\":[{inner}]}}"));
    let tables = converted(&json, "");
    assert!(
        tables.starts_with("in:\n_id,_parent_id,_index,_depth,n\n1,,1,1,v1\n2,1,1,2,v2\n")
            && tables.ends_with("\n100,99,1,100,v100\n"),
        "{tables}"
    );
}

#[test]
fn of_a_repeated_key_the_last_counts_and_the_other_is_reported() {
    let folder =
        Folder::with(r#"[{"no":1,"s":"was","s":"is","o":{"x":1},"o":{"y":2}},{"no":2,"s":"z"}]"#);
    assert_eq!(
        folder.tables_of("convert in.json --to out", 3),
        "in:\nno,s,o_x,o_y\n1,is,,2\n2,z,,\n"
    );
    folder.run("convert in.json --to out").exits(3).says("same key").says("/s  1 value");
}

#[test]
fn half_an_emoji_is_replaced_and_counted() {
    let ran = Folder::with(r#"[{"t":"end \ud83d"},{"t":"\ud83d\ude42 \ude42\ud83d\n"}]"#)
        .run("convert in.json --to -")
        .ok();
    assert_eq!(ran.says("3 broken characters").out, "t\nend \u{fffd}\n\"🙂 \u{fffd}\u{fffd}\n\"\n");
}

#[test]
fn ordinary_variations_give_the_same_tables() {
    let plain = "{\"w\":\"brûlée\",\"n\":1}\n{\"w\":\"b\",\"n\":2}\n";
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{plain}").encode_utf16().flat_map(unit).collect::<Vec<u8>>()
    };
    let variants = [
        format!("\u{feff}{plain}").into_bytes(),
        plain.replace('\n', "\r\n\r\n").into_bytes(),
        plain.replace('\n', "\r").into_bytes(),
        plain.replace("{", "\u{feff}{").into_bytes(),
        plain.replace('\n', "").replace(',', " ,\n\t").into_bytes(),
        plain.replace("\"w\"", "\"\\u0077\"").into_bytes(),
        plain.replace("\"w\":\"b\",\"n\":2", "\"n\":2,\"w\":\"b\"").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for variant in variants {
        assert_eq!(
            Folder::with(&variant).tables_of("convert in.json --to out", 0),
            "in:\nw,n\nbrûlée,1\nb,2\n",
            "{variant:?}"
        );
    }
    assert_eq!(
        Folder::with(b"[{\"w\":\"br\xfbl\xe9e\"}]")
            .run("convert in.json --to - --encoding windows-1252")
            .ok()
            .out,
        "w\nbrûlée\n"
    );
}

#[test]
fn a_project_survives_windows_and_odd_folder_names() {
    let folder = Folder::new();
    folder.write("mes données [1]/a b.JSON", r#"[{"at":"2031-03-04T10:00:00"}]"#);
    folder.run("detect 'mes données [1]/a b.JSON' -o 'mes données [1]/p.ron'").ok();
    let project =
        folder.read("mes données [1]/p.ron").replace("a b.JSON", "*.json").replace('\n', "\r\n");
    folder.write("mes données [1]/p.ron", format!("\u{feff}// mine\r\n{project}"));
    let ran = folder
        .command("run 'mes données [1]/p.ron' --to -")
        .env("TZ", "Asia/Kolkata")
        .env("LC_ALL", "tr_TR.UTF-8")
        .output()
        .unwrap();
    assert_eq!(ran.stdout, b"at\r\n2031-03-04T10:00:00\r\n");
}

#[test]
fn several_documents_are_records_unless_they_are_pages() {
    assert_eq!(
        converted(r#"{"items":[{"a":1}],"next":"2"} {"items":[{"a":2}],"next":null}"#, ""),
        "document:\n_document,next\n1,2\n2,\nitems:\n_document,a\n1,1\n2,2\n"
    );
    assert_eq!(
        converted(r#"{"no":5,"items":[{"a":1}]} {"no":6,"items":[{"a":2}]}"#, ""),
        "in:\n_id,no\n1,5\n2,6\nitems:\n_parent_id,_index,a\n1,1,1\n2,1,2\n"
    );
    assert_eq!(
        converted(r#"{"no":5,"events":[{"a":1}]} {"no":6,"events":[{"a":2}]}"#, ""),
        "document:\n_document,no\n1,5\n2,6\nevents:\n_document,a\n1,1\n2,2\n"
    );
}

#[test]
fn detection_is_the_same_for_documents_larger_than_a_chunk() {
    let records = |count: usize| {
        (0..count)
            .map(|at| format!(r#"{{"no":{at},"tags":["a"],"at":[1.5,2]}}"#))
            .collect::<Vec<_>>()
            .join(",")
    };
    let members = |count: usize| {
        (0..count)
            .map(|at| format!(r#""{at}":{{"w":1,"name":"some text"}}"#))
            .collect::<Vec<_>>()
            .join(",")
    };
    let shapes: [&dyn Fn(usize) -> String; 3] = [
        &|count| format!(r#"[{{"page":1}},[{}]]"#, records(count)),
        &|count| {
            format!(
                r#"{{"a":1,"in":{{"list":[{}],"z":2}},"by":{{{}}}}}"#,
                records(count),
                members(count / 4)
            )
        },
        &|count| format!("{{{}}}", members(count)),
    ];
    for shape in shapes {
        let [small, large] = [20, 20_000].map(|count| Folder::detected(shape(count)));
        assert_eq!(small.read("p.ron"), large.read("p.ron"));
        large.run("run p.ron").ok();
    }
}

#[test]
fn parallel_lists_are_columns_and_an_odd_cell_makes_no_header() {
    let list = |item: &str| vec![item; 1500].join(",");
    assert!(
        converted(&format!(r#"{{"time":[{}],"temp":[{}]}}"#, list("\"t\""), list("1")), "")
            .starts_with("in:\ntime,temp\nt,1\n")
    );
    assert_eq!(
        converted(r#"[["Ash","n/a"],["Elm",3]]"#, ""),
        "in:\ncolumn_1,column_2\nAsh,n/a\nElm,3\n"
    );
}
