// Each segment comes six times over, and becomes two triangles.
layout(location = 0) in vec3 start;
layout(location = 1) in vec3 end;

uniform mat4 matrix;
uniform vec2 size;  // of the picture, in pixels
uniform float width;

noperspective out float across;  // pixels from the line's middle

const float IN_FRONT = 0.004;
const vec2 CORNERS[6] = vec2[](
    vec2(0, -1), vec2(1, -1), vec2(0, 1), vec2(0, 1), vec2(1, -1), vec2(1, 1)
);

void main() {
    vec2 corner = CORNERS[gl_VertexID % 6];
    vec4 a = matrix * vec4(start, 1);
    vec4 b = matrix * vec4(end, 1);
    // In a headset, a line may pass behind the eye. Only its part in front is drawn.
    if (a.w < IN_FRONT && b.w < IN_FRONT) {
        gl_Position = vec4(2, 2, 2, 1);
        return;
    }
    if (a.w < IN_FRONT) a = mix(a, b, (IN_FRONT - a.w) / (b.w - a.w));
    if (b.w < IN_FRONT) b = mix(b, a, (IN_FRONT - b.w) / (a.w - b.w));
    vec2 along = normalize((b.xy / b.w - a.xy / a.w) * size + vec2(1e-9, 0));
    across = corner.y * (0.5 * width + 0.5);
    vec2 shift = across * vec2(-along.y, along.x) + (corner.x - 0.5) * 0.5 * width * along;
    gl_Position = vec4(mix(a.xy / a.w, b.xy / b.w, corner.x) + 2.0 * shift / size, 0, 1);
}
