// Each dot comes six times over, and becomes a square of two triangles.
layout(location = 0) in vec3 place;

uniform mat4 matrix;
uniform vec2 size;  // of the picture, in pixels
uniform float width;

noperspective out vec2 offset;  // pixels from the dot's middle

const vec2 CORNERS[6] = vec2[](
    vec2(-1, -1), vec2(1, -1), vec2(-1, 1), vec2(-1, 1), vec2(1, -1), vec2(1, 1)
);

void main() {
    vec4 middle = matrix * vec4(place, 1);
    offset = CORNERS[gl_VertexID % 6] * (0.65 * width + 0.5);
    gl_Position = vec4(middle.xy / middle.w + 2.0 * offset / size, 0, 1);
    if (middle.w <= 0.0) gl_Position = vec4(2, 2, 2, 1);  // behind the eye
}
