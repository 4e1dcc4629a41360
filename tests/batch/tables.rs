//! Tables as people and spreadsheets write them.

use super::{batch, outputs, project, statuses};

#[test]
fn every_dialect_gives_the_same_files() {
    let plain = project();
    batch(
        &plain,
        "cut.end,out.split,out.path\n0.5,true,\"out/é, 1.bvh\"\n1.25,false,out/b.bvh\n",
        &[],
    )
    .ok();
    assert_eq!(outputs(&plain).len(), 3);
    let german = "cut.end;out.split;out.path;;\r\n0,5;WAHR;out/é, 1.bvh;;\r\n;;;;\r\n\r\n1,25;FALSCH;out/b.bvh;;\r\n";
    let tabs = format!("\u{feff}{}", german.replace(';', "\t"));
    let typed = "Cuts for Friday\n\n Cut.End , # why ,OUT . split,out.path,Notes\r0.5,x,TRUE,\"out/é, 1.bvh\"\r\"1,25\",,no, out/b.bvh ,y";
    for table in [
        format!("\u{feff}{german}").into_bytes(),
        format!("sep=;\r\n{german}").into_bytes(),
        german.chars().map(|it| it as u8).collect(),
        tabs.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        typed.into(),
    ] {
        let project = project();
        assert_eq!(statuses(&batch(&project, &table, &[]).ok()), ["ran", "ran"]);
        assert!(
            outputs(&project) == outputs(&plain),
            "{}",
            String::from_utf8_lossy(&table)
        );
    }
}

#[test]
fn a_lone_column_keeps_its_commas_and_a_list_needs_no_brackets() {
    let project = project();
    batch(&project, "out.path\nout/a, b.bvh\n", &[]).ok();
    project.read("out/a, b.bvh");
    project.write(
        "graph.toml",
        format!("{}shot = {{ type = 'Stitch', clips = ['jog'] }}", super::GRAPH),
    );
    let table = "shot.clips;out.path\njog, flipped;out/b.bvh\n[\"jog\", \"flipped\"];out/c.bvh\n;out/d.bvh\n";
    batch(&project, table, &["--set", "cut.clip=shot"]).ok();
    assert!(project.read("out/b.bvh") == project.read("out/c.bvh"));
    assert!(project.read("out/b.bvh").len() > project.read("out/d.bvh").len());
}

#[test]
fn a_table_that_is_wrong_as_a_whole_is_refused_with_the_fix() {
    let project = project();
    for (table, message) in [
        ("out.path,cut.strat\na.bvh,1", "rows.csv, row 1, column B: `cut.strat`"),
        ("out.path,CUT.strat\na.bvh,1", "did you mean `start`?"),
        ("out.path;cot.start\na.bvh;1", "did you mean `cut`?"),
        ("ot.pth;zzz.start\na.bvh;1", "the graph has: cut, flipped, jog, out"),
        ("out.path,Start\na.bvh,1", "did you mean `cut.start`?"),
        ("out.path,cut.type\na.bvh,Loop", "neither a parameter nor an input"),
        (
            "out.path,cut.end,Out.Path\na.bvh,1,b.bvh",
            "column C: column A already sets `out.path`",
        ),
        ("name,notes\na,b", "no column sets anything"),
        ("out.path\n\n", "only a header"),
        ("\r\n", "it is empty"),
        ("out.path\n\"a.bvh\nb.bvh\n", "row 2, column A: a quote is never closed"),
        ("PK\x03\x04\x14\0\x06\0", "save it from the spreadsheet as `CSV UTF-8`"),
    ] {
        assert!(
            batch(&project, table, &[])
                .exits(2)
                .says("rows.csv")
                .says(message)
                .stdout
                .is_empty()
        );
    }
    project
        .kinegraph(&["batch", "graph.toml", "none.csv"])
        .exits(2)
        .says("cannot read the table none.csv");
}
