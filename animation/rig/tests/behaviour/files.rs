//! Take files, and the folder that holds them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use kinegraph_motion::Clip;
use kinegraph_motion::edit::trim;
use kinegraph_rig::{BakeOptions, Limbs, Take, bake_into, folder};
use tempfile::tempdir;

use crate::fixtures::*;

fn short(start: f64) -> Clip {
    trim(&dance(), start, Some(start + 0.2)).unwrap()
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    fs::read_dir(folder)
        .unwrap()
        .map(|file| file.unwrap().path())
        .map(|it| (it.clone(), fs::read(it).unwrap()))
        .collect()
}

#[test]
fn each_bake_is_a_new_inactive_take_and_the_same_clip_adds_none() {
    let folder = tempdir().unwrap();
    let options = BakeOptions::default();
    let (first, _) = bake_into(folder.path(), &short(0.0), &options).unwrap();
    let before = contents(folder.path());
    let (again, baked) = bake_into(folder.path(), &short(0.0), &options).unwrap();
    assert!(again == first && baked.is_none() && contents(folder.path()) == before);
    let (second, _) = bake_into(folder.path(), &short(1.0), &options).unwrap();
    let (third, _) = bake_into(
        folder.path(),
        &short(1.0),
        &BakeOptions {
            tolerance: 0.01,
            ..options
        },
    )
    .unwrap();
    assert_eq!(
        [&first, &second, &third].map(|it| it.name.as_str()),
        ["shot 1", "shot 2", "shot 3"]
    );
    assert!(first.id != second.id && second.id != third.id && fs::read(&first.path).unwrap() == before[&first.path]);
    let take = folder::read(&second.path, Take::read).unwrap();
    assert_eq!((take.id, take.active), (second.id, false));
}

#[test]
fn a_take_is_known_after_it_is_renamed_edited_or_broken() {
    let folder = tempdir().unwrap();
    let options = BakeOptions::default();
    let (first, _) = bake_into(folder.path(), &short(0.0), &options).unwrap();
    let text = fs::read_to_string(&first.path).unwrap();
    folder::relabel(&first.path, Some("the \"good\" one"), Some(true)).unwrap();
    let relabelled = fs::read_to_string(&first.path).unwrap();
    assert_eq!(
        text.lines()
            .zip(relabelled.lines())
            .filter(|(old, new)| old != new)
            .count(),
        2
    );
    fs::remove_file(&first.path).unwrap();
    fs::write(
        folder.path().join("mine.txt"),
        relabelled.replace('\n', "\r\n").replace("fps =", "fps") + "[[oops",
    )
    .unwrap();
    let before = contents(folder.path());
    let (found, baked) = bake_into(folder.path(), &short(0.0), &options).unwrap();
    assert_eq!(
        (found.id, found.name.as_str(), found.active),
        (first.id, "the \"good\" one", true)
    );
    assert!(baked.is_none() && contents(folder.path()) == before);
}

#[test]
fn files_that_are_not_ours_are_neither_adopted_nor_overwritten() {
    let folder = tempdir().unwrap();
    let take = baked(&short(0.0), None);
    fs::write(
        folder.path().join("shot-001.take.toml"),
        format!("source = \"{}\"\n", take.source),
    )
    .unwrap();
    fs::write(folder.path().join("shot-002.take.toml"), [0xff, 0, 7]).unwrap();
    let before = contents(folder.path());
    let (entry, is_new) = folder::store(folder.path(), &take).unwrap();
    let mut after = contents(folder.path());
    assert!(is_new && after.remove(&entry.path).is_some() && after == before);
    assert_eq!(folder::list(folder.path()).unwrap(), [entry]);
    assert_says(
        folder::relabel(&folder.path().join("shot-001.take.toml"), Some("x"), None),
        "this is not a take",
    );
}

#[test]
fn bakes_at_the_same_time_make_one_take_and_a_name_stays_in_its_folder() {
    let folder = tempdir().unwrap();
    let take = baked(&short(0.0), None);
    std::thread::scope(|scope| {
        for number in 0..6 {
            let folder = folder.path();
            let take = Take {
                name: format!("../up/ä{number}"),
                ..take.clone()
            };
            scope.spawn(move || folder::store(folder, &take).unwrap());
        }
    });
    let files: Vec<PathBuf> = contents(folder.path()).into_keys().collect();
    assert!(
        files.len() == 1 && files[0].file_name().unwrap().to_str().unwrap().starts_with("up_ä"),
        "{files:?}"
    );
}

#[test]
#[cfg(unix)]
fn a_read_only_folder_is_refused() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempdir().unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o555)).unwrap();
    for path in [folder.path().to_owned(), folder.path().join("below/it")] {
        let refusal = folder::store(&path, &baked(&short(0.0), None));
        assert!(
            matches!(&refusal, Err(kinegraph_rig::Error::Refused(why)) if why.contains("is read-only")),
            "{refusal:?}"
        );
    }
    assert!(contents(folder.path()).is_empty());
}

#[test]
fn a_take_refuses_another_character_and_names_the_line_of_a_mistake() {
    let take = baked(&short(0.0), None);
    let text = baked(&short(0.0), None).write();
    assert_says(take.play(&awkward(), Limbs::AsKeyed), "baked for another character");
    let line = 1 + text.lines().position(|line| line == "ik = [[0, 1]]").unwrap();
    let cases = [
        (
            "ik = [[0, 1]]",
            "ik = [[0, 1, 2]]",
            format!("line {line}: each `ik` key must be [frame, weight]"),
        ),
        (
            "ik = [[0, 1]]",
            "ik = [[0, 1], [0, 0]]",
            format!("line {line}: frame 0 has two keys"),
        ),
        ("ik = [[0, 1]]", "ik = [[0, 2]]", "must be from 0 to 1".into()),
        ("format = 1", "format = 3", "update Kinegraph".into()),
        ("frames = 7", "frames = 9000000", "from 1 to 1000000".into()),
    ];
    for (old, new, words) in cases {
        assert_says(Take::read(text.replacen(old, new, 1).as_bytes()), &words);
    }
}

#[test]
fn a_damaged_take_fails_or_plays_but_never_panics() {
    let clip = short(0.0);
    let mut random = random(9);
    let text = baked(&clip, None).write().into_bytes();
    let mut outcomes = [0, 0];
    for round in 0..150 {
        let mut damaged = text.clone();
        let place = (random().x.abs() * text.len() as f32) as usize;
        match round % 3 {
            0 => damaged.truncate(place),
            _ => damaged[place] = b"09-e\"[,x"[round % 8],
        }
        let played = Take::read(&damaged).and_then(|take| take.play(&clip.character, Limbs::Ik));
        assert!(
            played
                .iter()
                .flat_map(|it| &it.clip.locals)
                .all(|it| it.rotation.is_finite() && it.translation.is_finite())
        );
        outcomes[usize::from(played.is_ok())] += 1;
    }
    assert!(outcomes[0] > 50 && outcomes[1] > 5, "{outcomes:?}");
}
