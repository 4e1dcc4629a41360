//! The mannequin's skeleton and humanoid map.

use glam::{Mat3, Quat, Vec3, vec3};

use crate::humanoid::{Arm, Follower, Leg};
use crate::{Humanoid, Joint, Skeleton, Transform};

const SPINE: [(&str, f32, f32); 9] = [
    ("pelvis", 0.98, 0.0),
    ("spine_01", 1.03, 0.0),
    ("spine_02", 1.10, 0.0),
    ("spine_03", 1.18, -0.003),
    ("spine_04", 1.27, -0.008),
    ("spine_05", 1.37, -0.014),
    ("neck_01", 1.51, -0.018),
    ("neck_02", 1.565, -0.01),
    ("head", 1.62, 0.0),
];
const COLLAR: Vec3 = vec3(0.025, 1.44, -0.012);
const SHOULDER: Vec3 = vec3(0.185, 1.44, -0.012);
const ELBOW: Vec3 = vec3(0.465, 1.44, -0.012);
const WRIST: Vec3 = vec3(0.725, 1.44, -0.012);
const HIP: Vec3 = vec3(0.09, 0.94, 0.0);
const KNEE: Vec3 = vec3(0.09, 0.51, 0.0);
const ANKLE: Vec3 = vec3(0.09, 0.08, 0.0);
const BALL: Vec3 = vec3(0.09, 0.02, 0.14);
const IK_BONES: [(&str, &str); 5] = [
    ("ik_foot_l", "foot_l"),
    ("ik_foot_r", "foot_r"),
    ("ik_hand_gun", "hand_r"),
    ("ik_hand_l", "hand_l"),
    ("ik_hand_r", "hand_r"),
];

/// One finger of the left hand.
pub struct Finger {
    /// As in its joints' names.
    pub name: &'static str,
    /// Its first joint, from the wrist.
    pub knuckle: Vec3,
    /// Where it points at rest.
    pub direction: Vec3,
    /// Metres.
    pub length: f32,
    pub(super) radius: f32,
}

/// How far along a finger its three joints are.
pub const PHALANGES: [f32; 3] = [0.0, 0.44, 0.73];

/// From the thumb to the little finger.
pub const FINGERS: [Finger; 5] = [
    Finger {
        name: "thumb",
        knuckle: vec3(0.024, -0.006, 0.02),
        direction: vec3(0.74, -0.25, 0.62),
        length: 0.102,
        radius: 0.0125,
    },
    Finger {
        name: "index",
        knuckle: vec3(0.098, 0.0, 0.031),
        direction: vec3(1.0, 0.0, 0.06),
        length: 0.088,
        radius: 0.0102,
    },
    Finger {
        name: "middle",
        knuckle: vec3(0.1, 0.0, 0.01),
        direction: Vec3::X,
        length: 0.096,
        radius: 0.0104,
    },
    Finger {
        name: "ring",
        knuckle: vec3(0.097, 0.0, -0.011),
        direction: vec3(1.0, 0.0, -0.05),
        length: 0.089,
        radius: 0.01,
    },
    Finger {
        name: "pinky",
        knuckle: vec3(0.091, 0.0, -0.03),
        direction: vec3(1.0, 0.0, -0.12),
        length: 0.072,
        radius: 0.009,
    },
];

/// The frame at `origin` whose Y is `along`, with Z as near to `front` as it can be.
pub(super) fn bone_frame(origin: Vec3, along: Vec3, front: Vec3) -> Transform {
    let y = along.normalize();
    let x = y.cross(front).normalize();
    Transform::new(origin, Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))).normalize())
}

/// The index of a joint that the mannequin is known to have.
pub(super) fn joint(skeleton: &Skeleton, name: &str) -> usize {
    skeleton
        .find(name)
        .unwrap_or_else(|| panic!("the mannequin has no joint {name}"))
}

/// A skeleton that grows by joints given in world space.
#[derive(Default)]
struct Builder {
    skeleton: Skeleton,
    world: Vec<Transform>,
}

impl Builder {
    fn add(&mut self, name: &str, parent: Option<usize>, world: Transform) -> usize {
        let mut rest = parent.map_or(world, |parent| self.world[parent].inverse() * world);
        rest.rotation = rest.rotation.normalize();
        self.skeleton.joints.push(Joint {
            name: name.to_owned(),
            parent,
            rest,
        });
        self.world.push(world);
        self.world.len() - 1
    }

    fn add_copy(&mut self, name: &str, parent: usize, of: &str) -> usize {
        self.add(name, Some(parent), self.world[joint(&self.skeleton, of)])
    }
}

/// Adds joints to one side, from positions on the left.
struct Half<'a> {
    builder: &'a mut Builder,
    suffix: &'a str,
    reflection: Vec3,
}

