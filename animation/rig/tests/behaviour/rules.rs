//! The rules of checkpoints, constraints and the clipboard.

use glam::Vec3;
use kinegraph_motion::mannequin::mannequin;
use kinegraph_rig::Handle::*;
use kinegraph_rig::{Error, Poser, State};

use crate::fixtures::*;

/// Crouched, with that as its checkpoint, and then reaching with a pinned hand.
fn reaching() -> (Poser, Vec<kinegraph_motion::Transform>) {
    let mut poser = poser();
    drag(&mut poser, Hips, [0.0, -0.2, 0.0]);
    poser.set_base().unwrap();
    let checkpoint = poser.pose().to_vec();
    drag(&mut poser, LeftHand, [-0.4, -0.2, 0.5]);
    assert_ne!(poser.pose(), checkpoint);
    (poser, checkpoint)
}

#[test]
fn a_drag_starts_from_the_visible_pose_and_never_from_the_checkpoint() {
    let (mut poser, _) = reaching();
    poser.clear().unwrap();
    for shown in [poser.pose().to_vec(), dance().pose(20).to_vec()] {
        poser.show(&shown).unwrap();
        let visible = world(&poser);
        drag(&mut poser, Head, [0.0, 0.0, 0.002]);
        assert!(pose_gap(&visible, &world(&poser)) < 0.01);
    }
}

#[test]
fn set_base_saves_the_visible_pose_and_deactivates_every_constraint() {
    let (mut poser, _) = reaching();
    let visible = poser.pose().to_vec();
    poser.set_base().unwrap();
    assert_eq!((poser.pose(), pinned(&poser)), (&visible[..], vec![]));
    drag(&mut poser, Head, [0.1, 0.0, 0.0]);
    poser.restore().unwrap();
    assert_eq!(poser.pose(), visible);
}

#[test]
fn restore_returns_to_the_checkpoint_and_deactivates_every_constraint() {
    let (mut poser, checkpoint) = reaching();
    poser.restore().unwrap();
    assert_eq!((poser.pose(), pinned(&poser)), (&checkpoint[..], vec![]));
    assert!(!poser.moved().is_empty());
}

#[test]
fn clear_deactivates_every_constraint_and_keeps_the_pose_and_the_checkpoint() {
    let (mut poser, checkpoint) = reaching();
    let visible = poser.pose().to_vec();
    let hand = place(&poser, LeftHand);
    poser.clear().unwrap();
    assert_eq!(
        (poser.pose(), pinned(&poser), poser.moved()),
        (&visible[..], vec![], vec![])
    );
    drag(&mut poser, Hips, [0.0, -0.2, 0.0]);
    assert!(place(&poser, LeftHand).distance(hand) > 0.05);
    poser.restore().unwrap();
    assert_eq!(poser.pose(), checkpoint);
}

#[test]
fn paste_applies_the_whole_pose_and_makes_it_the_checkpoint() {
    let mut source = poser();
    let (mut poser, _) = reaching();
    source.show(dance().pose(20)).unwrap();
    poser.paste(&source.copy().unwrap()).unwrap();
    assert_eq!((poser.pose(), pinned(&poser)), (source.pose(), vec![]));
    drag(&mut poser, Head, [0.1, 0.0, 0.0]);
    poser.restore().unwrap();
    assert_eq!(poser.pose(), source.pose());
}

#[test]
fn pasting_onto_a_different_character_is_refused() {
    let copied = reaching().0.copy().unwrap();
    for (character, name) in [(awkward(), ""), (mannequin(), "twin")] {
        let mut other = Poser::new(character.clone(), None, name).unwrap();
        assert!(matches!(other.paste(&copied), Err(Error::Refused(why)) if why.contains("a different character")));
        assert_eq!(other.pose(), character.skeleton.rest_local());
    }
    assert_says(poser().paste("hello"), "holds no pose");
}

#[test]
fn only_mapped_joints_change_and_only_the_hips_change_location() {
    let mut poser = poser();
    let before = dance().pose(20).to_vec();
    poser.show(&before).unwrap();
    drag(&mut poser, RightHand, [0.1, -0.6, 0.4]);
    let character = mannequin();
    let moved = poser.moved();
    let humanoid = character.humanoid.as_ref().unwrap();
    for (joint, (old, new)) in before.iter().zip(poser.pose()).enumerate() {
        let name = &character.skeleton.joints[joint].name;
        let is_body = [
            "pelvis", "spine", "neck", "head", "clav", "upperarm", "lowerarm", "hand", "thigh", "calf", "foot",
        ]
        .iter()
        .any(|part| name.starts_with(part) && !name.contains("twist"));
        assert!(is_body || old == new, "{name}");
        assert_eq!(old.translation != new.translation, joint == humanoid.hips, "{name}");
        assert_eq!(old != new, moved.contains(&(joint, joint == humanoid.hips)), "{name}");
    }
    let controls = poser.controls();
    let is_moved = |name: &str| controls.iter().find(|control| control.name == name).unwrap().moved;
    assert_eq!(
        ["hips", "right_hand_ik", "right_forearm_fk", "left_index_1", "root"].map(is_moved),
        [true, true, true, false, false]
    );
}

#[test]
fn a_cancelled_drag_leaves_no_trace_and_pins_follow_a_shown_pose() {
    let (mut poser, _) = reaching();
    let visible = poser.pose().to_vec();
    poser.begin_drag(Head).unwrap();
    poser.drag_to(Vec3::ONE, None).unwrap();
    assert_says(poser.set_base(), "during a drag");
    poser.cancel_drag();
    assert_eq!((poser.pose(), pinned(&poser)), (&visible[..], vec![LeftHand]));
    poser.show(dance().pose(20)).unwrap();
    let hand = place(&poser, LeftHand);
    drag(&mut poser, Hips, [0.0, -0.1, 0.0]);
    assert!(place(&poser, LeftHand).distance(hand) < MILLIMETRE);
    poser.release(LeftHand).unwrap();
    assert_eq!(pinned(&poser), [Hips]);
}

#[test]
fn manual_posing_turns_the_handles_off() {
    let mut poser = poser();
    poser.set_manual(true).unwrap();
    assert_eq!(poser.state(), State::Manual);
    assert_says(poser.begin_drag(Head), "during manual posing");
    poser.show(dance().pose(3)).unwrap();
    poser.set_manual(false).unwrap();
    assert!(drag(&mut poser, Head, [0.0, -0.05, 0.05]) < MILLIMETRE);
}
