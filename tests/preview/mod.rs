//! Preview, judged by the pixels of what it writes.

use std::io::Cursor;
use std::process::Command;

use glam::{Quat, Vec3, vec3};
use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, ImageFormat, Rgb, RgbImage};
use kinegraph_motion::guide::{Kind, Part, Path, Prop};
use kinegraph_motion::{Appearance, Clip, Material, Mesh, Texture, Transform};
use kinegraph_preview::{Cast, Error, Format, Framing, Options, Rendered, render};

use crate::edit::fixtures::{edit_world, move_body, walk, with_character};
use crate::edit::nodes::project_with_walk;
use crate::guides::fixtures::{block, guided};
use crate::support::skip_without_tool;

const SMALL: Options = Options {
    height: 180,
    azimuth_degrees: -50.0,
    poses: Some(3),
    framing: Framing::Follow,
};
const TILE_WIDTH: u32 = 150;

fn alone<'a>(clip: &'a Clip, props: &'a [&'a Prop]) -> Cast<'a> {
    Cast {
        clip,
        others: &[],
        props,
    }
}

fn rendered(clip: &Clip, props: &[&Appearance], format: Format) -> Option<Rendered> {
    let props: Vec<Prop> = props
        .iter()
        .map(|&it| Prop {
            appearance: it.clone(),
            ..Prop::default()
        })
        .collect();
    match render(
        alone(clip, &props.iter().collect::<Vec<_>>()),
        format,
        &SMALL,
        &|_, _| true,
    ) {
        Err(Error::NoAdapter) => skip_without_tool("a graphics adapter"),
        Err(Error::NoFfmpeg) => skip_without_tool("ffmpeg"),
        other => return Some(other.unwrap()),
    }
    None
}

/// The three pictures of a contact sheet.
fn tiles(clip: &Clip, props: &[&Appearance]) -> Option<[RgbImage; 3]> {
    let sheet = image::load_from_memory(&rendered(clip, props, Format::Sheet)?.bytes).unwrap();
    assert_eq!((sheet.width(), sheet.height()), (3 * TILE_WIDTH + 4, SMALL.height));
    Some([0, 1, 2].map(|index| {
        sheet
            .crop_imm(index * (TILE_WIDTH + 2), 0, TILE_WIDTH, SMALL.height)
            .to_rgb8()
    }))
}

fn count(picture: &RgbImage, wanted: impl Fn([i32; 3]) -> bool) -> usize {
    picture.pixels().filter(|pixel| wanted(pixel.0.map(i32::from))).count()
}

fn is_shell([red, green, blue]: [i32; 3]) -> bool {
    green > 150 && (red - blue).abs() < 40 && red > blue
}

fn is_blue([red, _, blue]: [i32; 3]) -> bool {
    blue > red + 70
}

fn is_green([red, green, blue]: [i32; 3]) -> bool {
    green > red.max(blue) + 50
}

fn scaled(clip: &Clip, scale: f32) -> Clip {
    let clip = edit_world(clip, |_, _, it| Transform::new(it.translation * scale, it.rotation));
    with_character(&clip, |character| {
        character
            .skeleton
            .joints
            .iter_mut()
            .for_each(|joint| joint.rest.translation *= scale);
        character
            .appearance
            .meshes
            .iter_mut()
            .flat_map(|mesh| &mut mesh.positions)
            .for_each(|point| *point *= scale);
    })
}

/// A square standing beside the start of the walk, whose texture is `bytes`.
fn board(bytes: Vec<u8>) -> Appearance {
    let positions = vec![
        vec3(0.4, 0.0, -0.3),
        vec3(0.4, 0.0, 0.5),
        vec3(0.4, 1.0, 0.5),
        vec3(0.4, 1.0, -0.3),
    ];
    let normals = vec![Vec3::NEG_X; 4];
    let triangles = vec![[0, 1, 2], [0, 2, 3]];
    Appearance {
        meshes: vec![Mesh {
            positions,
            normals,
            triangles,
            material: Some(0),
            ..Mesh::default()
        }],
        materials: vec![Material {
            base_color_texture: Some(0),
            ..Material::default()
        }],
        textures: vec![Texture {
            name: "paint".into(),
            mime_type: "image/png".into(),
            bytes,
        }],
        ..Appearance::default()
    }
}

