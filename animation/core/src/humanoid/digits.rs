//! Finding fingers and toes.

use glam::Vec3;

use super::tree::{Tree, least};

/// Thumb to little finger, each up to three joints from the knuckle.
pub(super) fn fingers(tree: &Tree, forearm: usize, hand: usize) -> [Vec<usize>; 5] {
    // An arm with no wrist has a knuckle for its hand, and its other fingers beside that.
    if tree.names[hand].finger().is_some() {
        let beside = |finger| named_chain(tree, forearm, finger).into_iter().filter(|&it| it != hand);
        return std::array::from_fn(|finger| beside(finger).take(3).collect());
    }
    let named: [Vec<usize>; 5] = std::array::from_fn(|finger| named_chain(tree, hand, finger));
    let shaped = shaped_chains(tree, hand);
    let found = |chains: &[Vec<usize>; 5]| chains.iter().filter(|chain| !chain.is_empty()).count();
    // Some rigs name only the thumb, and number the rest.
    let chains = if found(&named) >= found(&shaped).min(2) {
        named
    } else {
        shaped
    };
    std::array::from_fn(|finger| phalanges(tree, hand, &chains[finger], finger == 0))
}

/// The deepest line of joints named for one finger. Corrective bones branch off it under longer names.
fn named_chain(tree: &Tree, hand: usize, finger: usize) -> Vec<usize> {
    let is_named = |joint: &usize| {
        let name = &tree.names[*joint];
        name.finger() == Some(finger) && !name.is_machinery() && !name.is_tip()
    };
    let chain_to = |last: usize| {
        tree.between(hand, last)
            .into_iter()
            .chain([last])
            .filter(is_named)
            .collect::<Vec<_>>()
    };
    let chains = tree.descendants(hand).into_iter().filter(is_named).map(chain_to);
    let cost = |chain: &Vec<usize>| tree.names[chain[chain.len() - 1]].word_count() as f32 * 1.5 - chain.len() as f32;
    least(chains, cost).unwrap_or_default()
}

/// The chains that fan out from the hand. The thumb reaches least far, and the rest are ordered away from it.
fn shaped_chains(tree: &Tree, hand: usize) -> [Vec<usize>; 5] {
    let mut chains = Vec::new();
    let mut open = tree.children[hand].clone();
    while let Some(joint) = open.pop() {
        let long_branches = tree.children[joint]
            .iter()
            .filter(|&&child| tree.reach[child] > 0.25 * tree.reach[joint]);
        match long_branches.count() > 1 {
            true => open.extend(&tree.children[joint]),
            false if tree.reach[joint] > 0.15 * tree.reach[hand] => chains.push(tree.longest_chain(joint)),
            false => {}
        }
    }
    let mut fingers: [Vec<usize>; 5] = Default::default();
    if !(2..=5).contains(&chains.len()) {
        return fingers;
    }
    let tip = |chain: &[usize]| tree.positions[chain[chain.len() - 1]] - tree.positions[hand];
    let outwards: Vec3 = chains.iter().map(|chain| tip(chain)).sum();
    chains.sort_by(|a, b| tip(a).dot(outwards).total_cmp(&tip(b).dot(outwards)));
    let thumb = tip(&chains[0]).reject_from(outwards);
    chains[1..].sort_by(|a, b| tip(b).dot(thumb).total_cmp(&tip(a).dot(thumb)));
    fingers
        .iter_mut()
        .zip(chains)
        .for_each(|(finger, chain)| *finger = chain);
    fingers
}

/// A chain without its palm bone and its tip.
fn phalanges(tree: &Tree, hand: usize, chain: &[usize], is_thumb: bool) -> Vec<usize> {
    let in_palm = |pair: &[usize]| {
        tree.names[pair[0]].has(&["metacarpal", "palm", "inhand"])
            || tree.distance(hand, pair[0]) < 0.55 * tree.distance(hand, pair[1])
    };
    let skipped = usize::from(!is_thumb && chain.len() >= 3 && in_palm(chain));
    chain[skipped..]
        .iter()
        .copied()
        .filter(|&joint| !tree.names[joint].is_tip())
        .take(3)
        .collect()
}

/// The one joint that bends the whole forefoot, if there is one.
pub(super) fn toes(tree: &Tree, foot: usize) -> Option<usize> {
    let usable = |joint: &usize| !tree.names[*joint].is_tip() && !tree.names[*joint].is_machinery();
    let is_named = |joint: &usize| tree.names[*joint].has(&["toe", "toes", "ball"]);
    let named: Vec<usize> = tree
        .descendants(foot)
        .into_iter()
        .filter(usable)
        .filter(is_named)
        .collect();
    if let Some(toes) = least(named.iter().copied(), |&joint| tree.names[joint].word_count() as f32) {
        let apart = named
            .iter()
            .filter(|&&other| other != toes && !tree.is_below(other, toes));
        // Five separate toes with no common joint cannot be bent as one.
        return (apart.count() < 3).then_some(toes);
    }
    let chain = tree.longest_chain(foot);
    let length = tree.distance(foot, *chain.last()?);
    let usable_chain = || {
        chain[1..]
            .iter()
            .copied()
            .filter(usable)
            .filter(|&joint| !tree.names[joint].has(&["heel"]))
    };
    usable_chain().find(|&joint| tree.distance(foot, joint) > 0.45 * length)
}
