noperspective in vec2 uv;

// sRGB textures, so they are read and filtered in linear light.
uniform sampler2D left;
uniform sampler2D right;

// For each of two channels.
uniform mat3 mixes[4];
uniform vec3 lifts[2];
uniform mat3 warps[2];

uniform vec2 size;  // of the pane, in pixels
uniform vec3 weights;

out vec4 pixel;

vec3 to_srgb(vec3 c) {
    return mix(c * 12.92, 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, c));
}

void main() {
    vec2 place = vec2(uv.x, 1.0 - uv.y);
    int channel = 0;
#ifdef INTERLEAVED
    channel = int(dot(weights, vec3(floor(place * size), 1))) & 1;
#endif
    vec3 warped = vec3(place, 1) * warps[channel];
    vec2 at = vec2(warped.x, warped.z - warped.y) / warped.z;
    vec2 rim = clamp(0.5 + min(at, 1.0 - at) * textureSize(left, 0), 0.0, 1.0);
    vec3 light = texture(left, at).rgb * mixes[2 * channel] + texture(right, at).rgb * mixes[2 * channel + 1];
    pixel = vec4(to_srgb(clamp((light + lifts[channel]) * rim.x * rim.y, 1e-9, 1.0)), 1);
}
