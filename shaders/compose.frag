noperspective in vec2 uv;

uniform sampler2D left;
uniform sampler2D right;
uniform mat3 mixes[2];

out vec4 pixel;

vec3 to_linear(vec3 c) {
    return mix(c / 12.92, pow((c + 0.055) / 1.055, vec3(2.4)), step(0.04045, c));
}

vec3 to_srgb(vec3 c) {
    return mix(c * 12.92, 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, c));
}

void main() {
    ivec2 at = ivec2(uv * textureSize(left, 0));
    vec3 light = to_linear(texelFetch(left, at, 0).rgb) * mixes[0]
        + to_linear(texelFetch(right, at, 0).rgb) * mixes[1];
    pixel = vec4(to_srgb(clamp(light, 1e-9, 1.0)), 1);
}
