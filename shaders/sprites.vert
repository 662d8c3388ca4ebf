// One instance for each sprite. A box holds its first corner, then its last.
layout(location = 0) in vec4 box;
layout(location = 1) in vec4 cell;
layout(location = 2) in vec4 colour;

uniform vec2 size;  // of the picture, in pixels

noperspective out vec2 uv;
flat out vec4 tint;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    uv = mix(cell.xy, cell.zw, corner);
    tint = colour;
    gl_Position = vec4((2.0 * mix(box.xy, box.zw, corner) / size - 1.0) * vec2(1, -1), 0, 1);
}
