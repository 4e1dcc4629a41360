//! The mannequin's shape: sculpted shells over dark ball joints, which no bend can pinch.
//!
//! The trunk is drawn in world space, and each limb part in its bone's frame: Y runs along the bone and Z forwards.

use glam::{Vec3, vec2, vec3};

use super::bones::{FINGERS, PHALANGES, bone_frame};
use super::loft::{Loft, Section, Surface};
use super::skin::{Finish, Skin};
use crate::{Appearance, Skeleton};

const PELVIS: &[Section] = &[
    [846., -26., 26., -50., 36.],
    [880., -50., 50., -94., 68.],
    [935., -122., 122., -118., 88.],
    [995., -162., 162., -110., 98.],
    [1054., -143., 143., -88., 95.],
    [1066., -134., 134., -82., 90.],
];
const WAIST: &[Section] = &[
    [1010., -130., 130., -82., 84.],
    [1070., -134., 134., -80., 88.],
    [1115., -120., 120., -72., 86.],
    [1180., -128., 128., -82., 92.],
    [1260., -134., 134., -90., 96.],
];
const CHEST: &[Section] = &[
    [1168., -124., 124., -84., 94.],
    [1182., -134., 134., -94., 104.],
    [1260., -146., 146., -110., 114.],
    [1335., -170., 170., -124., 124.],
    [1410., -180., 180., -122., 108.],
    [1472., -184., 184., -102., 66.],
    [1500., -112., 112., -82., 38.],
    [1530., -56., 56., -66., 16.],
];
const NECK: &[Section] = &[
    [1470., -62., 62., -70., 50.],
    [1530., -48., 48., -64., 40.],
    [1580., -43., 43., -54., 42.],
    [1660., -50., 50., -54., 50.],
];
const HEAD: &[Section] = &[
    [1568., -24., 24., 34., 92.],
    [1596., -56., 56., -22., 102.],
    [1640., -70., 70., -66., 106.],
    [1685., -79., 79., -96., 108.],
    [1735., -82., 82., -102., 104.],
    [1778., -68., 68., -84., 86.],
    [1800., -34., 34., -44., 40.],
];
const UPPER_ARM: &[Section] = &[
    [-52., -30., 26., -32., 32.],
    [-18., -60., 50., -60., 60.],
    [45., -66., 48., -62., 62.],
    [105., -48., 44., -52., 48.],
    [165., -45., 44., -50., 56.],
    [245., -38., 38., -39., 39.],
    [264., -34., 34., -35., 32.],
];
const FOREARM: &[Section] = &[
    [14., -34., 34., -35., 32.],
    [32., -40., 40., -42., 41.],
    [80., -43., 43., -47., 47.],
    [160., -29., 29., -35., 35.],
    [236., -22., 22., -29., 29.],
    [248., -21., 21., -27., 27.],
];
const PALM: &[Section] = &[
    [8., -15., 16., -24., 24.],
    [28., -18., 22., -38., 39.],
    [68., -16., 16., -43., 44.],
    [98., -13., 13., -43., 44.],
    [108., -9., 9., -30., 38.],
];
const THIGH: &[Section] = &[
    [4., -70., 54., -64., 66.],
    [30., -88., 74., -88., 88.],
    [130., -90., 80., -86., 96.],
    [260., -70., 68., -66., 82.],
    [380., -52., 54., -50., 58.],
    [410., -48., 48., -42., 54.],
];
const CALF: &[Section] = &[
    [18., -46., 46., -42., 50.],
    [42., -52., 52., -56., 52.],
    [130., -62., 60., -84., 48.],
    [240., -42., 42., -52., 38.],
    [340., -30., 30., -33., 32.],
    [398., -33., 33., -35., 35.],
    [412., -31., 31., -33., 33.],
];
// The foot is drawn from the floor below the ankle, with Y forwards and Z up. What lies below the floor becomes the sole.
const FOOT: &[Section] = &[
    [-66., -24., 24., -2., 44.],
    [-44., -37., 37., -8., 72.],
    [0., -38., 38., -8., 76.],
    [42., -42., 40., -8., 88.],
    [92., -48., 46., -8., 58.],
    [128., -50., 50., -6., 45.],
    [139., -47., 47., -2., 41.],
];
const TOES: &[Section] = &[
    [141., -47., 47., -2., 40.],
    [150., -50., 50., -6., 42.],
    [186., -42., 48., -5., 35.],
    [210., -18., 36., 0., 26.],
];

pub(super) fn appearance(skeleton: &Skeleton) -> Appearance {
    let mut skin = Skin::new(skeleton);
    add_trunk(&mut skin);
    add_head(&mut skin);
    add_limbs(&mut skin);
    add_hands(&mut skin);
    add_feet(&mut skin);
    skin.finish()
}

fn loft(sections: &[Section], squareness: f32) -> Loft<'_> {
    Loft { sections, squareness }
}

/// A bell that is 1 at `centre` and at its reflection, and fades over `reach`.
fn swell(point: Vec3, centre: Vec3, reach: Vec3) -> f32 {
    [centre, centre.with_x(-centre.x)]
        .iter()
        .map(|centre| (-((point - *centre) / reach).length_squared()).exp())
        .sum()
}

fn sculpt_chest(point: Vec3) -> Vec3 {
    let pectorals = swell(point, vec3(0.075, 1.355, 0.11), vec3(0.06, 0.055, 0.08));
    let blades = swell(point, vec3(0.08, 1.39, -0.11), vec3(0.05, 0.08, 0.08));
    let rib_arch = swell(point, vec3(0.0, 1.17, 0.1), vec3(0.08, 0.07, 0.09));
    point + vec3(0.0, 0.024 * rib_arch, 0.013 * pectorals - 0.009 * blades)
}