#[test]
fn the_camera_keeps_a_character_of_any_size_in_view_as_it_travels() {
    for scale in [0.05, 1.0, 20.0] {
        let Some(tiles) = tiles(&scaled(&walk(9.2), scale), &[]) else {
            return;
        };
        for tile in &tiles {
            assert!(
                (900..4000).contains(&count(tile, is_shell)),
                "{scale}: {}",
                count(tile, is_shell)
            );
        }
        assert_ne!(tiles[0], tiles[2]);
    }
}

#[test]
fn the_path_the_contacts_the_shadow_and_the_captions_are_drawn() {
    let mut clip = walk(2.4);
    let Some([_, tile, _]) = tiles(&clip, &[]) else { return };
    assert!(count(&tile, is_blue) > 20, "the left foot's marks");
    assert!(
        count(&tile, |[red, green, blue]| red > 190 && green > 170 && blue < 150) > 10,
        "the path"
    );
    let floor = image::imageops::crop_imm(&tile, 0, 125, 50, 35).to_image();
    assert!(count(&floor, |[_, green, _]| green < 80) > 30, "the shadow");
    clip.beats[0].name = "étape №2, a longer name".into();
    assert!(
        count(&tiles(&clip, &[]).unwrap()[1], |[red, _, blue]| red == blue
            && red > 200)
            > count(&tile, |[red, _, blue]| red == blue && red > 200)
    );
}

#[test]
fn what_is_below_the_floor_shows_in_red() {
    let is_red = |[red, green, _]: [i32; 3]| red > 120 && green < 70;
    let Some([standing, ..]) = tiles(&walk(1.0), &[]) else {
        return;
    };
    let [sunk, ..] = tiles(
        &move_body(&walk(1.0), |_| Transform::new(Vec3::Y * -0.2, Quat::IDENTITY)),
        &[],
    )
    .unwrap();
    assert!(count(&standing, is_red) < 5 && count(&sunk, is_red) > 100);
}

#[test]
fn a_rig_with_no_mesh_is_drawn_as_bones() {
    let bare = with_character(&walk(1.0), |character| character.appearance = Appearance::default());
    let Some([humanoid, ..]) = tiles(&bare, &[]) else {
        return;
    };
    assert!(count(&humanoid, is_blue) > 100);
    let [other, ..] = tiles(&with_character(&bare, |character| character.humanoid = None), &[]).unwrap();
    assert!(count(&other, is_shell) > 200);
}

#[test]
fn props_are_drawn_with_their_textures_and_an_unreadable_one_is_a_warning() {
    let mut png = Cursor::new(Vec::new());
    RgbImage::from_pixel(300, 130, Rgb([0, 255, 0]))
        .write_to(&mut png, ImageFormat::Png)
        .unwrap();
    let Some([tile, ..]) = tiles(&walk(1.0), &[&board(png.into_inner())]) else {
        return;
    };
    assert!(count(&tile, is_green) > 1000);
    let warnings = rendered(&walk(1.0), &[&board(b"junk".into())], Format::Sheet)
        .unwrap()
        .warnings;
    assert!(warnings[0].contains("`paint`"));
}

#[test]
fn an_attached_prop_goes_with_its_part_and_guides_are_drawn() {
    let far = move_body(&walk(1.0), |_| Transform::new(Vec3::X * 30.0, Quat::IDENTITY));
    let mut belt = block(vec3(-0.3, -0.1, -0.3), vec3(0.3, 0.1, 0.3));
    belt.appearance.meshes[0].material = Some(0);
    belt.appearance.materials.push(Material {
        base_color: [0.0, 1.0, 0.0, 1.0],
        ..Material::default()
    });
    let green = |clip: &Clip, attach| {
        let sheet = render(
            alone(clip, &[&Prop { attach, ..belt.clone() }]),
            Format::Sheet,
            &SMALL,
            &|_, _| true,
        )
        .unwrap();
        count(&image::load_from_memory(&sheet.bytes).unwrap().to_rgb8(), is_green)
    };
    if tiles(&far, &[]).is_some() {
        assert!(green(&far, None) == 0 && green(&far, Some(Part::Hips)) > 1000);
        let path = Kind::Path(Path::new(vec![Vec3::X * 30.0, vec3(30.0, 0.0, 1.0)], Vec::new()));
        assert!(green(&guided(&far, [path]), None) > 10);
    }
}

