//! Skeletons with the names and hierarchies of the common rigs, on one set of body landmarks.
//!
//! A line is a chain `parent > child@place > ...`. `{s}` repeats it for each side, `{f}` for each finger but the
//! thumb. A place is a landmark, or `a~b~0.5` for part of the way from one to another.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Quat, Vec3, vec3};
use kinegraph_motion::humanoid::detect;
use kinegraph_motion::{Character, Joint, Skeleton, Transform};

pub struct Rig {
    pub name: &'static str,
    sides: [&'static str; 2],
    fingers: [&'static str; 4],
    prefix: &'static str,
    chains: &'static [&'static str],
}

const UNREAL_LIMBS: &str = "
    clavicle_{s} > upperarm_{s}@shoulder > lowerarm_{s}@elbow > hand_{s}@wrist
    hand_{s} > thumb_01_{s}@thumb1 > thumb_02_{s}@thumb2 > thumb_03_{s}@thumb3
    pelvis > thigh_{s}@hip > calf_{s}@knee > foot_{s}@ankle > ball_{s}@ball
    lowerarm_{s} > lowerarm_twist_01_{s}@elbow~wrist~0.67
    thigh_{s} > thigh_twist_01_{s}@hip~knee~0.33
    calf_{s} > calf_twist_01_{s}@knee~ankle~0.67
    upperarm_{s} > upperarm_twist_01_{s}@shoulder~elbow~0.33";
const UNREAL_IK: &str = "
    root > ik_foot_root@floor~hips~0
    ik_foot_root > ik_foot_{s}@ankle~knee~0
    root > ik_hand_root@floor~hips~0 > ik_hand_gun@floor~hips~1
    ik_hand_gun > ik_hand_{s}@wrist~elbow~0";
const UE5_TRUNK: &str = "
    > root@floor > pelvis@hips > spine_01@hips~chest~0.1 > spine_02@hips~chest~0.3 > spine_03@hips~chest~0.5
    spine_03 > spine_04@hips~chest~0.7 > spine_05@chest > neck_01@neck > neck_02@neck~head~0.5 > head@head
    spine_05 > clavicle_{s}@collar";
const UE5_EXTRAS: &str = "
    hand_{s} > {f}_metacarpal_{s}@finger0 > {f}_01_{s}@finger1 > {f}_02_{s}@finger2 > {f}_03_{s}@finger3
    upperarm_{s} > upperarm_twist_02_{s}@shoulder~elbow~0.67
    lowerarm_{s} > lowerarm_twist_02_{s}@elbow~wrist~0.33
    thigh_{s} > thigh_twist_02_{s}@hip~knee~0.67
    calf_{s} > calf_twist_02_{s}@knee~ankle~0.33
    upperarm_{s} > upperarm_correctiveRoot_{s}@shoulder~elbow~0 > upperarm_fwd_{s}@shoulder~eye~0.2
    calf_{s} > calf_correctiveRoot_{s}@knee~ankle~0 > calf_knee_{s}@knee~eye~0.04
    clavicle_{s} > clavicle_out_{s}@shoulder~head~0.2
    spine_04 > spine_04_latissimus_{s}@shoulder~hip~0.3
    hand_{s} > wrist_inner_{s}@wrist~hip~0.03
    foot_{s} > ankle_fwd_{s}@ankle~ball~0.3";
const MIXAMO: &str = "
    Hips > Spine@hips~chest~0.3 > Spine1@hips~chest~0.6 > Spine2@chest > Neck@neck > Head@head
    Spine2 > {s}Shoulder@collar > {s}Arm@shoulder > {s}ForeArm@elbow > {s}Hand@wrist
    {s}Hand > {s}HandThumb1@thumb1 > {s}HandThumb2@thumb2 > {s}HandThumb3@thumb3 > {s}HandThumb4@thumb4
    {s}Hand > {s}Hand{f}1@finger1 > {s}Hand{f}2@finger2 > {s}Hand{f}3@finger3 > {s}Hand{f}4@finger4
    Hips > {s}UpLeg@hip > {s}Leg@knee > {s}Foot@ankle > {s}ToeBase@ball";
const RIGIFY_SPINE: &str = "
    > root@floor > DEF-spine@hips > DEF-spine.001@hips~chest~0.35 > DEF-spine.002@hips~chest~0.7 > DEF-spine.003@chest
    DEF-spine.003 > DEF-spine.004@neck > DEF-spine.005@neck~head~0.5 > DEF-spine.006@head";
const RIGIFY_LIMBS: &str = "
    DEF-upper_arm.{s} > DEF-upper_arm.{s}.001@shoulder~elbow~0.5 > DEF-forearm.{s}@elbow
    DEF-forearm.{s} > DEF-forearm.{s}.001@elbow~wrist~0.5 > DEF-hand.{s}@wrist
    DEF-hand.{s} > DEF-thumb.01.{s}@thumb1 > DEF-thumb.02.{s}@thumb2 > DEF-thumb.03.{s}@thumb3
    DEF-hand.{s} > DEF-palm.{n}.{s}@finger0 > DEF-f_{f}.01.{s}@finger1 > DEF-f_{f}.02.{s}@finger2
    DEF-f_{f}.02.{s} > DEF-f_{f}.03.{s}@finger3
    DEF-thigh.{s} > DEF-thigh.{s}.001@hip~knee~0.5 > DEF-shin.{s}@knee > DEF-shin.{s}.001@knee~ankle~0.5
    DEF-shin.{s}.001 > DEF-foot.{s}@ankle > DEF-toe.{s}@ball";

const LOWER: [&str; 4] = ["index", "middle", "ring", "pinky"];
const UPPER: [&str; 4] = ["Index", "Middle", "Ring", "Pinky"];
const SHORT: [&str; 4] = ["Index", "Mid", "Ring", "Pinky"];
const WORDS: [&str; 2] = ["Left", "Right"];

const fn rig(
    name: &'static str,
    sides: [&'static str; 2],
    fingers: [&'static str; 4],
    chains: &'static [&'static str],
) -> Rig {
    Rig {
        name,
        sides,
        fingers,
        prefix: "",
        chains,
    }
}

pub const UE5: Rig = rig(
    "UE5",
    ["l", "r"],
    LOWER,
    &[
        UE5_TRUNK,
        UNREAL_LIMBS,
        UE5_EXTRAS,
        UNREAL_IK,
        "root > center_of_mass@floor~hips~0",
    ],
);
pub const UE4: Rig = rig(
    "UE4",
    ["l", "r"],
    LOWER,
    &[
        "
    > root@floor > pelvis@hips > spine_01@hips~chest~0.3 > spine_02@hips~chest~0.7 > spine_03@chest
    spine_03 > neck_01@neck > head@head
    spine_03 > clavicle_{s}@collar",
        UNREAL_LIMBS,
        UNREAL_IK,
        "
    hand_{s} > {f}_01_{s}@finger1 > {f}_02_{s}@finger2 > {f}_03_{s}@finger3",
    ],
);
pub const METAHUMAN: Rig = rig(
    "MetaHuman",
    ["l", "r"],
    LOWER,
    &[
        UE5_TRUNK,
        UNREAL_LIMBS,
        UE5_EXTRAS,
        "
    ball_{s} > {f}toe_01_{s}@ball~toetip~0.3 > {f}toe_02_{s}@ball~toetip~0.7
    {f}_02_{s} > {f}_02_half_{s}@finger2~finger3~0 > {f}_02_bulge_{s}@finger2~crown~0.01
    head > FACIAL_C_FacialRoot@head~crown~0.01 > FACIAL_C_Jaw@head~eye~0.3
    FACIAL_C_FacialRoot > FACIAL_{s}_Eye@eye",
    ],
);
pub const CHARACTER_CREATOR: Rig = Rig {
    prefix: "CC_Base_",
    ..rig(
        "Character Creator",
        ["L", "R"],
        SHORT,
        &["
    > BoneRoot@floor > Hip@hips > Pelvis@hips~chest~0.01
    Pelvis > {s}_Thigh@hip > {s}_Calf@knee > {s}_Foot@ankle > {s}_ToeBase@ball > {s}_BigToe1@ball~toetip~0.5
    {s}_ToeBase > {s}_{f}Toe1@ball~toetip~0.4
    {s}_Foot > {s}_ToeBaseShareBone@ball~ankle~0
    {s}_Calf > {s}_KneeShareBone@knee~ankle~0
    {s}_Thigh > {s}_ThighTwist01@hip~knee~0 > {s}_ThighTwist02@hip~knee~0.5
    {s}_Calf > {s}_CalfTwist01@knee~ankle~0 > {s}_CalfTwist02@knee~ankle~0.5
    Hip > Waist@hips~chest~0.2 > Spine01@hips~chest~0.4 > Spine02@chest > NeckTwist01@neck > NeckTwist02@neck~head~0.5
    NeckTwist02 > Head@head > FacialBone@head~crown~0 > JawRoot@head~eye~0.2
    FacialBone > {s}_Eye@eye
    Spine02 > {s}_RibsTwist@collar~hip~0.2 > {s}_Breast@collar~hip~0.25
    Spine02 > {s}_Clavicle@collar > {s}_Upperarm@shoulder > {s}_Forearm@elbow > {s}_Hand@wrist
    {s}_Upperarm > {s}_UpperarmTwist01@shoulder~elbow~0 > {s}_UpperarmTwist02@shoulder~elbow~0.5
    {s}_Forearm > {s}_ForearmTwist01@elbow~wrist~0 > {s}_ForearmTwist02@elbow~wrist~0.5
    {s}_Forearm > {s}_ElbowShareBone@elbow~wrist~0
    {s}_Hand > {s}_Thumb1@thumb1 > {s}_Thumb2@thumb2 > {s}_Thumb3@thumb3
    {s}_Hand > {s}_{f}1@finger1 > {s}_{f}2@finger2 > {s}_{f}3@finger3"],
    )
};
pub const MIXAMO_RIG: Rig = Rig {
    prefix: "mixamorig12:",
    ..rig(
        "Mixamo",
        WORDS,
        UPPER,
        &[
            "> Hips@hips",
            MIXAMO,
            "
    Head > HeadTop_End@crown
    {s}ToeBase > {s}Toe_End@toetip",
        ],
    )
};
pub const HUMANIK: Rig = Rig {
    prefix: "Character1_",
    ..rig("HumanIK", WORDS, UPPER, &["> Reference@floor > Hips@hips", MIXAMO])
};
pub const RIGIFY: Rig = rig(
    "Rigify",
    ["L", "R"],
    LOWER,
    &[
        RIGIFY_SPINE,
        "
    DEF-spine.003 > DEF-shoulder.{s}@collar > DEF-upper_arm.{s}@shoulder
    DEF-spine > DEF-thigh.{s}@hip
    DEF-spine > DEF-pelvis.{s}@hips~hip~0.1",
        RIGIFY_LIMBS,
    ],
);
/// As Blender exports a generated rig: the skinned limbs hang from machinery, beside controls with like names.
pub const RIGIFY_GENERATED: Rig = rig(
    "generated Rigify",
    ["L", "R"],
    LOWER,
    &[
        RIGIFY_SPINE,
        "
    root > torso@hips~chest~0.1 > ORG-spine@hips~chest~0 > ORG-spine.003@hips~chest~1 > head@head~neck~0
    ORG-spine.003 > ORG-shoulder.{s}@collar~neck~0 > DEF-upper_arm.{s}@shoulder
    ORG-spine.003 > DEF-shoulder.{s}@collar
    ORG-spine.003 > DEF-breast.{s}@chest~collar~0.2
    ORG-shoulder.{s} > upper_arm_fk.{s}@shoulder~elbow~0 > forearm_fk.{s}@elbow~wrist~0 > hand_fk.{s}@wrist~elbow~0
    ORG-spine > ORG-thigh.{s}@hip~knee~0 > ORG-shin.{s}@knee~ankle~0 > ORG-foot.{s}@ankle~knee~0
    ORG-spine > DEF-thigh.{s}@hip
    root > foot_ik.{s}@ankle~knee~0",
        RIGIFY_LIMBS,
    ],
);
pub const VROID: Rig = Rig { prefix: "J_Bip_", ..rig("VRoid", ["L", "R"], ["Index", "Middle", "Ring", "Little"], &["
    > Root@floor > C_Hips@hips > C_Spine@hips~chest~0.3 > C_Chest@hips~chest~0.6 > C_UpperChest@chest
    C_UpperChest > C_Neck@neck > C_Head@head
    C_Head > {s}_Hair1@eye~crown~0.5 > {s}_Hair2@eye~shoulder~0.6 > {s}_Hair3@shoulder~hip~0.3 > {s}_Hair4@shoulder~hip~0.7
    C_Hips > {s}_Skirt1@hip~wrist~0.1 > {s}_Skirt2@hip~toetip~0.15 > {s}_Skirt3@hip~toetip~0.35
    C_UpperChest > {s}_Shoulder@collar > {s}_UpperArm@shoulder > {s}_LowerArm@elbow > {s}_Hand@wrist
    {s}_Hand > {s}_Thumb1@thumb1 > {s}_Thumb2@thumb2 > {s}_Thumb3@thumb3
    {s}_Hand > {s}_{f}1@finger1 > {s}_{f}2@finger2 > {s}_{f}3@finger3
    C_Hips > {s}_UpperLeg@hip > {s}_LowerLeg@knee > {s}_Foot@ankle > {s}_ToeBase@ball"]) };
pub const DAZ: Rig = rig(
    "Daz Genesis 8",
    ["l", "r"],
    SHORT,
    &["
    > hip@hips > pelvis@hips~chest~0.03
    pelvis > {s}ThighBend@hip > {s}ThighTwist@hip~knee~0.5 > {s}Shin@knee > {s}Foot@ankle > {s}Toe@ball
    {s}Foot > {s}Metatarsals@ankle~ball~0.2
    hip > abdomenLower@hips~chest~0.1 > abdomenUpper@hips~chest~0.35 > chestLower@hips~chest~0.6 > chestUpper@chest
    chestUpper > neckLower@neck > neckUpper@neck~head~0.5 > head@head
    head > {s}Eye@eye
    chestUpper > {s}Collar@collar > {s}ShldrBend@shoulder > {s}ShldrTwist@shoulder~elbow~0.5 > {s}ForearmBend@elbow
    {s}ForearmBend > {s}ForearmTwist@elbow~wrist~0.5 > {s}Hand@wrist
    {s}Hand > {s}Thumb1@thumb1 > {s}Thumb2@thumb2 > {s}Thumb3@thumb3
    {s}Hand > {s}Carpal{n}@finger0 > {s}{f}1@finger1 > {s}{f}2@finger2 > {s}{f}3@finger3"],
);
pub const SOMA: Rig = rig("SOMA", WORDS, UPPER, &["
    > Hips@hips > Spine1@hips~chest~0.25 > Spine2@hips~chest~0.6 > Chest@chest > Neck1@neck > Neck2@neck~head~0.5
    Neck2 > Head@head > HeadEnd@crown
    Head > {s}Eye@eye
    Chest > {s}Shoulder@collar > {s}Arm@shoulder > {s}ForeArm@elbow > {s}Hand@wrist
    {s}Hand > {s}HandThumb1@thumb1 > {s}HandThumb2@thumb2 > {s}HandThumb3@thumb3 > {s}HandThumbEnd@thumb4
    {s}Hand > {s}Hand{f}1@finger0 > {s}Hand{f}2@finger1 > {s}Hand{f}3@finger2 > {s}Hand{f}4@finger3 > {s}Hand{f}End@finger4
    Hips > {s}Leg@hip > {s}Shin@knee > {s}Foot@ankle > {s}ToeBase@ball > {s}ToeEnd@toetip"]);
pub const BIPED: Rig = Rig {
    prefix: "Bip01 ",
    ..rig(
        "3ds Max Biped",
        ["L", "R"],
        LOWER,
        &["
    > Pelvis@hips > Spine@hips~chest~0.25 > Spine1@hips~chest~0.6 > Spine2@chest > Neck@neck > Head@head > HeadNub@crown
    Spine > {s} Thigh@hip > {s} Calf@knee > {s} Foot@ankle > {s} Toe0@ball > {s} Toe0Nub@toetip
    Neck > {s} Clavicle@collar > {s} UpperArm@shoulder > {s} Forearm@elbow > {s} Hand@wrist
    {s} Hand > {s} Finger0@thumb1 > {s} Finger01@thumb2 > {s} Finger02@thumb3
    {s} Hand > {s} Finger{n}@finger1 > {s} Finger{n}1@finger2 > {s} Finger{n}2@finger3"],
    )
};
/// No neck, collarbones, fingers or toes.
pub const SPARSE: Rig = rig(
    "Japanese",
    ["左", "右"],
    LOWER,
    &["
    > 腰@hips > 上半身@chest > 頭@head
    上半身 > {s}腕@shoulder > {s}ひじ@elbow > {s}手首@wrist
    腰 > {s}足@hip > {s}ひざ@knee > {s}足首@ankle"],
);
/// The feet are IK controls that hang from the root.
pub const LOOSE_FEET: Rig = rig(
    "loose feet",
    ["L", "R"],
    LOWER,
    &["
    > Root@floor > Body@hips > Torso@chest > Neck@neck > Head@head
    Torso > UpperArm.{s}@shoulder > LowerArm.{s}@elbow > Hand.{s}@wrist
    Root > Foot.{s}@ankle > Toe.{s}@ball
    Body > UpperLeg.{s}@hip > LowerLeg.{s}@knee"],
);

pub const ALL: [Rig; 14] = [
    UE5,
    UE4,
    METAHUMAN,
    CHARACTER_CREATOR,
    MIXAMO_RIG,
    HUMANIK,
    RIGIFY,
    VROID,
    DAZ,
    SOMA,
    RIGIFY_GENERATED,
    BIPED,
    SPARSE,
    LOOSE_FEET,
];

/// A rest pose and proportions.
#[derive(Clone, Copy)]
pub struct Build {
    pub arms_down_degrees: f32,
    pub elbow_degrees: f32,
    /// Times an adult's.
    pub leg_length: f32,
}

pub const T_POSE: Build = Build {
    arms_down_degrees: 0.0,
    elbow_degrees: 0.0,
    leg_length: 1.0,
};
pub const A_POSE: Build = Build {
    arms_down_degrees: 50.0,
    elbow_degrees: 36.0,
    leg_length: 1.1,
};
pub const CARTOON: Build = Build {
    arms_down_degrees: 20.0,
    elbow_degrees: 0.0,
    leg_length: 0.45,
};

impl Build {
    /// A landmark on the left side.
    fn landmark(self, name: &str, finger: usize) -> Vec3 {
        let shoulder = vec3(0.18, 1.44, -0.02);
        let elbow = vec3(0.46, 1.44, -0.02);
        let digit = || name[name.len() - 1..].parse::<usize>().unwrap();
        let mut at = match name.trim_end_matches(char::is_numeric) {
            "floor" => Vec3::ZERO,
            "hips" => vec3(0.0, 0.96, 0.0),
            "chest" => vec3(0.0, 1.3, 0.0),
            "neck" => vec3(0.0, 1.49, -0.01),
            "head" => vec3(0.0, 1.59, 0.0),
            "crown" => vec3(0.0, 1.79, 0.0),
            "eye" => vec3(0.03, 1.67, 0.08),
            "collar" => vec3(0.03, 1.44, 0.0),
            "shoulder" => shoulder,
            "elbow" => elbow,
            "wrist" => vec3(0.72, 1.44, -0.02),
            "thumb" => vec3(0.72, 1.435, -0.01) + vec3(0.025, -0.006, 0.02) * digit() as f32,
            "finger" => vec3(
                [0.755, 0.815, 0.855, 0.88, 0.9][digit()],
                1.44,
                0.01 - 0.02 * finger as f32,
            ),
            "hip" => vec3(0.09, 0.92, 0.0),
            "knee" => vec3(0.09, 0.5, 0.005),
            "ankle" => vec3(0.09, 0.08, -0.02),
            "ball" => vec3(0.09, 0.02, 0.12),
            "toetip" => vec3(0.09, 0.02, 0.2),
            _ => panic!("no landmark {name}"),
        };
        let in_arm = at.x > shoulder.x;
        if at.x > elbow.x {
            at = elbow + Quat::from_rotation_y(-self.elbow_degrees.to_radians()) * (at - elbow);
        }
        let raised = Vec3::Y * (at.y.clamp(0.08, 0.92) - 0.08) * (self.leg_length - 1.0);
        raised
            + if in_arm {
                shoulder + Quat::from_rotation_z(-self.arms_down_degrees.to_radians()) * (at - shoulder)
            } else {
                at
            }
    }

    fn place(self, place: &str, finger: usize) -> Vec3 {
        match place.split('~').collect::<Vec<_>>()[..] {
            [from, to, fraction] => self
                .landmark(from, finger)
                .lerp(self.landmark(to, finger), fraction.parse().unwrap()),
            _ => self.landmark(place, finger),
        }
    }
}

/// A built rig, and the joint at each landmark by side and finger. Joints on the midline count as left.
pub struct Built {
    pub skeleton: Skeleton,
    pub landmarks: HashMap<(String, usize, usize), usize>,
}

impl Rig {
    /// Every joint gets unrelated axes, as rigs from different makers have.
    pub fn build(&self, build: Build) -> Built {
        let mut skeleton = Skeleton::default();
        let mut landmarks = HashMap::new();
        let mut world = Vec::new();
        for line in self
            .chains
            .iter()
            .flat_map(|chains| chains.lines())
            .filter(|line| !line.is_empty())
        {
            let sides = 1 + usize::from(line.contains("{s}"));
            let fingers = if line.contains("{f}") || line.contains("{n}") {
                4
            } else {
                1
            };
            for (side, finger) in (0..sides).flat_map(|side| (0..fingers).map(move |finger| (side, finger))) {
                let line = line
                    .replace("{s}", self.sides[side])
                    .replace("{f}", self.fingers[finger])
                    .replace("{n}", &(finger + 1).to_string());
                let mut links = line.split('>').map(str::trim);
                let mut parent = skeleton.find(&format!("{}{}", self.prefix, links.next().unwrap()));
                for (name, place) in links.map(|link| link.split_once('@').unwrap()) {
                    let index = skeleton.joints.len();
                    let axes = Quat::from_scaled_axis(Vec3::from_array(
                        [1.7, 2.9, 4.3].map(|step| 2.0 * (step * index as f32).sin()),
                    ));
                    world.push(Transform::new(
                        build.place(place, finger) * vec3(1.0 - 2.0 * side as f32, 1.0, 1.0),
                        axes,
                    ));
                    let rest = parent.map_or(world[index], |parent| world[parent].inverse() * world[index]);
                    skeleton.joints.push(Joint {
                        name: format!("{}{name}", self.prefix),
                        parent,
                        rest,
                    });
                    landmarks.insert((place.to_owned(), side, finger), index);
                    parent = Some(index);
                }
            }
        }
        Built { skeleton, landmarks }
    }

    pub fn character(&self, build: Build) -> Arc<Character> {
        let skeleton = self.build(build).skeleton;
        let humanoid = detect(&skeleton).unwrap_or_else(|error| panic!("{}: {error}", self.name));
        Arc::new(Character {
            skeleton,
            humanoid: Some(humanoid),
            ..Character::default()
        })
    }
}
