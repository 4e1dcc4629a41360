//! Materials, and textures that are embedded or lie near the file.

use std::collections::HashMap;

use kinegraph_motion::{Material, Texture};
use ufbx::MaterialMap;

use crate::error::error;
use crate::siblings::Folder;
use crate::{Report, textures};

pub(super) fn read(file: &ufbx::Scene, folder: &mut Folder, report: &mut Report) -> (Vec<Material>, Vec<Texture>) {
    let mut library = Library {
        folder,
        report,
        textures: Vec::new(),
        known: HashMap::new(),
    };
    (
        file.materials
            .into_iter()
            .map(|material| library.material(material))
            .collect(),
        library.textures,
    )
}

struct Library<'a, 'b> {
    folder: &'a mut Folder<'b>,
    report: &'a mut Report,
    textures: Vec<Texture>,
    /// By ufbx's index of each distinct file.
    known: HashMap<u32, Option<usize>>,
}

impl Library<'_, '_> {
    fn material(&mut self, source: &ufbx::Material) -> Material {
        let pbr = &source.pbr;
        let plain = Material::default();
        let number = |map: &MaterialMap, default: f32| {
            if map.has_value {
                map.value_vec4.x as f32
            } else {
                default
            }
        };
        let color = |map: &MaterialMap| [map.value_vec4.x, map.value_vec4.y, map.value_vec4.z].map(|it| it as f32);
        let base_color_texture = self.texture(&pbr.base_color);
        let emissive_texture = self.texture(&pbr.emission_color);
        // In FBX a texture takes the place of the colour, where in glTF it multiplies it.
        let [r, g, b] = if base_color_texture.is_some() || !pbr.base_color.has_value {
            [1.0; 3]
        } else {
            color(&pbr.base_color)
        };
        let glow = if emissive_texture.is_some() {
            [1.0; 3]
        } else {
            color(&pbr.emission_color)
        };
        let opacity = ufbx::find_prop(&source.element.props, "Opacity").map_or(1.0, |it| it.value_vec4.x as f32);
        let alpha_maps = [
            &pbr.opacity,
            &source.fbx.transparency_color,
            &source.fbx.transparency_factor,
        ];
        Material {
            name: source.element.name.to_string(),
            base_color: [r, g, b, opacity],
            base_color_texture,
            metallic: number(&pbr.metalness, plain.metallic),
            roughness: number(&pbr.roughness, plain.roughness),
            normal_texture: self
                .texture(&source.fbx.normal_map)
                .or_else(|| self.texture(&pbr.normal_map)),
            emissive: glow.map(|channel| channel * number(&pbr.emission_factor, 1.0)),
            emissive_texture,
            transparent: opacity < 1.0 || alpha_maps.iter().any(|map| map.texture.is_some()),
        }
    }

    fn texture(&mut self, map: &MaterialMap) -> Option<usize> {
        let texture = map
            .texture
            .as_ref()?
            .file_textures
            .into_iter()
            .find(|texture| texture.has_file)?;
        if !self.known.contains_key(&texture.file_index) {
            let loaded = self.load(texture);
            self.known
                .insert(texture.file_index, loaded.as_ref().map(|_| self.textures.len()));
            self.textures.extend(loaded);
        }
        self.known[&texture.file_index]
    }

    fn load(&mut self, texture: &ufbx::Texture) -> Option<Texture> {
        let paths = [
            &texture.relative_filename,
            &texture.filename,
            &texture.absolute_filename,
        ];
        let path: &str = paths.into_iter().find(|path| !path.is_empty())?;
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        // The recorded path is usually one on its author's machine.
        let places = [path, name, &format!("textures/{name}"), &format!("Textures/{name}")];
        let bytes = match texture.content.is_empty() {
            true => places.iter().find_map(|place| self.folder.read(place).ok()),
            false => Some(texture.content.to_vec()),
        };
        let bytes = bytes.ok_or_else(|| error!("put it beside the file"));
        let loaded = bytes.and_then(|bytes| textures::portable(name, &bytes, self.folder.budget));
        loaded
            .map_err(|reason| self.report.warn(format!("texture `{name}` was left out: {reason}")))
            .ok()
    }
}
