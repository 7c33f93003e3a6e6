#version 330 core

// These meet the vertex stage's outputs by name.
in vec2 texCoord;
in vec3 worldNormal;

out vec4 color;

uniform sampler2D tiles;
uniform vec3 sun;
uniform float ambient;

void main() {
    float light = mix(ambient, 1.0, max(dot(normalize(worldNormal), sun), 0.0));
    color = vec4(texture(tiles, texCoord).rgb * light, 1.0);
}