#[test]
fn a_gif_plays_at_true_speed_and_shows_a_loops_shared_frame_once() {
    for (seconds, count_expected) in [(0.0, 1), (0.4, 11), (1.0, 25)] {
        let Some(gif) = rendered(&walk(seconds), &[], Format::Gif) else {
            return;
        };
        let frames = GifDecoder::new(Cursor::new(gif.bytes))
            .unwrap()
            .into_frames()
            .collect_frames()
            .unwrap();
        assert_eq!(
            (frames.len(), frames[0].delay().numer_denom_ms()),
            (count_expected, (40, 1))
        );
        let last = image::DynamicImage::from(frames[frames.len() - 1].buffer().clone()).to_rgb8();
        assert!(count(&last, is_shell) > 900);
    }
}

#[test]
fn ffprobe_finds_every_frame_in_an_mp4() {
    let Some(video) = rendered(&walk(0.5), &[], Format::Mp4) else {
        return;
    };
    let (project, _) = project_with_walk();
    project.write("walk.mp4", video.bytes);
    let entries = "stream=width,height,r_frame_rate,nb_read_frames";
    let arguments = [
        "-v",
        "error",
        "-count_frames",
        "-show_entries",
        entries,
        "-of",
        "csv=p=0",
    ];
    let probe = Command::new("ffprobe")
        .args(arguments)
        .arg(project.path("walk.mp4"))
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&probe.stdout).trim(), "320,180,30/1,16");
}

#[test]
fn an_overlong_gif_is_refused_and_a_render_can_be_cancelled() {
    let long = Clip { fps: 0.1, ..walk(1.0) };
    assert!(matches!(
        render(alone(&long, &[]), Format::Gif, &SMALL, &|_, _| true),
        Err(Error::TooLong(_))
    ));
    if rendered(&walk(0.0), &[], Format::Sheet).is_some() {
        assert!(matches!(
            render(alone(&walk(1.0), &[]), Format::Gif, &SMALL, &|done, _| done < 2),
            Err(Error::Cancelled)
        ));
    }
}

#[test]
fn without_an_adapter_or_ffmpeg_only_the_preview_fails_and_says_what_to_install() {
    let (project, start) = project_with_walk();
    let nodes = "
        film = { type = 'Preview', clip = 'walk', path = 'walk.MP4', height = 120 }
        out = { type = 'Export', clip = 'walk', path = 'walk.bvh' }
    ";
    project.write("graph.toml", format!("{start}{nodes}"));
    let without = |variable: &str, value: &str, advice: &str| {
        let output = project
            .command(&["run", "graph.toml", "--json"])
            .env(variable, value)
            .output()
            .unwrap();
        let run = crate::support::Run::from(output).exits(1);
        assert!(run.why("film").contains(advice), "{}", run.why("film"));
        assert!(project.path("walk.bvh").exists() && !project.path("walk.MP4").exists());
    };
    // The program is built without this backend.
    without("WGPU_BACKEND", "gl", "mesa-vulkan-drivers");
    if cfg!(unix) && rendered(&walk(0.0), &[], Format::Sheet).is_some() {
        without("PATH", "", "apt install ffmpeg");
    }
}

#[test]
fn a_still_camera_shows_every_character_where_it_is() {
    let clip = walk(3.0);
    let green = Material {
        base_color: [0.0, 1.0, 0.0, 1.0],
        ..Material::default()
    };
    let other = with_character(&walk(0.0), |character| character.appearance.materials.fill(green));
    let other = kinegraph_motion::edit::moved(
        &other,
        kinegraph_motion::Transform::new(Vec3::X * -2.0, glam::Quat::IDENTITY),
    );
    if rendered(&walk(0.0), &[], Format::Sheet).is_none() {
        return;
    }
    for framing in [Framing::Wide, Framing::Top] {
        let cast = Cast {
            clip: &clip,
            others: &[&other],
            props: &[],
        };
        let sheet = render(cast, Format::Sheet, &Options { framing, ..SMALL }, &|_, _| true).unwrap();
        let sheet = image::load_from_memory(&sheet.bytes).unwrap().to_rgb8();
        let is_green =
            |pixel: &image::Rgb<u8>| pixel[1] > pixel[0].saturating_add(60) && pixel[1] > pixel[2].saturating_add(60);
        let left_edge = |tile: u32| {
            (0..TILE_WIDTH)
                .find(|x| (0..180).any(|y| is_green(sheet.get_pixel(tile * (sheet.width() - TILE_WIDTH) / 2 + x, y))))
        };
        assert!(
            left_edge(0).unwrap().abs_diff(left_edge(2).unwrap()) <= 3,
            "{framing:?}"
        );
    }
}