fn sculpt_pelvis(point: Vec3) -> Vec3 {
    let seat = swell(point, vec3(0.065, 0.94, -0.11), vec3(0.05, 0.06, 0.07));
    let treadmill_dip = swell(point, vec3(0.0, 1.06, 0.1), vec3(0.1, 0.07, 0.1));
    point - vec3(0.0, 0.012 * treadmill_dip, 0.016 * seat)
}

fn add_trunk(skin: &mut Skin) {
    let spine = [
        (1020., "pelvis"),
        (1075., "spine_01"),
        (1135., "spine_02"),
        (1215., "spine_03"),
        (1310., "spine_04"),
        (1410., "spine_05"),
    ];
    let chest = loft(CHEST, 2.45);
    skin.add_central(
        Finish::Shell,
        loft(PELVIS, 2.3).surface(15, 28).map(sculpt_pelvis),
        &spine,
    );
    skin.add_central(Finish::Joint, loft(WAIST, 2.3).surface(11, 20), &spine);
    skin.add_central(Finish::Shell, chest.surface(21, 32).map(sculpt_chest), &spine);
    let badge = chest.patch(vec2(0.0, 0.56), vec2(0.085, 0.028), 2.0, 12);
    skin.add_central(Finish::Accent, badge.map(sculpt_chest), &spine);
}

fn add_head(skin: &mut Skin) {
    let neck = [
        (1490., "spine_05"),
        (1535., "neck_01"),
        (1585., "neck_02"),
        (1630., "head"),
    ];
    skin.add_central(Finish::Joint, loft(NECK, 2.0).surface(8, 14), &neck);
    let head = loft(HEAD, 2.15);
    skin.add_central(Finish::Shell, head.surface(20, 28), &[(0., "head")]);
    skin.add_central(
        Finish::Accent,
        head.patch(vec2(0.0, 0.51), vec2(1.15, 0.07), 4.0, 32),
        &[(0., "head")],
    );
}

fn add_limbs(skin: &mut Skin) {
    let shells = [
        (
            "upperarm",
            UPPER_ARM,
            [
                (90., "upperarm_twist_01"),
                (180., "upperarm_twist_02"),
                (260., "upperarm"),
            ],
        ),
        (
            "lowerarm",
            FOREARM,
            [
                (20., "lowerarm"),
                (90., "lowerarm_twist_02"),
                (180., "lowerarm_twist_01"),
            ],
        ),
        (
            "thigh",
            THIGH,
            [(140., "thigh_twist_01"), (280., "thigh_twist_02"), (400., "thigh")],
        ),
        (
            "calf",
            CALF,
            [(30., "calf"), (140., "calf_twist_02"), (290., "calf_twist_01")],
        ),
    ];
    for (bone, sections, chain) in shells {
        let surface = loft(sections, 2.0).surface(2 * sections.len() as u32 + 1, 16);
        skin.add_pair(Finish::Shell, skin.frame(&format!("{bone}_l")), surface, &chain);
    }
    let balls = [
        ("lowerarm", 35., 12),
        ("hand", 22., 10),
        ("thigh", 74., 14),
        ("calf", 49., 14),
        ("foot", 33., 12),
    ];
    for (bone, radius_mm, sides) in balls {
        skin.add_pair(
            Finish::Joint,
            skin.frame(&format!("{bone}_l")),
            Surface::ball(radius_mm, sides),
            &[(0., bone)],
        );
    }
}

fn add_hands(skin: &mut Skin) {
    skin.add_pair(
        Finish::Shell,
        skin.frame("hand_l"),
        loft(PALM, 2.7).surface(9, 14),
        &[(0., "hand")],
    );
    for finger in FINGERS {
        let length = finger.length * 1000.0;
        let radius = finger.radius * 1000.0;
        let base = if finger.name == "thumb" { 1.6 } else { 1.05 };
        let sections = [(-0.14, base), (0.2, base), (0.5, 0.98), (0.86, 0.9), (1.0, 0.72)].map(|(along, girth)| {
            [
                along * length,
                -girth * radius,
                girth * radius,
                -girth * radius,
                girth * radius,
            ]
        });
        let names = [1, 2, 3].map(|number| format!("{}_0{number}", finger.name));
        let mut chain = vec![(-0.12 * length, "hand")];
        for (index, name) in names.iter().enumerate() {
            let next = PHALANGES.get(index + 1).unwrap_or(&1.0);
            chain.extend([PHALANGES[index] + 0.08, next - 0.08].map(|along| (along * length, name.as_str())));
        }
        let frame = skin.frame(&format!("{}_l", names[0]));
        skin.add_pair(Finish::Shell, frame, loft(&sections, 2.0).surface(11, 8), &chain);
    }
}

fn add_feet(skin: &mut Skin) {
    let frame = bone_frame(skin.frame("foot_l").translation.with_y(0.0), Vec3::Z, Vec3::Y);
    let flatten = |point: Vec3| point.with_z(point.z.max(0.0));
    let hinge = [
        [118., -44., 44., 2., 38.],
        [140., -46., 46., 2., 38.],
        [162., -42., 44., 2., 34.],
    ];
    skin.add_pair(
        Finish::Shell,
        frame,
        loft(FOOT, 2.7).surface(13, 16).map(flatten),
        &[(0., "foot")],
    );
    skin.add_pair(
        Finish::Shell,
        frame,
        loft(TOES, 2.7).surface(7, 16).map(flatten),
        &[(0., "ball")],
    );
    skin.add_pair(
        Finish::Joint,
        frame,
        loft(&hinge, 2.7).surface(5, 12),
        &[(128., "foot"), (152., "ball")],
    );
}
