//! Reading materials and images.

use std::collections::HashSet;

use kinegraph_motion::{Material, Texture};
use serde_json::Value;

use super::container::read_uri;
use super::document::Document;
use super::json::{floats, index, items, items_mut, remove, text};
use crate::error::{Result, error};
use crate::siblings::Folder;
use crate::{Report, textures};

/// Moves every image out of the document. Materials stop using any that cannot be read.
pub(super) fn take_images(document: &mut Document, folder: &mut Folder, report: &mut Report) -> Vec<Texture> {
    let mut images = Vec::new();
    let mut missing = HashSet::new();
    for (number, image) in items(&document.json["images"]).iter().enumerate() {
        let file = Some(text(&image["uri"]))
            .filter(|uri| !uri.starts_with("data:"))
            .unwrap_or_default();
        let name = [text(&image["name"]), file].into_iter().find(|name| !name.is_empty());
        let name = name.map_or(format!("image_{number}"), String::from);
        images.push(read_image(document, image, &name, folder).unwrap_or_else(|cause| {
            report.warn(format!("texture `{name}` was left out: {cause}"));
            missing.insert(number);
            // It holds the image's place, which extensions that we do not know may refer to.
            textures::blank(&name)
        }));
    }
    for image in items_mut(&mut document.json, "images") {
        for key in ["uri", "bufferView", "mimeType"] {
            remove(image, key);
        }
    }
    let is_lost = |texture| image_of(texture).is_some_and(|image| missing.contains(&image));
    let lost: Vec<bool> = items(&document.json["textures"]).iter().map(is_lost).collect();
    for (texture, _) in items_mut(&mut document.json, "textures")
        .iter_mut()
        .zip(&lost)
        .filter(|(_, lost)| **lost)
    {
        *texture = serde_json::json!({"source": image_of(texture)});
    }
    items_mut(&mut document.json, "materials")
        .iter_mut()
        .for_each(|material| forget_textures(material, &lost));
    images
}

fn read_image(document: &Document, image: &Value, name: &str, folder: &mut Folder) -> Result<Texture> {
    let bytes = match image["uri"].as_str() {
        Some(uri) => read_uri(uri, folder)?,
        None => {
            let (_, bytes) = document.view(&image["bufferView"])?;
            document.spend(bytes.len()).map(|()| bytes.to_vec())?
        }
    };
    let mime_type = textures::mime_type(&bytes).or(image["mimeType"].as_str().filter(|it| it.contains("dds")));
    let mime_type = mime_type.ok_or_else(|| error!("it is not an image"))?.into();
    if image::guess_format(&bytes).is_ok() {
        textures::decoded_bytes(&bytes)?;
    }
    Ok(Texture {
        name: name.into(),
        mime_type,
        bytes,
    })
}

fn forget_textures(value: &mut Value, lost: &[bool]) {
    if let Value::Object(fields) = value {
        let is_lost = |field: &Value| index(&field["index"]).is_some_and(|texture| lost.get(texture) == Some(&true));
        fields.retain(|key, field| !(key.ends_with("Texture") && is_lost(field)));
        fields.values_mut().for_each(|field| forget_textures(field, lost));
    }
}

fn image_of(texture: &Value) -> Option<usize> {
    let mut extensions = texture["extensions"]
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.values());
    index(&texture["source"]).or_else(|| extensions.find_map(|extension| index(&extension["source"])))
}

fn specular_glossiness(material: &Value) -> Option<&Value> {
    material["extensions"].get("KHR_materials_pbrSpecularGlossiness")
}

pub(super) fn base_color_texture(material: &Value) -> &Value {
    let diffuse = specular_glossiness(material).and_then(|extension| extension.get("diffuseTexture"));
    diffuse.unwrap_or(&material["pbrMetallicRoughness"]["baseColorTexture"])
}

pub(super) fn read(json: &Value) -> Vec<Material> {
    let images = items(&json["images"]).len();
    let image = |slot: &Value| image_of(&json["textures"][index(&slot["index"])?]).filter(|&image| image < images);
    let material = |(number, material): (usize, &Value)| {
        let pbr = &material["pbrMetallicRoughness"];
        let legacy = specular_glossiness(material);
        let color = legacy.map_or(&pbr["baseColorFactor"], |extension| &extension["diffuseFactor"]);
        let factor = |name: &str| pbr[name].as_f64().unwrap_or(1.0).clamp(0.0, 1.0) as f32;
        // Without the map that scales them, the factors alone would make skin and cloth into metal.
        let is_mapped = legacy.is_some() || !pbr["metallicRoughnessTexture"].is_null();
        Material {
            name: material["name"]
                .as_str()
                .map_or(format!("material_{number}"), String::from),
            base_color: floats(color).unwrap_or([1.0; 4]),
            base_color_texture: image(base_color_texture(material)),
            metallic: if is_mapped { 0.0 } else { factor("metallicFactor") },
            roughness: factor("roughnessFactor") * if is_mapped { 0.6 } else { 1.0 },
            normal_texture: image(&material["normalTexture"]),
            emissive: floats(&material["emissiveFactor"]).unwrap_or_default(),
            emissive_texture: image(&material["emissiveTexture"]),
            transparent: matches!(text(&material["alphaMode"]), "BLEND" | "MASK"),
        }
    };
    items(&json["materials"]).iter().enumerate().map(material).collect()
}
