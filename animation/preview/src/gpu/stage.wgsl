// Colours are linear until `display`.

struct View {
    world_to_clip: mat4x4f,
    clip_to_world: mat4x4f,
    world_to_shadow: mat4x4f,
    eye: vec3f,
    character_size: f32,
    focus: vec3f,
    grid_metres: f32,
    towards_light: vec3f,
    shadow_texel: f32,
}

struct Material {
    color: vec4f,
    roughness: f32,
    least_alpha: f32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(1) @binding(0) var shadow_map: texture_depth_2d;
@group(1) @binding(1) var shadow_sampler: sampler_comparison;
@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var color_texture: texture_2d<f32>;
@group(2) @binding(2) var color_sampler: sampler;

const BACKDROP = vec3f(0.040, 0.048, 0.064);
const FLOOR = vec3f(0.125, 0.140, 0.170);
const KEY_LIGHT = vec3f(0.92, 0.87, 0.80);
const SKY_LIGHT = vec3f(0.36, 0.40, 0.48);
const GROUND_LIGHT = vec3f(0.13, 0.13, 0.15);
const SUNK = vec3f(0.9, 0.02, 0.03);

fn display(color: vec3f) -> vec3f {
    return pow(saturate(color), vec3f(1.0 / 2.2));
}

// How much of the key light reaches a point.
fn daylight(world: vec3f) -> f32 {
    let seen = (view.world_to_shadow * vec4f(world, 1.0)).xyz;
    let uv = seen.xy * vec2f(0.5, -0.5) + 0.5;
    let depth = min(seen.z - 0.6 * view.shadow_texel, 1.0);
    let step = vec2f(0.6, 0.35) * view.shadow_texel;
    let lit = textureSampleCompareLevel(shadow_map, shadow_sampler, uv + step, depth)
        + textureSampleCompareLevel(shadow_map, shadow_sampler, uv - step, depth);
    return mix(0.5 * lit, 1.0, smoothstep(0.85, 1.0, max(abs(seen.x), abs(seen.y))));
}

@vertex
fn shadow_vertex(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return view.world_to_shadow * vec4f(position, 1.0);
}

struct FloorPoint {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

// One triangle that covers the picture.
@vertex
fn floor_vertex(@builtin(vertex_index) index: u32) -> FloorPoint {
    let corner = vec4f(f32(index / 2u) * 4.0 - 1.0, f32(index % 2u) * 4.0 - 1.0, 0.9, 1.0);
    let world = view.clip_to_world * corner;
    return FloorPoint(corner, world.xyz / world.w - view.eye);
}

// How much of a pixel the lines at whole numbers cover.
fn grid_lines(place: vec2f, pixel: vec2f) -> f32 {
    let cover = saturate(1.0 - abs(fract(place + 0.5) - 0.5) / pixel) * saturate(1.0 - 5.0 * pixel);
    return max(cover.x, cover.y);
}

@fragment
fn floor_fragment(in: FloorPoint) -> @location(0) vec4f {
    let reach = -view.eye.y / in.ray.y;
    let world = view.eye + clamp(reach, 0.0, 1e3) * in.ray;
    let place = world.xz / view.grid_metres;
    let pixel = max(fwidth(place), vec2f(1e-6));
    let fog = smoothstep(0.6, 4.0, distance(world.xz, view.focus.xz) / view.character_size);
    if reach <= 0.0 || fog >= 1.0 {
        return vec4f(display(BACKDROP), 1.0);
    }
    let lines = max(grid_lines(place, 1.2 * pixel), 0.35 * grid_lines(4.0 * place, 4.0 * pixel));
    let color = FLOOR * (1.0 + 1.1 * lines) * mix(0.42, 1.0, daylight(world));
    return vec4f(display(mix(color, BACKDROP, fog)), 1.0);
}

struct MeshPoint {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
}

@vertex
fn mesh_vertex(
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
) -> MeshPoint {
    return MeshPoint(view.world_to_clip * vec4f(position, 1.0), position, normal, uv, color);
}

@fragment
fn mesh_fragment(in: MeshPoint, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let surface = in.color * material.color * textureSample(color_texture, color_sampler, in.uv);
    if surface.a < material.least_alpha {
        discard;
    }
    let normal = normalize(select(-in.normal, in.normal, front));
    let towards_eye = normalize(view.eye - in.world);
    let lit = daylight(in.world + normal * 4.0 * view.shadow_texel * view.character_size);
    let key = saturate(dot(normal, view.towards_light)) * mix(0.2, 1.0, lit);
    let facing = saturate(dot(normal, towards_eye));
    let ambient = mix(GROUND_LIGHT, SKY_LIGHT, 0.5 + 0.5 * normal.y) * (0.7 + 0.5 * facing);
    let gloss = 1.0 - material.roughness;
    let mirror = saturate(dot(normal, normalize(towards_eye + view.towards_light)));
    let highlight = 0.4 * gloss * gloss * pow(mirror, 4.0 + 120.0 * gloss * gloss) * lit;
    let rim = 0.25 * pow(1.0 - facing, 3.0) * SKY_LIGHT;
    let albedo = select(surface.rgb, SUNK, in.world.y < -0.003 * view.character_size);
    return vec4f(display(albedo * (key * KEY_LIGHT + ambient) + highlight + rim), 1.0);
}

struct MarkPoint {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
}

@vertex
fn mark_vertex(@location(0) position: vec3f, @location(1) color: vec3f, @location(2) opacity: f32) -> MarkPoint {
    return MarkPoint(view.world_to_clip * vec4f(position, 1.0), vec4f(display(color), opacity));
}

@fragment
fn mark_fragment(in: MarkPoint) -> @location(0) vec4f {
    return in.color;
}
