//! Phong materials with embedded textures.

use kinegraph_motion::{Appearance, Material, Texture};

use super::tree::record;
use super::{Graph, properties};
use crate::textures;

/// The id of each material.
pub(super) fn add_materials(graph: &mut Graph, appearance: &Appearance, warnings: &mut Vec<String>) -> Vec<i64> {
    let mut texture_ids = vec![None; appearance.textures.len()];
    let add = |material: &Material| {
        let id = add_material(graph, material);
        let slots = [
            ("DiffuseColor", material.base_color_texture),
            (
                "TransparentColor",
                material.base_color_texture.filter(|_| material.transparent),
            ),
            ("NormalMap", material.normal_texture),
            ("EmissiveColor", material.emissive_texture),
        ];
        for (property, index) in slots
            .into_iter()
            .filter_map(|(property, index)| Some((property, index?)))
        {
            let embed = || {
                add_texture(
                    graph,
                    index,
                    &textures::portable_or_blank(&appearance.textures[index], warnings),
                )
            };
            let texture = *texture_ids[index].get_or_insert_with(embed);
            graph.link_property(texture, id, property);
        }
        id
    };
    appearance.materials.iter().map(add).collect()
}

pub(super) fn add_material(graph: &mut Graph, material: &Material) -> i64 {
    let color = |name: &str, [r, g, b]: [f32; 3]| {
        record!("P", name, "Color", "", "A", f64::from(r), f64::from(g), f64::from(b))
    };
    let number = |name: &str, value: f32| record!("P", name, "Number", "", "A", f64::from(value));
    let [r, g, b, alpha] = material.base_color;
    let opacity = if material.transparent { alpha } else { 1.0 };
    // Blender and ufbx both turn shininess back into roughness by the inverse of this.
    let shininess = ((1.0 - material.roughness) * 10.0).powi(2);
    let details = properties([
        color("DiffuseColor", [r, g, b]),
        number("DiffuseFactor", 1.0),
        color("EmissiveColor", material.emissive),
        number("EmissiveFactor", 1.0),
        color("SpecularColor", [1.0; 3]),
        number("SpecularFactor", 0.25),
        number("Shininess", shininess),
        number("ShininessExponent", shininess),
        number("ReflectionFactor", material.metallic),
        color("TransparentColor", [1.0; 3]),
        number("TransparencyFactor", 1.0 - opacity),
        number("Opacity", opacity),
        record!("P", "NormalMap", "Vector3D", "Vector", "", 0.0, 0.0, 0.0),
    ]);
    let children = [
        record!("Version", 102),
        record!("ShadingModel", "Phong"),
        record!("MultiLayer", 0),
        details,
    ];
    graph.add(["Material", "Material", ""], &material.name, children)
}

fn add_texture(graph: &mut Graph, index: usize, texture: &Texture) -> i64 {
    // Importers unpack the image under this name, so it must be a plain file name, and unlike the others.
    let stem = texture
        .name
        .rsplit(['/', '\\'])
        .next()
        .and_then(|name| name.split('.').next())
        .unwrap_or_default();
    let stem: String = stem
        .chars()
        .map(|c| if c.is_alphanumeric() { c } else { '_' })
        .take(60)
        .collect();
    let file = format!(
        "{stem}_{index}.{}",
        if texture.mime_type == "image/png" { "png" } else { "jpg" }
    );
    let file = file.as_str();
    let clip = [
        record!("Type", "Clip"),
        properties([record!("P", "Path", "KString", "XRefUrl", "", file)]),
        record!("UseMipMap", 0),
        record!("Filename", file),
        record!("RelativeFilename", file),
        record!("Content", texture.bytes.clone()),
    ];
    let video = graph.add(["Video", "Video", "Clip"], file, clip);
    let details = [
        record!("Type", "TextureVideoClip"),
        record!("Version", 202),
        record!("TextureName", format!("{file}\0\u{1}Texture")),
        properties([record!("P", "UseMaterial", "bool", "", "", 1)]),
        record!("Media", format!("{file}\0\u{1}Video")),
        record!("FileName", file),
        record!("RelativeFilename", file),
    ];
    let id = graph.add(["Texture", "Texture", ""], file, details);
    graph.link(video, id);
    id
}
