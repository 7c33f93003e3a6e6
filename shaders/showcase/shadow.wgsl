var<immediate> from_sun: mat4x4f;

@vertex
fn cast_shadow(
    @location(0) position: vec3f,
    @location(3) place: vec4f,
    @location(4) rotation: vec4f,
) -> @builtin(position) vec4f {
    let turned = position + 2.0 * cross(rotation.xyz, cross(rotation.xyz, position) + rotation.w * position);
    return from_sun * vec4f(place.xyz + turned * place.w, 1);
}
