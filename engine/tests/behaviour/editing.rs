use kinegraph_engine::{Cache, GraphFile, Request};

use crate::toys::Project;

const GRAPH: &str = "# The shot\nformat = 1\n\n# Last first\n[nodes.z]\ntype = 'Cut'\nat   = 1  # tuned\nof = 'a'\n\n[nodes.a]\ntype = 'Text'\ntext = 'xyz'\n";

#[test]
fn one_change_is_a_one_line_difference() {
    let project = Project::new();
    for style in [
        |text: &str| text.to_owned(),
        |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")),
    ] {
        project.write("graph.toml", &style(GRAPH));
        let mut file = GraphFile::open(project.folder.join("graph.toml")).unwrap();
        file.set("z", "at", 2).unwrap();
        file.save(&project.registry).unwrap();
        assert_eq!(
            project.read("graph.toml").unwrap(),
            style(&GRAPH.replace("= 1  #", "= 2  #"))
        );
    }
}

#[test]
fn adding_and_removing_leave_the_rest_alone() {
    let mut file = GraphFile::from_text("graph.toml", GRAPH);
    file.add_node("b", "Case", [("of", "z".into())]).unwrap();
    file.set("b", "to", "lower").unwrap();
    assert_eq!(
        file.text(),
        format!("{GRAPH}\n[nodes.b]\ntype = \"Case\"\nof = \"z\"\nto = \"lower\"\n")
    );
    assert!(file.add_node("b", "Case", []).is_err());
    assert!(file.set("c", "to", "lower").is_err());
    file.remove_node("b").unwrap();
    file.unset("z", "of").unwrap();
    assert_eq!(file.text(), GRAPH.replace("of = 'a'\n", ""));
}

#[test]
fn any_text_survives_saving() {
    let project = Project::new();
    for text in [
        "say \"hi\" \\n 'there'",
        "a\r\nb\rc\n[nodes.evil]\n",
        "''' \"\"\"",
        "走る\u{0}\u{7f}\u{feff}",
    ] {
        let mut file = GraphFile::new(project.folder.join("graph.toml"));
        file.add_node("a", "Text", [("text", text.into())]).unwrap();
        file.save(&project.registry).unwrap();
        let request = Request {
            keep_values: true,
            ..Request::default()
        };
        assert_eq!(
            project
                .run_file(&GraphFile::open(file.path()).unwrap(), &Cache::in_memory(), request)
                .text("a"),
            text
        );
    }
}

#[test]
fn unsetting_keeps_the_comment_above() {
    let text = GRAPH.replace("of = 'a'", "# From the top\nof = 'a'");
    let mut file = GraphFile::from_text("graph.toml", &text);
    file.unset("z", "of").unwrap();
    assert_eq!(file.text(), text.replace("of = 'a'\n", ""));
}

#[test]
fn a_last_line_without_a_line_feed_stays_so() {
    let mut file = GraphFile::from_text("graph.toml", GRAPH.trim_end());
    file.set("a", "extra", 1).unwrap();
    assert_eq!(file.text(), format!("{GRAPH}extra = 1"));
    file.unset("a", "extra").unwrap();
    assert_eq!(file.text(), GRAPH.trim_end());
}

#[test]
fn a_renamed_node_stays_where_it_is() {
    for text in [
        GRAPH,
        "[nodes]\n# Last first\nz = { type = 'Cut' }  # here\na = { type = 'Text' }\n",
    ] {
        let mut file = GraphFile::from_text("graph.toml", text);
        assert!(["a", "", "x.y"].iter().all(|name| file.rename_node("z", name).is_err()));
        file.rename_node("z", "last").unwrap();
        assert_eq!(
            file.text(),
            text.replace("nodes.z", "nodes.last").replace("\nz =", "\nlast =")
        );
    }
}