impl Half<'_> {
    fn bone(&mut self, name: &str, parent: usize, origin: Vec3, along: Vec3) -> usize {
        // Feet point forwards, so forwards cannot fix their roll.
        let front = if along.normalize().z > 0.8 { Vec3::Y } else { Vec3::Z };
        let world = bone_frame(origin * self.reflection, along * self.reflection, front);
        self.builder
            .add(&format!("{name}_{}", self.suffix), Some(parent), world)
    }

    /// Unreal numbers a segment's two twist bones from the shoulder, hip, wrist or ankle.
    fn segment(&mut self, name: &str, parent: usize, from: Vec3, to: Vec3, twists: [f32; 2]) -> usize {
        let segment = self.bone(name, parent, from, to - from);
        for (number, fraction) in (1..).zip(twists) {
            self.bone(
                &format!("{name}_twist_0{number}"),
                segment,
                from.lerp(to, fraction),
                to - from,
            );
        }
        segment
    }

    fn limb(&mut self, names: [&str; 2], parent: usize, [top, middle, end]: [Vec3; 3]) -> usize {
        let upper = self.segment(names[0], parent, top, middle, [1.0 / 3.0, 2.0 / 3.0]);
        self.segment(names[1], upper, middle, end, [2.0 / 3.0, 1.0 / 3.0])
    }

    fn arm(&mut self, chest: usize) {
        let collar = self.bone("clavicle", chest, COLLAR, SHOULDER - COLLAR);
        let forearm = self.limb(["upperarm", "lowerarm"], collar, [SHOULDER, ELBOW, WRIST]);
        let hand = self.bone("hand", forearm, WRIST, Vec3::X);
        for Finger {
            name,
            knuckle,
            direction,
            length,
            ..
        } in FINGERS
        {
            let mut parent = hand;
            if name != "thumb" {
                let base = knuckle * vec3(0.3, 1.0, 0.65);
                parent = self.bone(&format!("{name}_metacarpal"), hand, WRIST + base, knuckle - base);
            }
            for (number, fraction) in (1..).zip(PHALANGES) {
                let origin = WRIST + knuckle + direction.normalize() * length * fraction;
                parent = self.bone(&format!("{name}_0{number}"), parent, origin, direction);
            }
        }
    }

    fn leg(&mut self, pelvis: usize) {
        let calf = self.limb(["thigh", "calf"], pelvis, [HIP, KNEE, ANKLE]);
        let foot = self.bone("foot", calf, ANKLE, BALL - ANKLE);
        self.bone("ball", foot, BALL, Vec3::Z);
    }
}

pub(super) fn skeleton() -> Skeleton {
    let mut builder = Builder::default();
    let root = builder.add("root", None, Transform::IDENTITY);
    SPINE.iter().fold(root, |parent, &(name, y, z)| {
        builder.add(name, Some(parent), Transform::new(vec3(0.0, y, z), Quat::IDENTITY))
    });
    let [pelvis, chest] = ["pelvis", "spine_05"].map(|name| joint(&builder.skeleton, name));
    for (suffix, x) in [("l", 1.0), ("r", -1.0)] {
        let mut half = Half {
            builder: &mut builder,
            suffix,
            reflection: vec3(x, 1.0, 1.0),
        };
        half.arm(chest);
        half.leg(pelvis);
    }
    let feet = builder.add_copy("ik_foot_root", root, "root");
    builder.add_copy("ik_foot_l", feet, "foot_l");
    builder.add_copy("ik_foot_r", feet, "foot_r");
    let hands = builder.add_copy("ik_hand_root", root, "root");
    let gun = builder.add_copy("ik_hand_gun", hands, "hand_r");
    builder.add_copy("ik_hand_l", gun, "hand_l");
    builder.add_copy("ik_hand_r", gun, "hand_r");
    builder.add_copy("interaction", root, "root");
    builder.add_copy("center_of_mass", root, "root");
    builder.skeleton
}

pub(super) fn humanoid(skeleton: &Skeleton) -> Humanoid {
    let find = |name: &str| joint(skeleton, name);
    let sided = |name: &str, side: &str| find(&format!("{name}_{side}"));
    let arm = |side| Arm {
        collar: Some(sided("clavicle", side)),
        upper: sided("upperarm", side),
        lower: sided("lowerarm", side),
        hand: sided("hand", side),
        fingers: FINGERS.map(|finger| {
            (1..=3)
                .map(|number| sided(&format!("{}_0{number}", finger.name), side))
                .collect()
        }),
        metacarpals: FINGERS.map(|finger| skeleton.find(&format!("{}_metacarpal_{side}", finger.name))),
    };
    let leg = |side| Leg {
        upper: sided("thigh", side),
        lower: sided("calf", side),
        foot: sided("foot", side),
        toes: Some(sided("ball", side)),
    };
    Humanoid {
        root: Some(find("root")),
        hips: find("pelvis"),
        spine: (1..=5).map(|number| find(&format!("spine_0{number}"))).collect(),
        neck: vec![find("neck_01"), find("neck_02")],
        head: find("head"),
        arms: ["l", "r"].map(arm),
        legs: ["l", "r"].map(leg),
        twists: (0..skeleton.joints.len())
            .filter(|&joint| skeleton.joints[joint].name.contains("_twist_"))
            .collect(),
        ik: IK_BONES
            .map(|(joint, leader)| Follower {
                joint: find(joint),
                leader: find(leader),
            })
            .into(),
        ..Humanoid::default()
    }
}
